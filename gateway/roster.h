/* The devices that a full member has had links with, remembered in its state folder so that one
 * that has been carried off can still be revoked by name. Like the revocation list, it may be used
 * from any thread or process, and waits for the disk. */
#ifndef GATEWAY_ROSTER_H
#define GATEWAY_ROSTER_H

#include "dmxseal/key.h"
#include "gateway/lists.h"

enum { ROSTER_MAX = 8192 }; /* Beyond it, the devices seen longest ago are forgotten. */

struct roster_entry {
    uint8_t id[DMXSEAL_ID_SIZE];
    char seen[sizeof "2000-01-01"]; /* The day, in UTC, on which its link last came up. */
    char name[DMXSEAL_NAME_MAX + 1];
    char universes[80]; /* What it may read, shortened: enough to tell namesakes apart. */
};

struct roster {
    size_t count;
    struct roster_entry entries[ROSTER_MAX]; /* The one seen longest ago comes first. */
    bool damaged;                            /* Some devices may be missing. */
};

/* Describes a device whose link has just come up. This does not touch the disk. */
void roster_describe(struct roster_entry *entry, const uint8_t id[DMXSEAL_ID_SIZE],
                     const dmxseal_credential *credential);

/* Stores the entries in one write, or in none if they hold no news. */
bool roster_remember(const char *folder, const struct roster_entry *entries, size_t count,
                     struct problem *problem);

/* Returns a roster for the caller to free(), or NULL. A folder with none gives an empty one. */
struct roster *roster_load(const char *folder, struct problem *problem);

/* Returns NULL if that device is not there. */
const struct roster_entry *roster_find(const struct roster *roster,
                                       const uint8_t id[DMXSEAL_ID_SIZE]);

#endif
