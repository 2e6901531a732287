#include "cli/keys/sheet/sheet.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/keys/sheet/address_cell.h"
#include "cli/keys/sheet/device.h"
#include "cli/keys/sheet/universe_cell.h"
#include "cli/keys/sheet/words.h"
#include "common/memory.h"
#include "text/scan.h"

enum { BAD_ROWS_MAX = 20, PORTS_KEPT = 64 };

/* What is known of a device while its rows are read. */
struct progress {
    const char *why_none; /* Why it needs no key, if it is left with no universes. */
    bool expired;
    unsigned protocol;
    size_t port_count;
    const char *ports[PORTS_KEPT];
};

struct reader {
    struct sheet *sheet;
    const char *path;
    sheet_note *note;
    size_t bad;
    struct table table;
    struct row_above above;
    struct sheet_device *last; /* The device that a row with no name may go on with, or NULL. */
    const struct row *heading; /* Or the heading that names it. */
    bool commented;            /* The last name was commented out. */
    struct progress progress[SHEET_DEVICES_MAX];
};

static void refuse_row(struct reader *reader, const struct row *row, const struct problem *problem)
{
    reader->note("%s, line %zu: %s", reader->path, row->line, problem->text);
    reader->bad++;
}

static void skip_row(const struct reader *reader, const struct row *row, const char *what)
{
    size_t first = 0;

    while (!*row->cells[first])
        first++;
    reader->note("%s, line %zu: skipped '%.*s' as %s", reader->path, row->line,
                 quoted_length(row->cells[first], ""), row->cells[first], what);
}

static bool gives_rights(enum role role)
{
    return role == ROLE_READ || role == ROLE_SEND || role == ROLE_IP;
}

/* A heading is in one cell, or in each of those that were merged for it. */
static bool is_heading(const struct table *table, const struct row *row)
{
    const char *first = row->cells[0];
    bool rights = false, alone = true, merged = row->filled > 1;

    for (size_t i = 0; i < row->filled; i++) {
        rights |= i >= table->count || (*row->cells[i] && gives_rights(table->columns[i].role));
        alone &= i == 0 || !*row->cells[i];
        merged &= strcmp(row->cells[i], first) == 0;
    }
    return !rights || (merged && row->filled > 2) ||
           ((alone || merged) && !cell_has_digit(first) && !cell_is_in(first, " all "));
}

static bool is_rule(const struct row *row)
{
    for (size_t i = 0; i < row->filled; i++)
        if (row->cells[i][strspn(row->cells[i], "-=_*: ")] != '\0')
            return false;
    return true;
}

static const char *port_of(const struct table *table, const struct row *row)
{
    return row_cell(row, table_column(table, ROLE_PORT));
}

/* Returns whether the row is no device's. */
static bool pass_over(struct reader *reader, const struct row *row)
{
    const struct table *table = &reader->table;
    const char *name = row_cell(row, table->name);

    if (is_rule(row))
        return true;
    if (table_is_comment(table, row)) {
        skip_row(reader, row, "a comment");
        /* The ports of a device that is commented out are not those of the one before. */
        if (*name && row->filled > 1) {
            reader->last = NULL;
            reader->heading = NULL;
            reader->commented = true;
        }
        return true;
    }
    reader->commented &= !*name;
    if (reader->commented && *port_of(table, row)) {
        reader->note("%s, line %zu: skipped a port of the comment above", reader->path, row->line);
        return true;
    }
    if (cell_is_in(name, " total total: totals subtotal sum summe gesamt totale totaal ") &&
        !*row_cell(row, table_column(table, ROLE_IP))) {
        skip_row(reader, row, "a total");
        return true;
    }
    if (*port_of(table, row) && table->name != table_column(table, ROLE_PORT) && row->filled > 1)
        return false;
    if (!is_heading(table, row) || cell_is_error(name))
        return false;
    if (*name || *row->cells[0]) {
        const bool names_next = *name && row + 1 < table->end && !*row_cell(row + 1, table->name) &&
                                *port_of(table, row + 1);

        if (!names_next)
            skip_row(reader, row, "a heading, since it has no universes");
        reader->last = NULL;
        reader->heading = names_next ? row : NULL;
        reader->above.heading_protocol = universe_cell_protocols(*name ? name : row->cells[0]);
    }
    return true;
}

