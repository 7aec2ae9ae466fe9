/* The thesis's phonotaxis trial as its users would write it: one agent at a time, with libm.
   The compiler is told what `real` is: float or double. */
#include <tgmath.h>

#define N 4
#define TAU ((real)6.283185307179586)

/* Per agent: omega[N], k[N][N], sensor gain, theta[N], heading, goal x, goal y. */
#define STRIDE (N + N * N + 1 + N + 3)

/* Small angles keep float precise, and keep sin on its fast path. */
static real wrap(real angle) { return angle - TAU * rint(angle * (1 / TAU)); }

void evaluate(const real *agents, int count, int steps, real dt, real top_speed,
              real track, real arrival, real *f_d, real *f_p) {
    for (int a = 0; a < count; a++) {
        const real *omega = agents + a * STRIDE, *k = omega + N, *start = k + N * N + 1;
        const real gain = k[N * N], goal_x = start[N + 1], goal_y = start[N + 2];
        real theta[N], rate[N], heading = start[N], x = 0, y = 0;
        for (int i = 0; i < N; i++) theta[i] = start[i];
        const real first = sqrt(goal_x * goal_x + goal_y * goal_y);
        real distance = first, previous = first;
        int near = 0;
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < N - 1; i++) {
                rate[i] = omega[i];
                for (int j = 0; j < N; j++)
                    if (j != i) rate[i] += k[i * N + j] * sin(theta[j] - theta[i]);
            }
            rate[N - 1] = omega[N - 1] + gain * (distance - previous) / dt;
            for (int i = 0; i < N; i++) theta[i] = wrap(theta[i] + dt * rate[i]);
            const real right = top_speed * sin(theta[1] - theta[0]);
            const real left = top_speed * sin(theta[2] - theta[0]);
            const real turn = dt * (right - left) / track, travel = dt * (right + left) / 2;
            x += travel * cos(heading + turn / 2);
            y += travel * sin(heading + turn / 2);
            heading = wrap(heading + turn);
            previous = distance;
            distance = sqrt((goal_x - x) * (goal_x - x) + (goal_y - y) * (goal_y - y));
            near += distance < arrival;
        }
        f_d[a] = fmax((real)0, 1 - distance / first);
        f_p[a] = (real)near / steps;
    }
}
