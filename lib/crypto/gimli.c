/* Only every fourth round moves words between the left and the right two columns. Each half
 * therefore runs four rounds at a time, in few enough registers for a 32-bit processor. */
#include "crypto/gimli.h"

#include <stddef.h>

struct half {
    uint32_t x[2], y[2], z[2];
};

static inline void mix_column(struct half *half, size_t j)
{
    const uint32_t x = half->x[j] << 24 | half->x[j] >> 8;
    const uint32_t y = half->y[j] << 9 | half->y[j] >> 23;
    const uint32_t z = half->z[j];

    half->x[j] = z ^ y ^ (x & y) << 3;
    half->y[j] = y ^ x ^ (x | z) << 1;
    half->z[j] = x ^ z << 1 ^ (y & z) << 2;
}

static inline void mix(struct half *half)
{
    mix_column(half, 0);
    mix_column(half, 1);
}

/* Runs rounds `round` + 1 down to `round` - 2, of those from 24 to 1, except for the last one's
 * exchange between the halves. */
static inline void run_half(uint32_t *columns, uint32_t round, uint32_t constant)
{
    struct half half = {
        {columns[0], columns[1]}, {columns[4], columns[5]}, {columns[8], columns[9]}};

    if (round < 24)
        mix(&half);
    if (round > 0) {
        mix(&half);
        const uint32_t first = half.x[0];

        half.x[0] = half.x[1] ^ constant;
        half.x[1] = first;
        mix(&half);
        mix(&half);
    }
    for (size_t j = 0; j < 2; j++) {
        columns[j] = half.x[j];
        columns[4 + j] = half.y[j];
        columns[8 + j] = half.z[j];
    }
}

void dxs_gimli(uint32_t state[12])
{
    for (uint32_t round = 24;; round -= 4) {
        run_half(state, round, 0x9e377900 + round);
        run_half(state + 2, round, 0);
        if (round == 0)
            return;
        for (size_t j = 0; j < 2; j++) {
            const uint32_t left = state[j];

            state[j] = state[2 + j];
            state[2 + j] = left;
        }
    }
}
