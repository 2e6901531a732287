#include "cli/status/query.h"

#include "platform/folder.h"

#define FIELD(member) OPTION_FIELD(struct query, member)

const struct option_spec query_options[] = {
    {"state", "DIR", OPTION_WORD, FIELD(state), .help = "The state folder, if one was given."},
    {"json", NULL, OPTION_SWITCH, FIELD(json), .help = "Everything, for programs."},
    {0}};

struct query query_read(int argc, char **argv)
{
    struct query query = {.state = folder_default_state()};

    command_read(query_options, &query, argc, argv, NULL);
    return query;
}
