/* Keys of a show key that `rotate` has replaced would be found out only on top of a ladder. */
#ifndef CLI_KEYS_KEY_CHECK_H
#define CLI_KEYS_KEY_CHECK_H

#include "common/problem.h"
#include "dmxseal/key.h"

/* Fails if a gateway on this machine has left the key from `path` behind, or may have and this user
 * cannot tell. `state` is its folder, or NULL for this user's and the service's. */
bool key_is_current(const dmxseal_key *key, const char *path, const char *state,
                    struct problem *problem);

/* The same, and it must be a show key. */
bool key_may_issue(const dmxseal_key *key, const char *path, const char *state,
                   struct problem *problem);

#endif