/* An unquoted "sacn:1,artnet:2" spills into the next column, where it would grant the right to
 * send. It then pushes what follows beyond the titles. */
static bool check_not_spilt(const struct table *table, const struct row *row,
                            const dmxseal_credential *credential, struct problem *problem)
{
    const bool sends = credential->send.count > 0;
    bool spilt =
        sends && row->count > table->header->count &&
        (credential->subnet_count == 0 || (table->has_even_row && row->filled <= table->count &&
                                           table->columns[row->filled - 1].role == ROLE_SEND));

    for (size_t i = table->count; i < row->filled; i++)
        spilt |= sends || cell_has_digit(row->cells[i]);
    return !spilt ||
           problem_set(problem,
                       "cell %s: the row has more cells than the header has titles; put quotation "
                       "marks round a list that holds '%c', and give every column a title",
                       cell_name(row, table->count).text, table->delimiter);
}

static struct progress *progress_of(struct reader *reader, const struct sheet_device *device)
{
    return &reader->progress[device - reader->sheet->devices];
}

static bool same_addresses(const dmxseal_credential *one, const dmxseal_credential *other)
{
    for (size_t i = 0; i < other->subnet_count; i++)
        if (!addresses_include(one, &other->subnets[i]))
            return false;
    return one->subnet_count == other->subnet_count;
}

static bool adds_universes(const dmxseal_credential *held, const dmxseal_credential *more)
{
    dmxseal_credential both = *held;
    struct problem unused;

    return !universes_join(&both.read, &more->read, &unused) ||
           !universes_join(&both.send, &more->send, &unused) ||
           memcmp(both.read.ranges, held->read.ranges, sizeof both.read.ranges) != 0 ||
           memcmp(both.send.ranges, held->send.ranges, sizeof both.send.ranges) != 0;
}

/* A further row is the same device's if it has the same address, or is another of its ports. */
static bool check_is_same(struct reader *reader, const struct sheet_device *device,
                          const struct row *row, const dmxseal_credential *more,
                          struct problem *problem)
{
    const dmxseal_credential *held = &device->rights.credential;
    const struct progress *progress = progress_of(reader, device);
    const char *port = port_of(&reader->table, row), *name = device->fields[DEVICE_NAME];
    const bool both_addressed = held->subnet_count > 0 && more->subnet_count > 0;
    bool used = false;

    for (size_t i = 0; i < progress->port_count; i++)
        used |= strcasecmp(progress->ports[i], port) == 0;
    if (both_addressed && !same_addresses(held, more))
        problem_set(problem,
                    "is unclear: '%s' is also on line %zu, with another address; give each "
                    "device its own name, or put all its addresses in one cell",
                    name, device->line);
    else if (used && adds_universes(held, more))
        problem_set(problem,
                    "is unclear: '%s' is also on line %zu, and has port %.20s twice; give "
                    "each device its own name, and each port one row",
                    name, device->line, port);
    else if (!*port && !both_addressed)
        problem_set(problem,
                    "is also on line %zu; rename one, or if they are one device's ports, "
                    "add a column 'Port' or give both its address",
                    device->line);
    else
        return true;
    return row_blame_cell(&reader->table, row, reader->table.name, problem);
}

/* Letter case does not tell files apart on a USB stick, nor names for `dmxseal revoke`. */
static struct sheet_device *find_or_add(struct reader *reader, const struct row *row, bool *found,
                                        struct problem *problem)
{
    struct sheet *sheet = reader->sheet;
    struct sheet_device named;

