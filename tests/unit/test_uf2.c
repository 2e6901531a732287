/* UF2 files: the bytes that a boot drive gets, and each reason to refuse one. */
#include "base/bytes.h"
#include "provision/uf2.h"
#include "tests/support/unit.h"

enum { BLOCKS = 2 * UF2_SECTOR / UF2_PAYLOAD, SIZE = BLOCKS * UF2_BLOCK };
enum { FLAGS = 8, ADDRESS = 12, PAYLOAD_SIZE = 16, INDEX = 20, COUNT = 24, FAMILY = 28, DATA = 32 };

static struct uf2_flash made, got;
static uint8_t room[UF2_BLOCK + SIZE], *const file = room + UF2_BLOCK;

/* The first sector, and the last that a file may write. */
static int make_file(void **state)
{
    (void)state;
    memset(&made, 0, sizeof made);
    memset(&got, 0, sizeof got);
    dxs_uf2_put(&made, RP2350_FLASH + 1, (const uint8_t *)"ab", 2);
    dxs_uf2_put(&made, RP2350_FLASH + 3, (const uint8_t *)"c", 1);
    dxs_uf2_put(&made, RP2350_SECTORS + UF2_SECTOR - 1, (const uint8_t *)"z", 1);
    return dxs_uf2_encode(file, &made) != SIZE;
}

static void whole_sectors_are_written_to_their_own_addresses_and_read_back(void **state)
{
    static const uint32_t last_head[] = {0x0a324655, 0x9e5d5157, 0x2000, 0x10100f00,
                                         256,        31,         32,     0xe48bff57};
    const uint8_t *last = file + SIZE - UF2_BLOCK;

    (void)state;
    assert_memory_equal(file + DATA, "\377abc\377", 5);
    for (size_t i = 0; i < DXS_COUNT(last_head); i++)
        assert_int_equal(load_le32(last + 4 * i), last_head[i]);
    assert_memory_equal(last + DATA + UF2_PAYLOAD - 2, "\377z\0", 3);
    assert_int_equal(load_le32(last + UF2_BLOCK - 4), 0x0ab16f30);
    assert_int_equal(dxs_uf2_decode(&got, file, SIZE), UF2_OK);
    assert_memory_equal(&got, &made, sizeof got);
}

static void each_field_of_a_block_is_checked(void **state)
{
    static const struct {
        size_t at;
        uint32_t value;
        enum uf2_result result;
    } changes[] = {{0, 0, UF2_DAMAGED},
                   {4, 0, UF2_DAMAGED},
                   {UF2_BLOCK - 4, 0, UF2_DAMAGED},
                   {FLAGS, 0, UF2_OTHER_CHIP},
                   {FLAGS, 0x2001, UF2_OTHER_CHIP},
                   {FAMILY, 0xe48bff56, UF2_OTHER_CHIP}, /* The RP2040. */
                   {FAMILY, 0xe48bff59, UF2_OK},
                   {PAYLOAD_SIZE, 476, UF2_DAMAGED},
                   {INDEX, 0, UF2_DAMAGED},
                   {COUNT, BLOCKS + 1, UF2_DAMAGED},
                   {ADDRESS, RP2350_FLASH + 1, UF2_DAMAGED},
                   {ADDRESS, RP2350_FLASH - UF2_PAYLOAD, UF2_OUTSIDE},
                   {ADDRESS, RP2350_SECTORS + UF2_SECTOR, UF2_OUTSIDE}};

    for (size_t i = 0; i < DXS_COUNT(changes); i++) {
        make_file(state);
        store_le32(file + UF2_BLOCK + changes[i].at, changes[i].value);
        assert_int_equal(dxs_uf2_decode(&got, file, SIZE), changes[i].result);
    }
}

static void a_file_that_is_cut_short_or_of_another_kind_is_refused(void **state)
{
    (void)state;
    for (size_t size = 0; size < SIZE; size += UF2_BLOCK / 2)
        assert_int_equal(dxs_uf2_decode(&got, file, size),
                         size < UF2_BLOCK ? UF2_NOT_UF2 : UF2_DAMAGED);
    assert_int_equal(dxs_uf2_decode(&got, file + 1, SIZE - 1), UF2_NOT_UF2);
}

static void the_block_for_erratum_e10_is_left_out(void **state)
{
    (void)state;
    memcpy(room, file, UF2_BLOCK);
    store_le32(room + ADDRESS, 0x10ffff00);
    store_le32(room + COUNT, 2);
    memset(room + DATA, 0xef, UF2_PAYLOAD);
    assert_int_equal(dxs_uf2_decode(&got, room, UF2_BLOCK), UF2_DAMAGED);
    assert_int_equal(dxs_uf2_decode(&got, room, sizeof room), UF2_OK);
    assert_memory_equal(&got, &made, sizeof got);
}

#define TEST(name) cmocka_unit_test_setup(name, make_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(whole_sectors_are_written_to_their_own_addresses_and_read_back),
        TEST(each_field_of_a_block_is_checked),
        TEST(a_file_that_is_cut_short_or_of_another_kind_is_refused),
        TEST(the_block_for_erratum_e10_is_left_out)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
