/* The thesis's phonotaxis trial as its users would write it: one agent at a time, with libm. */
#include <math.h>

#define N 4
#define TAU 6.2831853f

/* Per agent: omega[N], k[N][N], sensor gain, theta[N], heading, goal x, goal y. */
#define STRIDE (N + N * N + 1 + N + 3)

/* Small angles keep float precise, and keep sinf on its fast path. */
static float wrap(float angle) { return angle - TAU * rintf(angle * (1 / TAU)); }

void evaluate(const float *agents, int count, int steps, float dt, float top_speed,
              float track, float arrival, float *f_d, float *f_p) {
    for (int a = 0; a < count; a++) {
        const float *omega = agents + a * STRIDE, *k = omega + N, *start = k + N * N + 1;
        const float gain = k[N * N], goal_x = start[N + 1], goal_y = start[N + 2];
        float theta[N], rate[N], heading = start[N], x = 0, y = 0;
        for (int i = 0; i < N; i++) theta[i] = start[i];
        const float first = sqrtf(goal_x * goal_x + goal_y * goal_y);
        float distance = first, previous = first;
        int near = 0;
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < N - 1; i++) {
                rate[i] = omega[i];
                for (int j = 0; j < N; j++)
                    if (j != i) rate[i] += k[i * N + j] * sinf(theta[j] - theta[i]);
            }
            rate[N - 1] = omega[N - 1] + gain * (distance - previous) / dt;
            for (int i = 0; i < N; i++) theta[i] = wrap(theta[i] + dt * rate[i]);
            const float right = top_speed * sinf(theta[1] - theta[0]);
            const float left = top_speed * sinf(theta[2] - theta[0]);
            const float turn = dt * (right - left) / track, travel = dt * (right + left) / 2;
            x += travel * cosf(heading + turn / 2);
            y += travel * sinf(heading + turn / 2);
            heading = wrap(heading + turn);
            previous = distance;
            distance = sqrtf((goal_x - x) * (goal_x - x) + (goal_y - y) * (goal_y - y));
            near += distance < arrival;
        }
        f_d[a] = fmaxf(0, 1 - distance / first);
        f_p[a] = (float)near / steps;
    }
}
