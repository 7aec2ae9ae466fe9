/* What the C baselines share. Agents are innermost, in blocks, so that gcc vectorises over them. */
#include <math.h>

typedef float Lanes[BLOCK]; /* One value for each agent of a block. */

#define EACH_AGENT(a) _Pragma("omp simd") for (int a = 0; a < BLOCK; a++)
#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

/* Angles are in turns, which are cheap to wrap. */
static inline float wrap(float turn) { return turn - rintf(turn); }

/* Polynomials for a wrapped angle, as accurate as those of kernels/numerics.py. */
static inline float sine(float turn) {
    const float s = turn * turn;
    return turn * (6.2831826f + s * (-41.341423f + s * (81.59618f + s * (-76.5801f
        + s * (41.205395f - s * 12.271262f)))));
}

static inline float cosine(float turn) {
    const float s = turn * turn;
    return 1 + s * (-19.73905f + s * (64.93028f + s * (-85.28685f
        + s * (58.85255f - s * 21.162601f))));
}
