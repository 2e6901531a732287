#include "node/store.h"

#include "base/bytes.h"

enum { SEQUENCE_AT = 4, SERIAL_AT = 8, PATCH_AT = 12 };
enum { RECORD_SIZE = PATCH_AT + PATCH_SIZE + RECORD_CHECK_SIZE };
enum { SECTOR_PAGES = BOARD_SECTOR_SIZE / BOARD_PAGE_SIZE, PAGES = 2 * SECTOR_PAGES, NONE = PAGES };

static const uint8_t magic[SEQUENCE_AT] = {'D', 'X', 'P', 1};

/* Pages are numbered through both sectors. */
static board_sector sector_of(unsigned page)
{
    return page < SECTOR_PAGES ? BOARD_SETTINGS_A : BOARD_SETTINGS_B;
}

static size_t offset_of(unsigned page) { return (size_t)(page % SECTOR_PAGES) * BOARD_PAGE_SIZE; }

static const uint8_t *bytes_of(unsigned page)
{
    return board_flash(sector_of(page)) + offset_of(page);
}

static uint32_t sequence_of(unsigned page)
{
    return page == NONE ? 0 : load_be32(bytes_of(page) + SEQUENCE_AT);
}

/* Later pages hold later records, so going backwards spares most of the hashing. */
static unsigned newest_page(void)
{
    unsigned newest = NONE;

    for (unsigned page = PAGES; page-- > 0;)
        if (memcmp(bytes_of(page), magic, sizeof magic) == 0 &&
            sequence_of(page) > sequence_of(newest) && record_whole(bytes_of(page), RECORD_SIZE))
            newest = page;
    return newest;
}

bool patch_load(node_patch *patch, uint32_t serial)
{
    const unsigned page = newest_page();

    if (page == NONE || load_be32(bytes_of(page) + SERIAL_AT) != serial)
        return false;
    patch_decode(patch, bytes_of(page) + PATCH_AT);
    return true;
}

static bool program_if_blank(unsigned page, const uint8_t record[BOARD_PAGE_SIZE])
{
    const uint8_t *bytes = bytes_of(page);

    if (bytes[0] != 0xff || memcmp(bytes, bytes + 1, BOARD_PAGE_SIZE - 1) != 0)
        return false;
    board_flash_program(sector_of(page), offset_of(page), record);
    return memcmp(bytes_of(page), record, RECORD_SIZE) == 0;
}

bool patch_save(const node_patch *patch, uint32_t serial)
{
    const unsigned newest = newest_page();
    uint8_t record[BOARD_PAGE_SIZE];

    memset(record, 0xff, sizeof record);
    memcpy(record, magic, sizeof magic);
    store_be32(record + SEQUENCE_AT, sequence_of(newest) + 1);
    store_be32(record + SERIAL_AT, serial);
    patch_encode(record + PATCH_AT, patch);
    record_seal(record, RECORD_SIZE);
    if (newest != NONE && memcmp(bytes_of(newest) + SERIAL_AT, record + SERIAL_AT,
                                 PATCH_AT + PATCH_SIZE - SERIAL_AT) == 0)
        return true;

    unsigned page = newest == NONE ? 0 : newest + 1;
    for (; page % SECTOR_PAGES != 0; page++)
        if (program_if_blank(page, record))
            return true;

    page %= PAGES;
    board_flash_erase(sector_of(page));
    for (unsigned i = 0; i < SECTOR_PAGES; i++)
        if (program_if_blank(page + i, record))
            return true;
    return false;
}