    if (!device_take_name(&named, &reader->table, row, problem))
        return NULL;
    for (struct sheet_device *other = sheet->devices + sheet->count; other-- > sheet->devices;) {
        if (strcasecmp(other->file, named.file) != 0)
            continue;
        *found = strcasecmp(other->fields[DEVICE_NAME], named.fields[DEVICE_NAME]) == 0;
        problem_set(problem, "and '%s' on line %zu would share the file %s; rename one",
                    other->fields[DEVICE_NAME], other->line, named.file);
        row_blame_cell(&reader->table, row, reader->table.name, problem);
        device_free(&named);
        return *found ? other : NULL;
    }
    if (sheet->count == SHEET_DEVICES_MAX) {
        device_free(&named);
        reader->bad += BAD_ROWS_MAX - 1;
        problem_set(problem, "the sheet has more than %d devices; split it", SHEET_DEVICES_MAX);
        return NULL;
    }
    sheet->devices[sheet->count] = named;
    return &sheet->devices[sheet->count++];
}

/* A row with no name goes on with the device above only where the sheet shows that it does. */
static bool goes_on(const struct reader *reader, const struct row *row)
{
    const struct table *table = &reader->table;
    const char *name = row_cell(row, table->name);
    dmxseal_credential own = {0};
    struct problem unused;

    if (!reader->last || (*name && !cell_is_ditto(name)))
        return false;
    return *name || *port_of(table, row) ||
           (address_cell_read(row_cell(row, table_column(table, ROLE_IP)), &own, &unused) &&
            same_addresses(&reader->last->rights.credential, &own));
}

static bool check_has_universes(const struct table *table, const struct row *row,
                                const struct row_rights *rights, struct problem *problem)
{
    const size_t read = table_column(table, ROLE_READ);

    if (rights->credential.read.count > 0 || rights->credential.send.count > 0 || rights->dashed ||
        rights->off || table_column(table, ROLE_PORT) != NO_COLUMN)
        return true;
    problem_set(problem, "is empty, so none are given; write the universes, as in sACN 1-4, or a "
                         "dash if this device needs no key");
    return row_blame_cell(table, row, read != NO_COLUMN ? read : table_column(table, ROLE_SEND),
                          problem);
}

static bool read_row(struct reader *reader, const struct row *row, struct problem *problem)
{
    const struct table *table = &reader->table;
    const bool nameless = goes_on(reader, row);
    const bool ditto = nameless && *row_cell(row, table->name);
    bool found = nameless;
    struct sheet_device *device =
        nameless ? reader->last
                 : find_or_add(reader, reader->heading ? reader->heading : row, &found, problem);
    struct row_rights rights;

    reader->last = device;
    reader->heading = NULL;
    if (!device)
        return false;

    struct progress *progress = progress_of(reader, device);

    reader->above.same_device = found;
    reader->above.protocol = progress->protocol;
    if (!row_rights_read(&rights, table, row, &reader->above, problem)) {
        struct problem spilt;

        if (!check_not_spilt(table, row, &(dmxseal_credential){0}, &spilt))
            *problem = spilt;
        return false;
    }
    if (ditto && rights.credential.subnet_count == 0) {
        rights.credential.subnet_count = device->rights.credential.subnet_count;
        memcpy(rights.credential.subnets, device->rights.credential.subnets,
               sizeof rights.credential.subnets);
    }
    if (!check_not_spilt(table, row, &rights.credential, problem) ||
        !check_has_universes(table, row, &rights, problem) ||
        (found && !check_is_same(reader, device, row, &rights.credential, problem)))
        return false;
    reader->above.row = row;
    progress->protocol = rights.protocol ? rights.protocol : progress->protocol;
    progress->why_none = rights.off ? "it is not in use" : "it has no universes";
    if (*port_of(table, row) && progress->port_count < PORTS_KEPT)
        progress->ports[progress->port_count++] = port_of(table, row);
    return device_take_row(device, table, row, &rights, &progress->expired, problem);
}

static void note_unused_columns(const struct reader *reader)
{
    const struct table *table = &reader->table;

    for (const struct title *title = table->columns; title < table->columns + table->count; title++)
        if (title->role == ROLE_UNKNOWN || title->role == ROLE_OTHER || title->role == ROLE_TAG ||
            title->role == ROLE_SOME_IP)
            reader->note("%s: the column '%s' is not used", reader->path, title->text);
}

