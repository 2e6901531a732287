#include "node/seed.h"

#include "base/bytes.h"
#include "board.h"
#include "dmxseal/crypto.h"

/* 256 bits from 8192 samples need a thirty-second of a bit in each. The checks are set to pass a
 * source that poor, and to catch one that is stuck or that repeats itself. */
enum { BLOCK_SIZE = 64, BLOCKS = 16, RARE_BITS_MIN = 2, PERIOD_MAX = 16 };

static bool varied(const uint8_t block[BLOCK_SIZE])
{
    unsigned ones = 0;

    for (size_t i = 0; i < BLOCK_SIZE; i++)
        for (unsigned bits = block[i]; bits != 0; bits >>= 1)
            ones += bits & 1;
    for (size_t period = 1; period <= PERIOD_MAX; period++)
        if (memcmp(block, block + period, BLOCK_SIZE - period) == 0)
            return false;
    return ones >= RARE_BITS_MIN && ones <= BLOCK_SIZE * 8 - RARE_BITS_MIN;
}

bool seed_gather(uint8_t seed[SEED_SIZE])
{
    uint8_t blocks[2][BLOCK_SIZE] = {{0}};
    bool healthy = true;

    memset(seed, 0, SEED_SIZE);
    for (size_t i = 0; i < BLOCKS && healthy; i++) {
        uint8_t *block = blocks[i % 2];
        const dmxseal_span parts[] = {{seed, SEED_SIZE}, {block, BLOCK_SIZE}};
        board_entropy(block, BLOCK_SIZE);
        healthy = varied(block) && memcmp(blocks[0], blocks[1], BLOCK_SIZE) != 0;
        dmxseal_crypto_sha256(seed, parts, DXS_COUNT(parts));
    }
    dmxseal_wipe(blocks, sizeof blocks);
    if (!healthy)
        dmxseal_wipe(seed, SEED_SIZE);
    return healthy;
}
