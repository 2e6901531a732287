/* The devices in a state folder's rig lists, of every show, so that one that has been carried off
 * can still be revoked by name. It may be used from any thread or process, and waits for the disk.
 */
#ifndef STATE_KNOWN_DEVICES_H
#define STATE_KNOWN_DEVICES_H

#include "common/problem.h"
#include "state/roster_member.h"

enum { KNOWN_DEVICES_MAX = ROSTER_MAX };

struct known_device {
    uint8_t id[DMXSEAL_ID_SIZE];
    char seen[sizeof "2000-01-01"]; /* The day, in UTC, on which it was last heard. */
    char name[DMXSEAL_NAME_MAX + 1];
    char universes[80]; /* What it may read, shortened: enough to tell namesakes apart. */
    bool invited;       /* Its code has not been used. `seen` is then the code's age. */
};

struct known_devices {
    size_t count;
    struct known_device entries[KNOWN_DEVICES_MAX]; /* In the order of their ids, when loaded. */
    bool damaged;                                   /* Some devices may be missing. */
};

/* Returns a list for the caller to free(). If it is `damaged`, the problem may say why. */
struct known_devices *known_devices_load(const char *folder, struct problem *problem);

/* Returns NULL if that device is not there. */
const struct known_device *known_devices_find(const struct known_devices *devices,
                                              const uint8_t id[DMXSEAL_ID_SIZE]);

#endif
