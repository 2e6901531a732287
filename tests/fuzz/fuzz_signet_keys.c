/* Sig-Net's key files and passphrase rules. A refusal leaves the keys as they were. */
#include "dmxseal/signet.h"
#include "tests/fuzz/support/fuzz.h"

#define HEX "\"00112233445566778899aabbccddeeff00112233445566778899AABBCCDDEEFF\""

void fuzz_one(const uint8_t *data, size_t size)
{
    static const dmxseal_signet_keys before = {.scope = "before"};
    dmxseal_signet_keys keys = before, again;

    if (dmxseal_signet_keys_parse(&keys, (const char *)data, size))
        REQUIRE(memcmp(&keys, &before, sizeof keys) == 0);
    else
        REQUIRE(dmxseal_signet_keys_derive(&again, keys.sender, keys.scope) &&
                strcmp(again.scope, keys.scope) == 0);
    if (dmxseal_signet_passphrase_check((const char *)data, size) == DMXSEAL_PASSPHRASE_OK)
        REQUIRE(size >= 10 && size <= 64);
}

void fuzz_prepare(void)
{
    seed_text("\xef\xbb\xbf{\"sig-net_equal_keys\": {\"scope\": \"local\", \"k0\": " HEX "}}\r\n");
    seed_text("{\"note\": [\"\\\"\"], \"sig-net_guest_keys\": {\"scope\": \"a\", \"ks\": " HEX
              ", \"kc\": " HEX ", \"km_global\": " HEX "}}");
    seed_text("Front-of-h0use");
}
