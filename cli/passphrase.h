/* Show keys made from a passphrase. docs/keys.md fixes the method, which must never change. */
#ifndef CLI_PASSPHRASE_H
#define CLI_PASSPHRASE_H

#include "dmxseal/key.h"
#include "gateway/problem.h"

/* Asks twice at a terminal, without echo, or else reads standard input to its end. */
bool passphrase_make_key(dmxseal_key *key, const char *show_name, struct problem *problem);

#endif