static void read_table(struct reader *reader)
{
    struct table *table = &reader->table;
    struct problem problem;

    reader->above = (struct row_above){0};
    reader->last = NULL;
    reader->heading = NULL;
    reader->commented = false;
    if (!table_settle(table, &problem)) {
        refuse_row(reader, table->header, &problem);
        return;
    }
    note_unused_columns(reader);
    for (const struct row *row = table->header + 1; row < table->end && reader->bad < BAD_ROWS_MAX;
         row++) {
        if (row->flaw)
            problem_set(&problem, "%s", row->flaw);
        if (row->flaw || (!pass_over(reader, row) && !read_row(reader, row, &problem)))
            refuse_row(reader, row, &problem);
    }
}

/* Leaves out the devices that need no key. */
static void finish(struct reader *reader)
{
    struct sheet *sheet = reader->sheet;
    size_t kept = 0;

    for (size_t i = 0; i < sheet->count; i++) {
        struct sheet_device *device = &sheet->devices[i];
        const struct progress *progress = &reader->progress[i];
        struct problem none;

        if (progress->expired || !device_finish(device, &none)) {
            reader->note("%s, line %zu: '%s' gets no key, since %s", reader->path, device->line,
                         device->fields[DEVICE_NAME],
                         progress->expired ? "its time has passed" : progress->why_none);
            device_free(device);
            continue;
        }
        if (rights_are_mute(&device->rights))
            reader->note("%s, line %zu: with no address, '%s' cannot send", reader->path,
                         device->line, device->fields[DEVICE_NAME]);
        sheet->devices[kept++] = *device;
    }
    sheet->count = kept;
}

static bool check_header_counts(const struct row *header, const struct row *before,
                                struct problem *problem)
{
    const char *first = row_cell(header, 0);
    bool same = header->filled == before->filled;

    for (size_t i = 1; same && i < header->filled; i++)
        same = strcasecmp(header->cells[i], before->cells[i]) == 0;
    return same || !cell_starts_comment(first) || strcmp(first, "#") == 0 ||
           cell_starts_comment(row_cell(before, 0)) ||
           problem_set(problem,
                       "cell %s: this header is commented out, so the rows below could go by it or "
                       "by the one before; take the %.*s away, or delete the row",
                       cell_name(header, 0).text, (int)strspn(first, "#;/"), first);
}

static bool read_tables(struct reader *reader, const struct grid *grid, struct problem *problem)
{
    for (const struct row *row = grid->rows; row < reader->table.top; row++)
        if (row->filled > 0 && row->number > 0 && !is_rule(row))
            skip_row(reader, row, "a row above the header");
    read_table(reader);
    for (const struct row *before = reader->table.header;
         reader->bad < BAD_ROWS_MAX && table_find_next(&reader->table, grid);
         before = reader->table.header) {
        if (check_header_counts(reader->table.header, before, problem))
            read_table(reader);
        else
            refuse_row(reader, reader->table.header, problem);
    }
    if (reader->bad >= BAD_ROWS_MAX)
        return problem_set(problem, "has bad rows, and was not read to its end");
    if (reader->bad > 0)
        return problem_set(problem, "has %zu bad row%s", reader->bad, reader->bad == 1 ? "" : "s");
    finish(reader);
    return reader->sheet->count > 0 || problem_set(problem, "has no devices below its header");
}

bool sheet_read(struct sheet *sheet, const char *path, const char *encoding, sheet_note *note,
                struct problem *problem)
{
    char *text = grid_load_text(path, encoding, problem);

    *sheet = (struct sheet){0};
    if (!text)
        return false;

    struct reader *reader = xcalloc(1, sizeof *reader);
    struct grid grid;

    sheet->devices = xcalloc(SHEET_DEVICES_MAX, sizeof *sheet->devices);
    reader->sheet = sheet;
    reader->path = path;
    reader->note = note;

    const bool read = table_find_first(&reader->table, &grid, text, problem) &&
                      read_tables(reader, &grid, problem);

    grid_free(&grid);
    free(reader);
    free(text);
    return read || problem_reword(problem, "%s %s", path, problem->text);
}

void sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->count; i++)
        device_free(&sheet->devices[i]);
    free(sheet->devices);
}
