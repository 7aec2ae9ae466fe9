/* One presentation to an 8-neuron preference agent. The compiler is told whether the weights are
   PLASTIC. Fixed ones need no count of the rates that are in their bands. */
#include "baseline.h"

#define N 8

/* `eta` and `leak` are per step, and `bias` is multiplied by the gain. */
typedef struct {
    Lanes w[N][N], eta[N][N], u[N][4], readout[2][N], offset[2];
    Lanes bias[N], gain[N], leak[N], y[N], light_x[2], light_y[2];
} Agents;

/* A wheel at full speed adds `travel` metres and `turn` turns in a step. */
typedef struct { float travel, turn, half, arrival, limit, bands[4]; } World;

/* For each light: the final distance, the share of time near it, and that in its bands. */
typedef struct { Lanes distance[2], near[2], in_band[2]; } Scores;

static inline float clip(float x, float low, float high) { return fminf(fmaxf(x, low), high); }

/* The rational approximation of kernels/numerics.py. */
static inline float logistic(float x) {
    x = clip(x, -16, 16);
    const float even = 1 + x * x * (1.0f / 160), odd = x * (0.125f + x * x * (1.0f / 7680));
    float up = even + odd, down = even - odd;
    up *= up, down *= down;
    return up * up / (up * up + down * down);
}

void evaluate(const Agents *agents, int blocks, int steps, const World *world, Scores *scores) {
    const World c = *world;
    const float between = (c.bands[1] + c.bands[2]) / 2, aside = sqrtf(3) / 2;
    for (int block = 0; block < blocks; block++) {
        Agents b = agents[block];
        Lanes z[N], input[4], heading = {0}, s = {0}, k;
        int near[2][BLOCK] = {{0}}, in_band[2][BLOCK] = {{0}};
        EACH_AGENT(a) {
            UNROLLED(i, N) z[i][a] = logistic(b.gain[i][a] * b.y[i][a] + b.bias[i][a]);
            k[a] = 1;
        }
        for (int step = 0; step < steps; step++) {
            UNROLLED(l, 2) EACH_AGENT(a) {
                const float dx = b.light_x[l][a], dy = b.light_y[l][a], d2 = dx * dx + dy * dy;
                const float scale = c.half * c.half / ((c.half * c.half + d2) * sqrtf(d2));
                const float ahead = (dx * k[a] + dy * s[a]) / 2;
                const float left = (dy * k[a] - dx * s[a]) * aside;
                input[2 * l][a] = fmaxf((ahead + left) * scale, 0);
                input[2 * l + 1][a] = fmaxf((ahead - left) * scale, 0);
            }
            UNROLLED(i, N) EACH_AGENT(a) {
                const float low = clip(z[i][a], c.bands[0], c.bands[1]);
                const float high = clip(z[i][a], c.bands[2], c.bands[3]);
                const float push = (z[i][a] < between ? low : high) - z[i][a];
                float change = -b.y[i][a];
                UNROLLED(m, 4) change += b.u[i][m][a] * input[m][a];
                UNROLLED(j, N) {
                    const float w = b.w[i][j][a];
                    change += w * z[j][a];
                    if (PLASTIC)
                        b.w[i][j][a] = clip(w + b.eta[i][j][a] * z[j][a] * push, -c.limit, c.limit);
                }
                b.y[i][a] += b.leak[i][a] * change;
            }
            UNROLLED(i, N) EACH_AGENT(a)
                z[i][a] = logistic(b.gain[i][a] * b.y[i][a] + b.bias[i][a]);
            EACH_AGENT(a) {
                float left = b.offset[0][a], right = b.offset[1][a];
                UNROLLED(j, N) {
                    left += b.readout[0][j][a] * z[j][a];
                    right += b.readout[1][j][a] * z[j][a];
                }
                left = clip(left, -1, 1), right = clip(right, -1, 1);
                heading[a] = wrap(heading[a] + c.turn * (right - left));
                s[a] = sine(heading[a]), k[a] = cosine(heading[a]);
                UNROLLED(l, 2) {
                    const float dx = b.light_x[l][a] -= c.travel * (left + right) * k[a];
                    const float dy = b.light_y[l][a] -= c.travel * (left + right) * s[a];
                    near[l][a] += dx * dx + dy * dy < c.arrival * c.arrival;
                }
            }
            if (PLASTIC) UNROLLED(l, 2) EACH_AGENT(a) {
                int count = in_band[l][a];
                UNROLLED(i, N) {
                    const float *band = c.bands + 2 * (i / 2 % 2 == l);
                    const float off = fabsf(z[i][a] - (band[0] + band[1]) / 2);
                    count += off <= (band[1] - band[0]) / 2;
                }
                in_band[l][a] = count;
            }
        }
        UNROLLED(l, 2) EACH_AGENT(a) {
            scores[block].distance[l][a] = hypotf(b.light_x[l][a], b.light_y[l][a]);
            scores[block].near[l][a] = (float)near[l][a] / steps;
            scores[block].in_band[l][a] = (float)in_band[l][a] / (steps * N);
        }
    }
}
