/* The grow-only list of revoked device ids in a state folder.
 *
 * The list is kept twice, so that damage to one file neither frees a revoked device nor keeps the
 * gateway from starting. These functions keep no state and lock the files, so any thread or
 * process may call them. They wait for the disk: keep them off the path that carries levels. */
#ifndef GATEWAY_REVOCATIONS_H
#define GATEWAY_REVOCATIONS_H

#include "dmxseal/key.h"
#include "gateway/problem.h"

enum { REVOCATIONS_MAX = 8192 };

struct revocations {
    size_t count;
    uint8_t ids[REVOCATIONS_MAX][DMXSEAL_ID_SIZE]; /* Sorted. */
    struct problem warning; /* Empty, or says that one file was lost and the other was used. */
};

/* A folder with no list gives an empty one. If one file is whole, the other is mended from it.
 * Fails if neither is, because nobody can then say who is revoked. */
bool revocations_load(const char *folder, struct revocations *list, struct problem *problem);

/* Adds `count` ids that lie one after another. They are on the disk when this returns true. */
bool revocations_add(const char *folder, const uint8_t *ids, size_t count, struct problem *problem);

/* Makes a whole list of the ids that can still be read, which a person must decide to do. */
bool revocations_repair(const char *folder, struct revocations *list, struct problem *problem);

bool revocations_contain(const struct revocations *list, const uint8_t id[DMXSEAL_ID_SIZE]);

#endif
