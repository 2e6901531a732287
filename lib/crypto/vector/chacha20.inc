/* ChaCha20 (RFC 8439, 2.3), with one block in each lane. */

enum { PASS_SIZE = WORD_LANES * DXS_CHACHA20_BLOCK };

/* Only AVX-512 has the registers for two passes, and they make the longest stream. */
enum { PASSES_TOGETHER = 2 * PASS_SIZE == DXS_VECTOR_STREAM_SIZE ? 2 : 1 };

_Static_assert(DXS_VECTOR_STREAM_SIZE % PASS_SIZE == 0, "the last pass fits");

HELPER void quarter_round(words x[16], size_t a, size_t b, size_t c, size_t d)
{
    x[a] += x[b], x[d] = rotate_left(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = rotate_left(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = rotate_left(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = rotate_left(x[b] ^ x[c], 7);
}

#define ZIP_LOW(lane) ((lane) / 2 + (lane) % 2 * WORD_LANES)
#define ZIP_HIGH(lane) (ZIP_LOW(lane) + WORD_LANES / 2)

/* Transposes a square, by as many perfect shuffles as a lane's number has bits. */
HELPER void transpose(words square[WORD_LANES])
{
    DXS_UNROLLED
    for (size_t stage = 0; stage < (size_t)__builtin_ctz(WORD_LANES); stage++) {
        words zipped[WORD_LANES];

        DXS_UNROLLED
        for (size_t i = 0; i < WORD_LANES / 2; i++) {
            const words upper = square[i], lower = square[i + WORD_LANES / 2];

            zipped[2 * i] = __builtin_shufflevector(upper, lower, EACH_WORD(ZIP_LOW));
            zipped[2 * i + 1] = __builtin_shufflevector(upper, lower, EACH_WORD(ZIP_HIGH));
        }
        DXS_UNROLLED
        for (size_t i = 0; i < WORD_LANES; i++)
            square[i] = zipped[i];
    }
}

/* Four quarter rounds: of the columns if `slant` is 0, and of the diagonals if it is 1. */
HELPER void do_round(words x[][16], size_t passes, size_t slant)
{
    DXS_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        DXS_UNROLLED
        for (size_t pass = 0; pass < passes; pass++)
            quarter_round(x[pass], i, 4 + (i + slant) % 4, 8 + (i + 2 * slant) % 4,
                          12 + (i + 3 * slant) % 4);
    }
}

HELPER words first_value(const uint32_t state[16], size_t pass, size_t i)
{
    const words blocks = (words){EACH_WORD(ITSELF)} + (uint32_t)(pass * WORD_LANES);

    return (i == DXS_CHACHA20_COUNTER ? blocks : (words){0}) + state[i];
}

HELPER void store_pass(uint8_t stream[PASS_SIZE], words x[16])
{
    DXS_UNROLLED
    for (size_t first = 0; first < 16; first += WORD_LANES) {
        transpose(x + first);
        DXS_UNROLLED
        for (size_t block = 0; block < WORD_LANES; block++)
            *(bytes *)(stream + block * DXS_CHACHA20_BLOCK + 4 * first) = (bytes)x[first + block];
    }
}

/* Passes that are made together fill the time in which each step waits for the one before. */
HELPER void make_passes(uint8_t *stream, const uint32_t state[16], size_t passes)
{
    words x[PASSES_TOGETHER][16];

    DXS_UNROLLED
    for (size_t i = 0; i < 16; i++) {
        DXS_UNROLLED
        for (size_t pass = 0; pass < passes; pass++)
            x[pass][i] = first_value(state, pass, i);
    }
    for (unsigned round = 0; round < 20; round += 2) {
        do_round(x, passes, 0);
        do_round(x, passes, 1);
    }
    DXS_UNROLLED
    for (size_t pass = 0; pass < passes; pass++) {
        DXS_UNROLLED
        for (size_t i = 0; i < 16; i++)
            x[pass][i] += first_value(state, pass, i);
        store_pass(stream + pass * PASS_SIZE, x[pass]);
    }
}

KERNEL static void key_stream(uint8_t stream[DXS_VECTOR_STREAM_SIZE], size_t size,
                              const uint8_t nonce[12], const uint8_t key[32])
{
    uint32_t state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};

    memcpy(state + 4, key, 32);
    memcpy(state + 13, nonce, 12);
    if (PASSES_TOGETHER > 1 && size > PASS_SIZE) {
        make_passes(stream, state, PASSES_TOGETHER);
        return;
    }
    for (size_t at = 0; at < size; at += PASS_SIZE) {
        make_passes(stream + at, state, 1);
        state[DXS_CHACHA20_COUNTER] += WORD_LANES;
    }
}

KERNEL static void xor_into(uint8_t *text, const uint8_t *stream, size_t size)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) any_long;
    size_t at = 0;

    for (; size - at >= VECTOR_SIZE; at += VECTOR_SIZE)
        *(bytes *)(text + at) ^= *(const bytes *)(stream + at);
    for (; size - at >= sizeof(any_long); at += sizeof(any_long))
        *(any_long *)(text + at) ^= *(const any_long *)(stream + at);
    for (; at < size; at++)
        text[at] ^= stream[at];
}
