/* Issues the keys of a whole rig from a spreadsheet. */
#ifndef CLI_KEYS_ISSUE_BATCH_H
#define CLI_KEYS_ISSUE_BATCH_H

#include "cli/keys/sheet/sheet.h"

struct batch {
    const char *sheet, *encoding; /* The second may be NULL. */
    const char *folder;           /* For the keys. It is made if missing. NULL in a dry run. */
    const char *state;            /* The desk's state folder, or NULL for the default one. */
    unsigned format;              /* Of the keys, or 0 for the newest. */
    bool dry_run;
    /* May be NULL. It is given each key once all are written: the desk's, if that is later. */
    void (*on_key)(void *context, const struct sheet_device *device, const dmxseal_key *key);
    void *context;
};

/* Writes a key for each device of the sheet, or none if any row is bad. A valid key that is already
 * there as its row describes it is kept. Reports as it goes; returns the exit status. */
int issue_batch(const dmxseal_key *show, const struct batch *batch);

#endif
