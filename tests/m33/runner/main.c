#include "tests/m33/runner/runner.h"

#include "base/bytes.h"
#include "dmxseal/crypto.h"

enum { ARGUMENT_MAX = 9000, GUARD = 8, GUARD_BYTE = 0xa5 };

struct request {
    uint32_t operation, wants_residue;
    struct {
        uint32_t size, misalignment;
    } arguments[ARGUMENTS_MAX];
};

static _Alignas(8) uint8_t buffers[ARGUMENTS_MAX][ARGUMENT_MAX + 3 * GUARD];
static uint32_t residue[RESIDUE_WORDS];

static bool serve(const struct request *request)
{
    struct argument arguments[ARGUMENTS_MAX];

    for (size_t i = 0; i < ARGUMENTS_MAX; i++) {
        const size_t size = request->arguments[i].size;

        if (size > ARGUMENT_MAX)
            return false;
        uint8_t *const bytes = buffers[i] + GUARD + request->arguments[i].misalignment % GUARD;

        memset(bytes - GUARD, GUARD_BYTE, size + 2 * GUARD);
        if (size > 0 && !take(bytes, size))
            return false;
        arguments[i] = (struct argument){bytes, size};
    }

    const uint32_t result = request->wants_residue
                                ? call_and_look(request->operation, arguments, residue)
                                : call(request->operation, arguments);

    give(&result, sizeof result);
    for (size_t i = 0; i < ARGUMENTS_MAX; i++)
        give(arguments[i].bytes - GUARD, arguments[i].size + 2 * GUARD);
    if (request->wants_residue)
        give(residue, sizeof residue);
    return true;
}

int main(void)
{
    struct request request;

    if (!dmxseal_crypto_init())
        return 2;
    while (take(&request, sizeof request))
        if (!serve(&request))
            return 2;
    return 0;
}
