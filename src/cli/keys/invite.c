/* dmxseal invite: has the running desk make a one-time code for a new gateway. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/keys/rights_options.h"
#include "common/escape.h"
#include "control/client.h"
#include "platform/clock.h"
#include "platform/folder.h"
#include "text/expiry.h"

struct request {
    struct rights_options rights;
    const char *state;
    bool json;
};

static const struct option_spec options[] = {
    RIGHTS_NAME_OPTION,
    RIGHTS_OPTIONS,
    {"json", NULL, OPTION_SWITCH, OPTION_FIELD(struct request, json),
     .help = "Print one JSON object, with code, valid_s, name, device_id and the rights."},
    {"state", "DIR", OPTION_WORD, OPTION_FIELD(struct request, state),
     .help = "The gateway's state folder, if it was given one."},
    {0}};

static void print_words(const json_t *reply, const char *name)
{
    const char *code = json_string_value(json_object_get(reply, "code"));

    printf("The code for '%s' works for one machine, for ten minutes. Keep it secret until then.\n"
           "\n    %s\n\n"
           "At the new gateway, run: dmxseal join --outside IFACE CODE FILE\n",
           escape(name).text, escape(code ? code : "").text);
}

static int invite(const struct request *request, const dmxseal_rights *rights)
{
    json_t *question = json_pack("{ss}", "command", "invite");
    struct problem problem;

    rights_fields_to_json(request->rights.fields, question);
    if (rights->lifetime_s != 0) /* The gateway may be in another time zone than this shell. */
        json_object_set_new(question, rights_field_key(DEVICE_EXPIRES),
                            json_string(expiry_format_lifetime(rights->lifetime_s).text));

    json_t *reply = control_call(request->state, question, CONTROL_TIMEOUT_MS, &problem);

    if (!reply)
        return command_fail("%s", problem.text);
    json_object_del(reply, "ok");
    if (request->json) {
        json_dumpf(reply, stdout, 0);
        putchar('\n');
    } else {
        print_words(reply, rights->credential.name);
    }

    const char *old_desk = json_string_value(json_object_get(reply, "desk_too_old"));

    if (old_desk)
        command_note("the full member '%s' is too old to serve this key; upgrade it", old_desk);

    const char *namesake = json_string_value(json_object_get(reply, "namesake"));

    if (namesake)
        command_note("the rig has a device called '%s' already, whose key stays valid; if the new "
                     "key replaces it, run 'dmxseal revoke %s' once the new one is in use",
                     rights->credential.name, namesake);
    json_decref(reply);
    if (rights_are_mute(rights))
        command_note("with no --addresses, '%s' cannot send", rights->credential.name);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    struct request request = {.state = folder_default_state()};
    dmxseal_rights rights;
    struct problem problem;

    rights_options_read(options, &request.rights, argc, argv, NULL);
    for (enum device_field field = DEVICE_NAME; field <= DEVICE_UNIVERSES; field++)
        if (!request.rights.fields[field])
            return command_misused(argv[0], "--%s is missing", rights_field_key(field));
    if (!rights_describe(&rights, request.rights.fields, clock_wall_ms() / 1000, &problem))
        return command_fail("%s", problem.text);
    return invite(&request, &rights);
}

const struct command command_invite = {
    .name = "invite",
    .summary = "Make a one-time code for a new gateway",
    .usage = "dmxseal invite --name NAME --universes LIST [--send LIST] [--addresses LIST]\n"
             "               [--expires TIME] [--max-priority N] [--allow LIST] [--timecode]\n"
             "               [--json] [--state DIR]\n",
    .about = "Run it at the desk, whose gateway must be running. With the code, 'dmxseal join' at\n"
             "the new gateway gets a device key with these rights, so no file has to be carried.\n"
             "The code works for one machine, for ten minutes, and never gives the show key.\n"
             "'dmxseal revoke NAME' cancels it.\n",
    .options = options,
    .examples = "sudo dmxseal invite --name truss --universes sacn:1-4 --addresses 10.0.0.21\n",
    .run = run,
};
