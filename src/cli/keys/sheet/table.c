#include "cli/keys/sheet/table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/keys/sheet/words.h"
#include "common/memory.h"

enum { ROWS_ABOVE_HEADER_MAX = 200 };

/* How much a row looks like a header. */
struct signs {
    unsigned name_rank;
    size_t name;
    bool universes;
    bool data;     /* A cell that only a device's row would have. */
    unsigned sure; /* The different roles among titles that can be nothing else. */
};

static bool is_data(const struct title *title)
{
    /* "sACN 1" is a universe. It is a title only in a row that is certainly a header. */
    return (isdigit((unsigned char)title->text[0]) && title->role != ROLE_READ) ||
           (title->protocol && *title->tag && title->role == ROLE_READ &&
            !strpbrk(title->text, "UuPp"));
}

static struct signs signs_of(const struct table *table)
{
    struct signs signs = {0};
    unsigned roles = 0;

    for (size_t i = 0; i < table->count; i++) {
        const struct title *title = &table->columns[i];

        if (title->role == ROLE_NAME && title->rank > signs.name_rank) {
            signs.name_rank = title->rank;
            signs.name = i;
        }
        signs.universes |= role_holds_universes(title->role) || title->role == ROLE_ADDRESS;
        signs.data |= is_data(title);
        signs.sure += title->sure && !(roles & 1U << title->role);
        roles |= (unsigned)title->sure << title->role;
    }
    /* "Name:, Hamlet, Universes:, 12" is a form above the table. */
    if (signs.name_rank >= NAME_RANK_SURE && !strchr(table->columns[signs.name].text, ':'))
        signs.data = false;
    return signs;
}

static bool is_whole(struct signs signs)
{
    return signs.name_rank && signs.universes && !signs.data;
}

static void read_titles(struct table *table, const struct row *row)
{
    table->top = table->header = row;
    table->count = row->filled;
    for (size_t i = 0; i < row->filled; i++)
        title_read(&table->columns[i], row->cells[i]);
}

/* A merged cell such as "Port 1" is saved in the first of the columns that it stands over. */
static void join_titles(struct table *table, const struct row *upper, const struct row *lower,
                        bool upper_has_titles)
{
    struct title over = {0};

    table->top = upper;
    table->header = lower;
    table->count =
        upper_has_titles && upper->filled > lower->filled ? upper->filled : lower->filled;
    for (size_t i = 0; i < table->count; i++) {
        struct title *title = &table->columns[i];
        const char *below = row_cell(lower, i);
        char both[2 * TITLE_MAX];

        if (*row_cell(upper, i))
            title_read(&over, row_cell(upper, i));
        title_read(title, *below || !upper_has_titles ? below : row_cell(upper, i));
        snprintf(both, sizeof both, "%s %s", over.text, title->text);
        if (*below && over.spans && (title->role >= ROLE_READ || title->role == ROLE_PORT))
            title_read(title, both);
    }
}

/* Whether `lower` goes on with the titles of the table, as "A, B" does under "Ports". */
static bool continues_titles(const struct table *table, const struct row *lower, size_t name)
{
    size_t start = 0;
    bool titles = false;

    for (size_t i = 0; i < lower->filled; i++) {
        const bool merged = !*row_cell(table->header, i);
        struct title title;
        char ordinal[TAG_MAX];

        title_read(&title, lower->cells[i]);
        start = merged ? start : i;
        snprintf(ordinal, sizeof ordinal, "%zu", i - start + 1);
        if (title.role == ROLE_UNKNOWN || (is_data(&title) && strcmp(title.text, ordinal) != 0))
            return false;
        titles |= title.sure || (merged && title.role >= ROLE_READ);
    }
    return titles && !*row_cell(lower, name) && !lower->flaw;
}

/* Whether `upper` holds only titles such as "Inputs" for some of the table's columns. */
static bool spans_titles(const struct table *table, const struct row *upper)
{
    bool spans = false;

    for (size_t i = 0; i < upper->filled && i < table->count; i++) {
        struct title title;

        title_read(&title, upper->cells[i]);
        if (is_data(&title) || (*title.text && !title.spans && table->columns[i].role >= ROLE_READ))
            return false;
        spans |= title.spans && i > 0 && table->columns[i].role >= ROLE_READ;
    }
    return spans && upper->number + 1 == table->header->number;
}

/* Reads the row as a header, with the row below or above if that belongs to it. */
static struct signs read_header(struct table *table, const struct grid *grid, const struct row *row,
                                const struct row *earliest)
{
    read_titles(table, row);

    const struct signs signs = signs_of(table);

    if (!signs.name_rank || signs.data)
        return signs;
    if (row + 1 < grid->rows + grid->count && continues_titles(table, row + 1, signs.name))
        join_titles(table, row, row + 1, true);
    else if (row > earliest && spans_titles(table, row - 1))
        join_titles(table, row - 1, row, false);
    return signs_of(table);
}

