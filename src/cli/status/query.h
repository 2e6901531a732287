/* The command line that `status` and `rig` share. */
#ifndef CLI_STATUS_QUERY_H
#define CLI_STATUS_QUERY_H

#include "cli/command.h"

struct query {
    const char *state;
    bool json;
};

extern const struct option_spec query_options[];

/* Like command_read(), it ends the process if the command line is wrong. */
struct query query_read(int argc, char **argv);

#endif
