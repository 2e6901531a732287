/* dmxseal status: what a running gateway is doing. */
#include <stdlib.h>

#include "cli/ask.h"
#include "cli/command.h"
#include "cli/status_text.h"

static int run(int argc, char **argv)
{
    json_t *reply = NULL;
    bool json = false;
    const int result = ask_gateway(argc, argv, &json, &reply);

    if (result != EXIT_SUCCESS)
        return result;
    if (json) {
        json_dumpf(json_object_get(reply, "status"), stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        status_text_print(json_object_get(reply, "status"), stdout);
    }
    json_decref(reply);
    return EXIT_SUCCESS;
}

const struct command command_status = {
    .name = "status",
    .summary = "Show a running gateway's alarms, links, universes and drops",
    .help = "Usage: dmxseal status [--state DIR] [--json]\n\n"
            "Shows what is wrong and what to try, then links, universes, and drops by reason.\n"
            "The exit status is 0 whenever the gateway answers.\n\n"
            "  --state DIR  The gateway's state folder, if it was given one.\n"
            "  --json       Everything, for programs.\n\n"
            "Examples:\n"
            "  sudo dmxseal status\n"
            "  dmxseal status --state ~/desk --json\n",
    .run = run,
};
