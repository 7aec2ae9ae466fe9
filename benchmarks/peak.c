/* Fused multiply-adds in 12 independent chains, in registers: the most that the CPU can do. */
#define CHAINS 12

typedef float Vector __attribute__((vector_size(4 * LANES)));

/* Returns a result, so that the work is kept. It takes `rounds * CHAINS` instructions. */
float multiply_add(int rounds, float factor) {
    Vector chains[CHAINS], total = {0};
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = total + (float)chain;
    for (int round = 0; round < rounds; round++) {
        _Pragma("GCC unroll 12")
        for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * factor + 1;
    }
    for (int chain = 0; chain < CHAINS; chain++) total += chains[chain];
    return total[0] + total[LANES - 1];
}
