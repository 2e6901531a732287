#include "gateway/status/traffic.h"

#include <stdio.h>
#include <string.h>

#include "common/escape.h"
#include "gateway/rig/history.h"
#include "text/address.h"
#include "text/allow.h"
#include "text/universes.h"

enum { LOG_EVERY_MS = 1000, RANGES_LOGGED = 8, UNFOLDED_MAX = 512, FOLDED_SPREAD_MS = 2000 };

struct universe_row {
    dxs_universe_info info;
    const dxs_source_info *sources;
    uint16_t source_count;
    uint16_t folded; /* How many of the universes after it the row stands for too. */
};

static struct address_text ip_text(const uint8_t ip[16])
{
    dmxseal_address address = {0};

    memcpy(address.ip, ip, sizeof address.ip);
    return address_format(&address);
}

struct map_text {
    char text[UNIVERSES_TEXT_MAX + sizeof " and 4294967295 more"];
    dmxseal_range first;
};

/* The map is not empty. */
static struct map_text map_format(const dxs_universe_map *map)
{
    dmxseal_universes some = {0};
    uint32_t cursor = 0, left = map->count;
    char ranges[UNIVERSES_TEXT_MAX];

    while (some.count < RANGES_LOGGED && dxs_map_next_range(map, &cursor, &some.ranges[some.count]))
        left -= dxs_map_count(map, some.ranges[some.count++]);

    struct map_text out = {.first = some.ranges[0]};

    universes_format(&some, ranges);
    if (left > 0)
        snprintf(out.text, sizeof out.text, "%s and %u more", ranges, left);
    else
        snprintf(out.text, sizeof out.text, "%s", ranges);
    return out;
}

static const char *how_it_stopped(dxs_source_state state)
{
    switch (state) {
    case DXS_SOURCE_PREVIEW:
        return "sends only preview data";
    case DXS_SOURCE_NO_LEVELS:
        return "sends only other start codes";
    case DXS_SOURCE_ENDED:
        return "ended its stream";
    default:
        return "is no longer heard";
    }
}

/* It names the source that the first of the universes heard last. */
static void log_silence(const dxs_switch *sw, uint64_t now, const dxs_universe_map *map)
{
    const struct map_text which = map_format(map);
    dxs_source_info sources[DXS_SOURCES_MAX] = {0};
    const size_t count = dxs_switch_sources(sw, now, (dmxseal_protocol)which.first.protocol,
                                            which.first.first, sources);
    const dxs_source_info *last = sources;
    char name[sizeof(struct escaped) + sizeof "'' at "] = "";

    for (const dxs_source_info *source = sources; source < sources + count; source++)
        if (source->seen_ms > last->seen_ms)
            last = source;
    if (last->name[0])
        snprintf(name, sizeof name, "'%s' at ", escape(last->name).text);
    log_as(SEVERITY_WARNING, LOG_UNIVERSES, "%s went silent: %s%s %s", which.text, name,
           ip_text(last->ip).text, how_it_stopped(last->state));
    history_add(HISTORY_UNIVERSE, SEVERITY_WARNING, NULL, "%s went silent: %s%s %s.", which.text,
                name, ip_text(last->ip).text, how_it_stopped(last->state));
}

static void log_return(const dxs_universe_map *map)
{
    const struct map_text which = map_format(map);

    log_line(LOG_UNIVERSES, "levels are back on %s", which.text);
    history_add(HISTORY_UNIVERSE, SEVERITY_OK, NULL, "Levels are back on %s.", which.text);
}

void traffic_log_changes(struct traffic_log *log, dxs_switch *sw, uint64_t now)
{
    if (now < log->due_ms)
        return;

    const dxs_census *census = dxs_switch_census(sw, now);

    /* A standby sees no levels, and what it finds on taking over is no news either. */
    if (dxs_switch_state_of(sw)->standby) {
        log->stood_by = true;
        return;
    }
    if (!log->stood_by && (census->silent.count > 0 || log->silent.count > 0)) {
        dxs_map_subtract(&log->changed, &census->silent, &log->silent);
        if (log->changed.count > 0) {
            log_silence(sw, now, &log->changed);
            log->due_ms = now + LOG_EVERY_MS;
        }
        /* One that we may no longer have is not silent, but nor is it back. */
        dxs_map_subtract(&log->changed, &log->silent, &census->sent);
        dxs_map_subtract(&log->changed, &log->changed, &census->received);
        dxs_map_subtract(&log->changed, &log->silent, &log->changed);
        if (log->changed.count > 0) {
            log_return(&log->changed);
            log->due_ms = now + LOG_EVERY_MS;
        }
    }
    log->stood_by = false;
    log->silent = census->silent;
}

static void write_source(struct json_text *out, const dxs_source_info *source, const char *address,
                         bool sacn, uint64_t now)
{
    static const char *const states[] = {
        [DXS_SOURCE_WINS] = "wins",
        [DXS_SOURCE_MERGED] = "merged",
        [DXS_SOURCE_BY_ADDRESS] = "by_address",
        [DXS_SOURCE_OUTRANKED] = "outranked",
        [DXS_SOURCE_PREVIEW] = "preview",
        [DXS_SOURCE_NO_LEVELS] = "no_levels",
        [DXS_SOURCE_ENDED] = "ended",
        [DXS_SOURCE_LOST] = "lost",
    };

    row_open(out);
    row_text(out, "name", source->name);
    row_text(out, "address", address);
    row_text(out, "from", source->inside ? "inside" : "link");
    if (sacn)
        row_number(out, "priority", source->priority);
    row_number(out, "rate", source->rate);
    row_text(out, "state", states[source->state]);
    if (source->state >= DXS_SOURCE_ENDED)
        row_age(out, "idle_ms", now, source->seen_ms);
    row_close(out);
}

