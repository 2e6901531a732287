/* Finds the tables of a sheet, each under its own header, and what their columns are for. */
#ifndef CLI_KEYS_SHEET_TABLE_H
#define CLI_KEYS_SHEET_TABLE_H

#include "cli/keys/sheet/grid.h"
#include "cli/keys/sheet/title.h"

enum { NO_COLUMN = CSV_CELLS_MAX };

struct table {
    const struct row *top;    /* The first row of the header, which may have two. */
    const struct row *header; /* Its last. */
    const struct row *end;    /* Past the table's last row. */
    char delimiter;
    bool has_even_row; /* Some row has just as many cells as the header. */
    size_t name;       /* The column of the names. */
    size_t count;
    struct title columns[CSV_CELLS_MAX];
};

/* Splits the text at the delimiter with which it has a header, and finds the first table. Free the
 * grid whatever this returns. The problem does not name the file. */
bool table_find_first(struct table *table, struct grid *grid, const char *text,
                      struct problem *problem);

/* Moves on to the next table. Returns false if there is none. */
bool table_find_next(struct table *table, const struct grid *grid);

/* Settles by their cells what the titles leave open, and refuses a header with two readings. */
bool table_settle(struct table *table, struct problem *problem);

/* The first column with that role, or NO_COLUMN. */
size_t table_column(const struct table *table, enum role role);

/* The column with that role which speaks of the universes in column `of`, or NO_COLUMN. */
size_t table_qualifier(const struct table *table, enum role role, size_t of);

/* Whether the cell, or the row, starts with a mark that makes it a comment. */
bool cell_starts_comment(const char *cell);
bool table_is_comment(const struct table *table, const struct row *row);

#endif