/* Spares the rows of devices, which are nearly all, from being read as titles. */
static bool is_surely_a_device(const struct table *table, const struct row *row)
{
    for (size_t i = 0; i < row->filled; i++)
        if (isdigit((unsigned char)row->cells[i][0]) &&
            !isdigit((unsigned char)*row_cell(table->header, i)) &&
            strcasecmp(row_cell(row, table->name), table->columns[table->name].text) != 0)
            return strchr(row->cells[i], '.') != strrchr(row->cells[i], '.');
    return false;
}

/* A header that lacks a title ends the table too, or its rows would be read by the wrong titles. */
static void find_end(struct table *table, const struct grid *grid)
{
    struct table *next = xcalloc(1, sizeof *next);
    const struct row *row = table->header + 1;

    table->delimiter = grid->delimiter;
    table->name = signs_of(table).name;
    table->end = grid->rows + grid->count;
    table->has_even_row = false;
    for (; row < table->end; row++) {
        const struct signs signs = is_surely_a_device(table, row)
                                       ? (struct signs){0}
                                       : read_header(next, grid, row, table->header + 1);

        if ((signs.sure >= 2 && !signs.data) ||
            (is_whole(signs) &&
             (signs.name_rank >= NAME_RANK_SURE ||
              strcasecmp(next->columns[signs.name].text, table->columns[table->name].text) == 0)))
            table->end = next->top;
        table->has_even_row |= row->count == table->header->count;
    }
    free(next);
}

struct candidate {
    char delimiter;
    size_t index, line;
    struct signs signs;
};

static unsigned merit(struct signs signs)
{
    return signs.data ? 0 : 100U * is_whole(signs) + signs.sure;
}

static void look_for_header(struct table *table, const struct grid *grid, struct candidate *best)
{
    for (size_t i = 0; i < grid->count; i++) {
        const struct signs signs = read_header(table, grid, &grid->rows[i], grid->rows);

        if (merit(signs) > merit(best->signs))
            *best = (struct candidate){grid->delimiter, i, grid->rows[i].line, signs};
        /* "Location, Main hall, Address, High Street" may come before the real one. */
        if (is_whole(signs) && (signs.sure >= 2 || signs.name_rank > NAME_RANK_PLACE))
            return;
    }
}

static bool refuse_as_headless(const struct candidate *best, struct problem *problem)
{
    if (merit(best->signs) == 0)
        return problem_set(problem, "has no header row; add one with the titles 'Name' and "
                                    "'Universes', and 'Send' and 'IP' if you need them");
    return problem_set(problem, "has no header row that is whole: line %zu has no title for %s",
                       best->line,
                       best->signs.name_rank ? "the universes; title that column 'Universes'"
                                             : "the names; title that column 'Name'");
}

bool table_find_first(struct table *table, struct grid *grid, const char *text,
                      struct problem *problem)
{
    struct candidate best = {.delimiter = ','};

    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        grid_split(grid, text, *delimiter, ROWS_ABOVE_HEADER_MAX);
        look_for_header(table, grid, &best);
        grid_free(grid);
    }
    if (!grid_split(grid, text, best.delimiter, SHEET_ROWS_MAX))
        return problem_set(problem, "has more than %d rows", SHEET_ROWS_MAX);
    if (!is_whole(best.signs))
        return refuse_as_headless(&best, problem);
    read_header(table, grid, &grid->rows[best.index], grid->rows);
    find_end(table, grid);
    return true;
}

bool table_find_next(struct table *table, const struct grid *grid)
{
    const struct row *top = table->end, *end = grid->rows + grid->count;

    if (top == end)
        return false;
    if (!read_header(table, grid, top, top).name_rank && top + 1 < end) {
        read_header(table, grid, top + 1, top);
        if (table->top != top)
            read_header(table, grid, top, top);
    }
    find_end(table, grid);
    return true;
}

size_t table_column(const struct table *table, enum role role)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i].role == role)
            return i;
    return NO_COLUMN;
}

size_t table_qualifier(const struct table *table, enum role role, size_t of)
{
    const struct title *universes = &table->columns[of];
    size_t found = NO_COLUMN;

    for (size_t i = 0; i < table->count; i++) {
        const struct title *title = &table->columns[i];

        if (title->role != role ||
            (title->protocol && universes->protocol && title->protocol != universes->protocol))
            continue;
        if (*title->tag && strcmp(title->tag, universes->tag) == 0)
            return i;
        if (!*title->tag && found == NO_COLUMN)
            found = i;
    }
    return found;
}

bool cell_starts_comment(const char *cell)
{
    return (cell[0] == '#' && !isdigit((unsigned char)cell[1]) && !cell_is_error(cell)) ||
           cell[0] == ';' || strncmp(cell, "//", 2) == 0;
}

bool table_is_comment(const struct table *table, const struct row *row)
{
    size_t first = 0;

    while (first < row->filled && !*row->cells[first])
        first++;
    return cell_starts_comment(row_cell(row, first)) ||
           cell_starts_comment(row_cell(row, table->name));
}
