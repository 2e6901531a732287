/* What the commands that ask a running gateway something have in common. */
#ifndef CLI_ASK_H
#define CLI_ASK_H

#include <jansson.h>
#include <stdbool.h>

/* Reads --state, and --json unless `json` is NULL, and sends the command's own name as the request.
 * Returns the exit status; on success the caller owns `*reply`. */
int ask_gateway(int argc, char **argv, bool *json, json_t **reply);

/* The same for a command whose whole answer is `done`. */
int order_gateway(int argc, char **argv, const char *done);

#endif
