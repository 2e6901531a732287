/* dmxseal rig: every member, and whether it gets its levels. */
#include <stdlib.h>

#include "cli/status/query.h"
#include "control/client.h"
#include "control/status.h"
#include "text/expiry.h"
#include "text/time_of_day.h"

enum { NAME_WIDTH_MAX = 32 };

/* In characters, since printf() pads by bytes. */
static int width_of(const char *text)
{
    int width = 0;

    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static const char *levels_word(const json_t *member)
{
    const json_t *gets = json_object_get(member, "gets_levels");

    if (json_is_boolean(gets))
        return json_is_true(gets) ? "yes" : "NO";
    if (status_is(member, "state", "starting") || status_is(member, "state", "unconfirmed"))
        return "unknown";
    return status_is(member, "severity", "ok") ? status_text(member, "state") : "-";
}

static void print_list(const char *words, const json_t *rights, const char *key)
{
    if (!status_is(rights, key, "none") && !status_is(rights, key, ""))
        printf("; %s %s", words, status_text(rights, key));
}

static void print_rights(const json_t *rights)
{
    if (!json_is_object(rights)) {
        fputs("full member", stdout);
        return;
    }
    printf("reads %s", status_text(rights, "universes"));
    print_list("sends", rights, "send");
    print_list("at", rights, "addresses");
    print_list("carries", rights, "allow");
    if (status_flag(rights, "timecode"))
        fputs("; timecode", stdout);
    if (json_is_integer(json_object_get(rights, "max_priority")))
        printf("; priority up to %lld", status_number(rights, "max_priority"));
    if (status_number(rights, "expires") > 0)
        printf("; until %s", expiry_format_date((uint64_t)status_number(rights, "expires")).text);
}

static void print_member(const json_t *member, int name_width)
{
    const char *name = status_text(member, "name");
    const long long last_seen = status_number(member, "last_seen");
    const struct moment_text when = moment_format((uint64_t)last_seen * 1000);
    const char *unless_linked = last_seen > 0 ? when.text : "never here";

    printf("%s%*s  %-8s  %-10s  %-7s  %-19s  ", name,
           name_width > width_of(name) ? name_width - width_of(name) : 0, "",
           status_text(member, "standing"), levels_word(member),
           status_is(member, "version", "") ? "-" : status_text(member, "version"),
           status_flag(member, "linked") ? "now" : unless_linked);
    print_rights(json_object_get(member, "rights"));
    puts(status_flag(member, "changed") ? "; changed, and not accepted yet" : "");
    if (!status_is(member, "severity", "ok"))
        printf("  %s: %s\n", status_text(member, "severity"), status_text(member, "text"));
}

static void print_text(const json_t *status)
{
    const json_t *rig = json_object_get(status, "rig");
    int name_width = width_of("Name");

    printf("%s\n\n", status_text(json_object_get(status, "verdict"), "text"));
    if (json_array_size(rig) == 0) {
        puts("No member has linked to this gateway.");
        return;
    }
    for (size_t i = 0; i < json_array_size(rig); i++) {
        const int width = width_of(status_text(json_array_get(rig, i), "name"));

        if (width > name_width && width <= NAME_WIDTH_MAX)
            name_width = width;
    }
    printf("%-*s  %-8s  %-10s  %-7s  %-19s  %s\n", name_width, "Name", "Standing", "Levels",
           "Version", "Last seen", "Rights");
    for (size_t i = 0; i < json_array_size(rig); i++)
        print_member(json_array_get(rig, i), name_width);
}

static void print_json(const json_t *status)
{
    json_t *object = json_pack("{sOsO}", "verdict", json_object_get(status, "verdict"), "rig",
                               json_object_get(status, "rig"));

    json_dumpf(object, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(object);
}

static int run(int argc, char **argv)
{
    const struct query query = query_read(argc, argv);
    struct problem problem;
    int result = EXIT_SUCCESS;

    json_t *reply =
        control_call(query.state, json_pack("{sssb}", "command", "status", "fold", true),
                     CONTROL_TIMEOUT_MS, &problem);
    const json_t *status = json_object_get(reply, "status");

    if (!reply)
        result = command_fail("%s", problem.text);
    else if (!json_object_get(status, "rig"))
        result = command_fail("what runs in %s keeps no rig list; if it is a gateway of an earlier "
                              "release, restart it",
                              query.state);
    else if (query.json)
        print_json(status);
    else
        print_text(status);
    json_decref(reply);
    return result;
}

const struct command command_rig = {
    .name = "rig",
    .summary = "List the rig's members, and whether each gets its levels",
    .usage = "dmxseal rig [--state DIR] [--json]\n",
    .about = "Gives a running gateway's verdict, and then each member, worst first: its standing,\n"
             "whether it gets its levels, its version, when it was last seen, and its rights.\n"
             "A member in trouble has the cause on the next line.\n"
             "The exit status is 0 whenever the gateway answers.\n",
    .options = query_options,
    .examples = "sudo dmxseal rig\n"
                "dmxseal rig --state ~/desk --json\n",
    .run = run,
};
