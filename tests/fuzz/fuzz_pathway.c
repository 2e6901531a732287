/* Pathway packets: invented, with a right digest, and signed from any sACN. What passes is sound
 * sACN, and passes only once. A refusal changes neither the checker nor the packet. */
#include "dmxseal/pathway.h"
#include "interop/blake2s.h"
#include "tests/fuzz/support/samples.h"

enum { INVENTED, DIGESTED, SIGNED, WAIT, KINDS };
enum { STREAMS = 3, UNWANTED = 9, DIGEST_SIZE = 16, TYPES = 3, STEP_MS = 50, EPOCH_MS = 1000000 };

static uint64_t memory[DMXSEAL_PATHWAY_CHECKER_SIZE(STREAMS) / sizeof(uint64_t)];
static dmxseal_pathway_checker *checker;
static dmxseal_pathway_counter counters[TYPES];
static dmxseal_pathway_key key;
static uint64_t now;

static bool is_wanted(void *context, uint16_t universe)
{
    (void)context;
    return universe != UNWANTED;
}

static dmxseal_check check_once(const uint8_t *original, size_t size)
{
    uint8_t *bytes = fuzz_copy(original, size);
    uint64_t before[DXS_COUNT(memory)];
    size_t plain_size = size;
    dmxseal_levels levels;

    memcpy(before, memory, sizeof memory);

    const dmxseal_check verdict =
        dmxseal_pathway_check(checker, now, EPOCH_MS + now, bytes, &plain_size);

    if (verdict == DMXSEAL_CHECK_OK)
        REQUIRE(dmxseal_levels_parse(&levels, bytes, plain_size) && levels.universe != UNWANTED &&
                plain_size + DMXSEAL_PATHWAY_TRAILER_SIZE == size);
    else
        REQUIRE(plain_size == size && memcmp(bytes, original, size) == 0 &&
                memcmp(before, memory, sizeof memory) == 0);
    free(bytes);
    return verdict;
}

static dmxseal_check check(const uint8_t *packet, size_t size)
{
    const dmxseal_check verdict = check_once(packet, size);

    REQUIRE(verdict != DMXSEAL_CHECK_OK || check_once(packet, size) == DMXSEAL_CHECK_REPLAY);
    return verdict;
}

static void sign_and_check(const struct step *step)
{
    uint8_t *packet = calloc(1, DMXSEAL_PATHWAY_PACKET_MAX);
    size_t size = step->size < DMXSEAL_PATHWAY_PACKET_MAX ? step->size : DMXSEAL_PATHWAY_PACKET_MAX;

    REQUIRE(packet);
    memcpy(packet, step->bytes, size);
    if (dmxseal_pathway_sign(&key, &counters[step->argument % TYPES], EPOCH_MS + now, packet,
                             &size) == DMXSEAL_SIGN_OK) {
        const dmxseal_check verdict = check(packet, size);

        REQUIRE(verdict != DMXSEAL_CHECK_WRONG_KEY && verdict != DMXSEAL_CHECK_ALTERED);
        packet[size - 1 - step->argument % size] ^= 1;
        REQUIRE(check(packet, size) != DMXSEAL_CHECK_OK);
    }
    free(packet);
}

static void take(struct step *step)
{
    if (step->kind == DIGESTED && step->size >= DIGEST_SIZE)
        dxs_blake2s(step->bytes + step->size - DIGEST_SIZE, DIGEST_SIZE, key.secret, step->bytes,
                    step->size - DIGEST_SIZE);
    if (step->kind == WAIT)
        now += (uint64_t)step->argument * STEP_MS;
    else if (step->kind == SIGNED)
        sign_and_check(step);
    else
        check(step->bytes, step->size);
}

void fuzz_one(const uint8_t *data, size_t size)
{
    now = 0;
    checker = dmxseal_pathway_checker_start(memory, sizeof memory, &key, is_wanted, NULL);
    for (unsigned type = 0; type < TYPES; type++)
        REQUIRE(dmxseal_pathway_counter_start(&counters[type], type, 1));
    fuzz_steps(data, size, KINDS, take);
}

void fuzz_prepare(void)
{
    dmxseal_pathway_key_derive(&key, "fuzz", 4);
    for (unsigned type = 0; type < TYPES; type++) {
        fuzz_one(key.secret, 0);
        for (unsigned universe = 1; universe <= STREAMS + 1; universe++) {
            const struct sample plain = sample_payload(SAMPLE_SACN, (uint8_t)universe);
            uint8_t packet[DMXSEAL_PATHWAY_PACKET_MAX];
            size_t size = plain.size;

            memcpy(packet, plain.bytes, size);
            REQUIRE(!dmxseal_pathway_sign(&key, &counters[type], EPOCH_MS, packet, &size));
            REQUIRE(universe > STREAMS || check(packet, size) == DMXSEAL_CHECK_OK);
            seed_step(DIGESTED, 0, packet, size);
            seed_step(SIGNED, type, plain.bytes, plain.size);
            seed_step(WAIT, 20, packet, 0);
        }
        seed_end();
    }
}
