#include "cli/ask.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "gateway/control_client.h"

int ask_gateway(int argc, char **argv, bool *json, json_t **reply)
{
    enum { STATE = 1, JSON };
    const struct option options[] = {{"state", required_argument, NULL, STATE},
                                     {json ? "json" : NULL, no_argument, NULL, JSON},
                                     {0}};
    const char *state = NULL;
    struct problem problem;

    for (int code; (code = getopt_long(argc, argv, ":", options, NULL)) != -1;) {
        if (code == STATE)
            state = optarg;
        else if (code == JSON && json)
            *json = true;
        else
            return command_bad_option(code, argv);
    }
    if (optind < argc)
        return command_misused(argv[0], "unexpected '%s'", argv[optind]);
    if (control_command(state, argv[0], reply, &problem) != CONTROL_OK)
        return command_fail("%s", problem.text);
    return EXIT_SUCCESS;
}

int order_gateway(int argc, char **argv, const char *done)
{
    json_t *reply = NULL;
    const int status = ask_gateway(argc, argv, NULL, &reply);

    json_decref(reply);
    if (status == EXIT_SUCCESS)
        puts(done);
    return status;
}