static void write_universe(struct json_text *out, const void *copy, uint64_t now)
{
    static const char *const states[] = {[DXS_UNIVERSE_LIVE] = "live",
                                         [DXS_UNIVERSE_NO_LEVELS] = "no_levels",
                                         [DXS_UNIVERSE_SILENT] = "silent"};
    const struct universe_row *row = copy;
    const dxs_universe_info *info = &row->info;
    const struct address_text shown = ip_text(info->source);

    row_open(out);
    row_text(out, "protocol", info->protocol == DMXSEAL_SACN ? "sacn" : "artnet");
    row_number(out, "universe", info->universe);
    if (row->folded > 0)
        row_number(out, "last", (uint64_t)info->universe + row->folded);
    row_text(out, "from", info->link == DMXSEAL_NO_LINK ? "inside" : "link");
    row_text(out, "source", shown.text);
    row_text(out, "state", states[info->state]);
    row_number(out, "frames", info->packets);
    row_number(out, "rate", info->rate);
    row_age(out, "idle_ms", now, info->seen_ms);
    json_text_key(out, "sources");
    json_text_add(out, "[");
    for (const dxs_source_info *source = row->sources; source < row->sources + row->source_count;
         source++) {
        const bool same = memcmp(source->ip, info->source, sizeof source->ip) == 0;

        write_source(out, source, same ? shown.text : ip_text(source->ip).text,
                     info->protocol == DMXSEAL_SACN, now);
    }
    json_text_add(out, "]");
    if (info->crowded)
        row_flag(out, "more_sources", true);
    row_close(out);
}

/* Within a tenth and 1 of each other. */
static bool is_near(uint64_t a, uint64_t b) { return (a > b ? a - b : b - a) <= a / 10 + 1; }

static bool is_same_source(const dxs_source_info *a, const dxs_source_info *b)
{
    return memcmp(a->ip, b->ip, sizeof a->ip) == 0 && strcmp(a->name, b->name) == 0 &&
           a->priority == b->priority && a->state == b->state && a->inside == b->inside &&
           is_near(a->rate, b->rate) &&
           (a->state < DXS_SOURCE_ENDED ||
            (a->seen_ms > b->seen_ms ? a->seen_ms - b->seen_ms : b->seen_ms - a->seen_ms) <
                FOLDED_SPREAD_MS);
}

static bool continues(const struct universe_row *run, const struct universe_row *next)
{
    bool alike = next->info.protocol == run->info.protocol &&
                 next->info.universe == run->info.universe + run->folded + 1 &&
                 next->info.state == run->info.state && next->info.crowded == run->info.crowded &&
                 memcmp(next->info.source, run->info.source, sizeof run->info.source) == 0 &&
                 next->source_count == run->source_count;

    for (size_t i = 0; alike && i < run->source_count; i++)
        alike = is_same_source(&run->sources[i], &next->sources[i]);
    return alike;
}

static size_t fold_universes(void *copy, size_t count)
{
    struct universe_row *rows = copy, *run = rows;

    if (count <= UNFOLDED_MAX)
        return count;
    for (const struct universe_row *next = rows + 1; next < rows + count; next++) {
        if (continues(run, next))
            run->folded++;
        else
            *++run = *next;
    }
    return (size_t)(run - rows) + 1;
}

static void report_universes(dxs_switch *sw, struct report *report)
{
    const dxs_census *census = dxs_switch_census(sw, report->now);
    const size_t most = (size_t)census->live + census->silent.count + census->no_levels;
    dxs_source_info *sources =
        report_room(report, dxs_switch_source_count(sw) + DXS_SOURCES_MAX, sizeof *sources);
    struct universe_row *rows =
        report_list(report, "universes", most, sizeof *rows, write_universe);
    size_t count = 0, contested = 0;
    uint32_t cursor = 0;

    report->live_universes = census->live;
    report->silent_universes = census->stopped;
    report->no_levels_universes = census->no_levels;
    if (!rows || !sources)
        return;
    for (; count < most && dxs_switch_next_universe(sw, report->now, &cursor, &rows[count].info);
         count++) {
        struct universe_row *row = &rows[count];

        row->sources = sources;
        row->source_count = (uint16_t)dxs_switch_sources(sw, report->now, row->info.protocol,
                                                         row->info.universe, sources);
        contested += row->source_count > 1 && sources[1].state <= DXS_SOURCE_OUTRANKED;
        sources += row->source_count;
    }
    report_shorten_list(report, count);
    report_set_folder(report, fold_universes);
    report_total(report, "universes", "live", census->live);
    report_total(report, "universes", "no_levels", census->no_levels);
    report_total(report, "universes", "silent", count - census->live - census->no_levels);
    put_number(report_object(report, "totals"), "contested", contested);
}

static void write_held_back(struct json_text *out, const void *row, uint64_t now)
{
    const dxs_held_back *entry = row;
    const dxs_allowed rule = {entry->protocol, entry->port, entry->port};

    row_open(out);
    row_text(out, "sender", ip_text(entry->sender).text);
    row_text(out, "destination", ip_text(entry->destination).text);
    if (entry->port != 0)
        row_number(out, "port", entry->port);
    row_text(out, "allow", allow_format(&rule).text);
    row_number(out, "packets", entry->packets);
    row_age(out, "idle_ms", now, entry->seen_ms);
    row_close(out);
}

void traffic_report(dxs_switch *sw, struct report *report)
{
    report_universes(sw, report);

    dxs_held_back *rows =
        report_list(report, "not_lighting", DXS_HELD_BACK_MAX, sizeof *rows, write_held_back);

    report_shorten_list(report, rows ? dxs_switch_held_back(sw, report->now, rows) : 0);
}
