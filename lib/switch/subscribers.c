/* Which links take a universe, without asking each link.
 *
 * There is a row of bits, one a link, for each value of a universe's high part and of its low byte.
 * A link whose bit is in both rows is a candidate, and only candidates get the exact test. */
#include "switch/state.h"

enum { LOW_ROWS_AT = DXS_UNIVERSE_KEYS / 256 };

/* One word of every row. These lie together, so that the next universe is in the same cache line.
 */
static uint64_t *column_of(const dxs_switch *sw, size_t word)
{
    return sw->subscribers + word * DXS_SUBSCRIBER_ROWS;
}

uint32_t dxs_universes_count(const dmxseal_universes *set, dmxseal_protocol protocol)
{
    uint32_t count = 0;

    for (size_t i = 0; i < set->count; i++)
        if (set->ranges[i].protocol == protocol)
            count += set->ranges[i].last - set->ranges[i].first + 1U;
    return count;
}

static bool covers_range(const dmxseal_universes *set, const dmxseal_range *range)
{
    uint32_t next = range->first;
    size_t i = 0;

    while (i < set->count && next <= range->last) {
        const dmxseal_range *part = &set->ranges[i++];

        if (part->protocol == range->protocol && part->first <= next && next <= part->last) {
            next = part->last + 1U;
            i = 0;
        }
    }
    return next > range->last;
}

bool dxs_universes_cover(const dmxseal_universes *outer, const dmxseal_universes *inner)
{
    for (size_t i = 0; i < inner->count; i++)
        if (!covers_range(outer, &inner->ranges[i]))
            return false;
    return true;
}

void dxs_subscribers_update(dxs_switch *sw, size_t link)
{
    const dxs_peer *peer = &sw->peers[link];
    const dmxseal_universes *set = peer->full ? &peer->wants : &peer->rights.read;
    const uint64_t bit = (uint64_t)1 << link % 64;
    uint64_t *column = column_of(sw, link / 64);

    for (size_t row = 0; row < DXS_SUBSCRIBER_ROWS; row++)
        column[row] &= ~bit;
    for (size_t i = 0; peer->up && i < set->count; i++) {
        const dmxseal_range *range = &set->ranges[i];
        const uint32_t first = dxs_universe_key(range->protocol, range->first);
        const uint32_t last = dxs_universe_key(range->protocol, range->last);

        for (uint32_t high = first / 256; high <= last / 256; high++)
            column[high] |= bit;
        for (uint32_t key = first; key <= last && key < first + 256; key++)
            column[LOW_ROWS_AT + key % 256] |= bit;
    }
}

bool dxs_peer_takes(const dxs_peer *peer, const dxs_packet_info *info)
{
    if (!peer->up || peer->sibling)
        return false;
    if (info->has_levels &&
        !dmxseal_universes_contain(&peer->wants, info->levels.protocol, info->levels.universe))
        return false;
    if (peer->full)
        return !info->by_key_only;
    return info->kind == DXS_PACKET_OTHER
               ? dxs_acl_other_to_device(&peer->rights, &peer->extra, info)
               : dxs_acl_to_device(&peer->rights, info);
}

/* The position of the lowest bit that is set. Every six bits in a row of the factor differ (a de
 * Bruijn sequence), so its top six tell how far it has been shifted. */
static size_t lowest_bit(uint64_t word)
{
    static const uint8_t shifts[64] = {
        0,  1,  48, 2,  57, 49, 28, 3,  61, 58, 50, 42, 38, 29, 17, 4,  62, 55, 59, 36, 53, 51,
        43, 22, 45, 39, 33, 30, 24, 18, 12, 5,  63, 47, 56, 27, 60, 41, 37, 16, 54, 35, 52, 21,
        44, 32, 23, 11, 46, 26, 40, 15, 34, 20, 31, 10, 25, 14, 19, 9,  13, 8,  7,  6};

    return shifts[(word & (0 - word)) * 0x03f79d71b4cb0a89U >> 58];
}

void dxs_subscribers_expect(const dxs_switch *sw, uint32_t key)
{
    dxs_prefetch(&sw->subscribers[key / 256], 1);
    dxs_prefetch(&sw->subscribers[LOW_ROWS_AT + key % 256], 1);
}

size_t dxs_subscribers_of(dxs_switch *sw, const dxs_packet_info *info)
{
    const uint32_t key = dxs_universe_key(info->levels.protocol, info->levels.universe);
    const size_t high = key / 256, low = LOW_ROWS_AT + key % 256;
    size_t count = 0;

    for (size_t word = 0; word < dxs_link_words(sw->peer_end); word++) {
        const uint64_t *column = column_of(sw, word);

        for (uint64_t bits = column[high] & column[low]; bits != 0; bits &= bits - 1) {
            const size_t link = word * 64 + lowest_bit(bits);

            if (dxs_peer_takes(&sw->peers[link], info))
                sw->route[count++] = (uint16_t)link;
        }
    }
    return count;
}
