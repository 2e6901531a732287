/* Prints a digest of what each primitive gives at many sizes. Two members with the same fault of
 * byte order would still understand each other, so other processors must print what ours does. */
#include <stdio.h>

#include "dmxseal/box.h"
#include "dmxseal/crypto.h"

enum { TEXT_MAX = 200 };

int main(void)
{
    static uint8_t key[32] = {1}, point[32] = {9}, tag[16], text[TEXT_MAX + 1];
    static uint8_t box[TEXT_MAX + DMXSEAL_BOX_OVERHEAD];

    for (size_t size = 0; size <= TEXT_MAX; size++) {
        const uint64_t id = 0x0102030405060708U + size;
        const dmxseal_span all[] = {
            {text, size}, {tag, sizeof tag}, {box, sizeof box}, {point, 32}};
        uint8_t *at = text + size % 2;

        dmxseal_crypto_seal(at, size, tag, point, size % 32, point, key);
        if (dmxseal_box_seal(box, at, size, id, "lighting", key, point) != 0 ||
            dmxseal_box_open(at, box, size + DMXSEAL_BOX_OVERHEAD, id, "lighting", key) != 0 ||
            (size % 16 == 0 && !dmxseal_crypto_x25519(point, key, box)))
            return 1;
        dmxseal_crypto_sha256(key, all, sizeof all / sizeof all[0]);
        printf("%zu %02x%02x%02x%02x\n", size, key[0], key[1], key[2], key[3]);
    }
    return 0;
}
