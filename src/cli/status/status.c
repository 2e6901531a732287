/* dmxseal status: what a running gateway and its translators are doing. */
#include <errno.h>
#include <stdlib.h>

#include "cli/status/query.h"
#include "cli/status/status_text.h"
#include "common/memory.h"
#include "control/client.h"
#include "control/status.h"
#include "platform/folder.h"
#include "platform/ipc.h"
#include "translator/translator.h"

enum { INDENTED_MAX = 1 << 20 };

static void ask_translator(void *list, const char *path)
{
    struct problem problem;
    json_t *reply = control_ask(path, "status", &problem);

    if (!reply && problem.cause != ENOENT)
        command_note("the translator in %s does not answer; is it stuck, or another user's?", path);
    json_array_append(list, json_object_get(reply, "translator"));
    json_decref(reply);
}

/* `gateway` is NULL if none runs. */
static void print_json(json_t *gateway, json_t *translators)
{
    json_t *status = gateway ? json_incref(gateway) : json_object();

    json_object_set(status, "translators", translators);
    json_dumpf(status, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(status);
}

/* Passes a long status on as it came, on one line. */
static void print_long_json(const char *gateway, size_t size, const json_t *translators)
{
    fwrite(gateway, 1, size - strlen("}"), stdout);
    fputs(",\"translators\":", stdout);
    json_dumpf(translators, stdout, JSON_COMPACT);
    fputs("}\n", stdout);
}

static void print_text(json_t *gateway, const json_t *translators)
{
    if (gateway) {
        printf("%s\n\n", status_text(json_object_get(gateway, "verdict"), "text"));
        status_text_print(gateway, stdout);
    }
    for (size_t i = 0; i < json_array_size(translators); i++) {
        if (gateway || i > 0)
            putchar('\n');
        status_text_print_translator(json_array_get(translators, i), stdout);
    }
}

static int run(int argc, char **argv)
{
    const struct query query = query_read(argc, argv);
    int result = EXIT_SUCCESS;
    struct problem problem = {.text = "that is a translator's own folder; name the one above it",
                              .cause = ENOENT};
    struct evbuffer *reply = allocated(evbuffer_new());
    const char *text = "";

    const size_t size = control_status_text(query.state, !query.json, reply, &text, &problem);
    const bool is_long = query.json && size > INDENTED_MAX;
    json_t *gateway = is_long ? NULL : json_loadb(text, size, 0, NULL);
    json_t *translators = json_array();

    folder_list(query.state, TRANSLATOR_FOLDER_PREFIX, ask_translator, translators);
    ipc_list_missing(query.state, ask_translator, translators);
    if (is_long)
        print_long_json(text, size, translators);
    else if (!gateway && (problem.cause != ENOENT || json_array_size(translators) == 0))
        result = command_fail("%s", problem.text);
    else if (query.json)
        print_json(gateway, translators);
    else
        print_text(gateway, translators);
    json_decref(translators);
    json_decref(gateway);
    evbuffer_free(reply);
    return result;
}

const struct command command_status = {
    .name = "status",
    .summary = "Show a running gateway's verdict, rig, alarms and universes",
    .usage = "dmxseal status [--state DIR] [--json]\n",
    .about = "Shows the verdict, the worst members of the rig, and what to try. Then come the\n"
             "links, the universes with who is in control of each, and drops by reason.\n"
             "Translators that share the state folder follow, or stand alone.\n"
             "The exit status is 0 whenever the gateway answers, or without one a translator.\n",
    .options = query_options,
    .examples = "sudo dmxseal status\n"
                "dmxseal status --state ~/desk --json\n",
    .run = run,
};
