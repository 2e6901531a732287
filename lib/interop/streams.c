#include "interop/streams.h"

#include "base/bytes.h"

enum { CAPACITY_MAX = 1 << 24 };

_Static_assert(sizeof(dxs_stream) <= DXS_STREAM_SIZE, "the public sizes count on this");

uint32_t dxs_streams_fit(const void *memory, size_t size, size_t header, size_t each)
{
    if (!memory || (uintptr_t)memory % _Alignof(uint64_t) != 0 || size < header)
        return 0;

    const size_t count = (size - header) / each;

    return count < CAPACITY_MAX ? (uint32_t)count : CAPACITY_MAX;
}

void dxs_streams_start(dxs_streams *table, void *entries, uint32_t capacity, uint32_t keep_ms)
{
    uint32_t buckets = 1;

    while (2 * buckets <= capacity)
        buckets *= 2;
    memset(entries, 0, capacity * sizeof(dxs_stream));
    *table = (dxs_streams){
        .entries = entries, .capacity = capacity, .bucket_mask = buckets - 1, .keep_ms = keep_ms};
}

static dxs_stream *entry(const dxs_streams *table, uint32_t link)
{
    return &table->entries[link - 1];
}

static uint32_t *bucket_of(const dxs_streams *table, const uint8_t *name)
{
    uint32_t hash = 0;

    for (size_t at = 0; at < DXS_STREAM_NAME_SIZE; at += 4) {
        hash = (hash ^ load_be32(name + at)) * 0x9e3779b1U;
        hash ^= hash >> 16;
    }
    return &table->entries[hash & table->bucket_mask].bucket;
}

dxs_stream *dxs_streams_find(const dxs_streams *table, const uint8_t name[DXS_STREAM_NAME_SIZE])
{
    for (uint32_t link = *bucket_of(table, name); link; link = entry(table, link)->next)
        if (memcmp(entry(table, link)->name, name, DXS_STREAM_NAME_SIZE) == 0)
            return entry(table, link);
    return NULL;
}

bool dxs_streams_have_room(const dxs_streams *table, uint64_t now)
{
    return table->count < table->capacity ||
           dxs_stream_silent(entry(table, table->oldest), now, table->keep_ms);
}

static void leave_order(dxs_streams *table, const dxs_stream *stream)
{
    *(stream->older ? &entry(table, stream->older)->newer : &table->oldest) = stream->newer;
    *(stream->newer ? &entry(table, stream->newer)->older : &table->newest) = stream->older;
}

static uint32_t evict_oldest(dxs_streams *table)
{
    const uint32_t link = table->oldest;
    const dxs_stream *stream = entry(table, link);
    uint32_t *chain = bucket_of(table, stream->name);

    while (*chain != link)
        chain = &entry(table, *chain)->next;
    *chain = stream->next;
    leave_order(table, stream);
    return link;
}

static uint32_t add(dxs_streams *table, const uint8_t *name)
{
    const uint32_t link = table->count < table->capacity ? ++table->count : evict_oldest(table);
    uint32_t *bucket = bucket_of(table, name);

    memcpy(entry(table, link)->name, name, DXS_STREAM_NAME_SIZE);
    entry(table, link)->next = *bucket;
    *bucket = link;
    return link;
}

void dxs_streams_note(dxs_streams *table, dxs_stream *found,
                      const uint8_t name[DXS_STREAM_NAME_SIZE], uint64_t last, uint64_t now)
{
    if (found)
        leave_order(table, found);

    const uint32_t link = found ? (uint32_t)(found - table->entries) + 1 : add(table, name);
    dxs_stream *stream = entry(table, link);

    stream->last = last;
    stream->heard = now;
    stream->older = table->newest;
    stream->newer = 0;
    *(table->newest ? &entry(table, table->newest)->newer : &table->oldest) = link;
    table->newest = link;
}

const char *dmxseal_check_name(dmxseal_check verdict)
{
    static const char names[DMXSEAL_CHECK_VERDICTS][12] = {
        "ok",        "foreign", "ignored", "malformed",  "unsigned", "wrong_scope",
        "wrong_key", "altered", "replay",  "wrong_time", "full"};

    return (size_t)verdict < DXS_COUNT(names) ? names[verdict] : "unknown";
}
