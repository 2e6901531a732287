/* dmxseal issue: makes device keys. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/keys/issue_batch.h"
#include "cli/keys/key_check.h"
#include "cli/keys/rights_options.h"
#include "platform/advice.h"
#include "platform/clock.h"
#include "state/issuing.h"
#include "state/keyfile.h"
#include "text/id.h"

struct request {
    struct rights_options rights;
    const char *key;
    struct batch batch;
};

#define FIELD(member) OPTION_FIELD(struct request, member)

static const struct option_spec options[] = {
    {"key", "SHOWKEY", OPTION_WORD, FIELD(key), .traits = OPTION_REQUIRED, .help = "The show key."},
    RIGHTS_NAME_OPTION,
    RIGHTS_OPTIONS,
    {"format", "N", OPTION_NUMBER, FIELD(batch.format), .least = 1, .most = 2,
     .help =
         "1 for a device or a desk that still runs dmxseal 0.1.0. Such a key shows its name and "
         "rights to the network, and has no owner. Default: 2."},
    {"csv", "SHEET", OPTION_WORD, FIELD(batch.sheet),
     .help =
         "Write a key into FOLDER for each device of a spreadsheet with columns such as name, "
         "universes, send and IP, and print what each may do. If a row is bad, none is written. "
         "Keys that are already there as their rows describe them are kept, unless revoked."},
    {"encoding", "NAME", OPTION_WORD, FIELD(batch.encoding),
     .help = "The encoding of the sheet, such as windows-1252, if it is not UTF-8 and "
             "has no byte order mark."},
    {"dry-run", NULL, OPTION_SWITCH, FIELD(batch.dry_run),
     .help = "Print what the sheet gives, and write nothing. FOLDER may be left out."},
    {"state", "DIR", OPTION_WORD, FIELD(batch.state),
     .help = "The state folder of the desk's gateway, if it is not the default one. It tells "
             "whether the show key has been changed, and which keys in FOLDER are revoked."},
    {0}};

static int issue_one(const dmxseal_key *show, const struct request *request, const char *path)
{
    dmxseal_rights rights;
    struct problem problem;
    dmxseal_key key;
    uint8_t id[DMXSEAL_ID_SIZE];
    char text[ID_TEXT_MAX];

    if (!rights_describe(&rights, request->rights.fields, clock_wall_ms() / 1000, &problem))
        return command_fail("%s", problem.text);
    rights.format = (uint8_t)request->batch.format;
    if (!issue_new_device(&key, show, rights, &problem))
        return command_fail("%s", problem.text);

    const bool created = keyfile_create(path, &key, &problem);
    dmxseal_key_device_id(&key, id);
    dmxseal_wipe(&key, sizeof key);
    if (!created)
        return command_fail("%s", problem.text);
    puts(id_format(id, text));
    if (rights_are_mute(&rights))
        command_note("with no --addresses, '%s' cannot send", rights.credential.name);
    return EXIT_SUCCESS;
}

static int issue(const struct request *request, const char *path)
{
    struct problem problem;
    dmxseal_key show;
    int status;

    if (!keyfile_load(request->key, &show, &problem))
        return command_fail("%s", problem.text);
    if (!key_may_issue(&show, request->key, request->batch.state, &problem))
        status = command_fail("%s", problem.text);
    else if (request->batch.sheet)
        status = issue_batch(&show, &request->batch);
    else
        status = issue_one(&show, request, path);
    dmxseal_wipe(&show, sizeof show);
    return status;
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    struct batch *batch = &request.batch;
    char **paths = argv + 1;

    rights_options_read(options, &request.rights, argc, argv, paths);

    const char *right = rights_options_first(options, &request.rights);

    if (batch->sheet && right)
        return command_misused(argv[0], "with --csv, --%s comes from the sheet", right);
    for (enum device_field field = DEVICE_NAME; field <= DEVICE_UNIVERSES; field++)
        if (!batch->sheet && !request.rights.fields[field])
            return command_misused(argv[0], "--%s is missing", rights_field_key(field));
    if (!batch->sheet && (batch->encoding || batch->dry_run))
        return command_misused(argv[0], "--%s is for the sheet of --csv",
                               batch->encoding ? "encoding" : "dry-run");
    batch->folder = paths[0];
    if (paths[0] ? paths[1] != NULL : !batch->dry_run)
        return command_misused(argv[0], "name one %s%s",
                               batch->sheet ? "FOLDER for the keys" : "FILE to write the key to",
                               paths[0] ? ", and quote anything that has spaces" : "");
    return issue(&request, paths[0]);
}

const struct command command_issue = {
    .name = "issue",
    .summary = "Make keys for devices",
    .usage = "dmxseal issue --key SHOWKEY --name NAME --universes LIST [--send LIST]\n"
             "              [--addresses LIST] [--expires TIME] [--max-priority N]\n"
             "              [--allow LIST] [--timecode] [--state DIR] FILE\n"
             "dmxseal issue --key SHOWKEY --csv SHEET [--encoding NAME] [--dry-run]\n"
             "              [--state DIR] FOLDER\n",
    .about = "Writes a device key, which can do only what is listed here, and prints its id.\n"
             "On the desk's machine run it as the gateway's user, or with " ADVICE_AS_ADMIN
             ", so that it can\n"
             "tell whether the show key has been changed.\n",
    .options = options,
    .examples = "dmxseal issue --key show.key --name truss-1 --universes sacn:1-4 \\\n"
                "              --addresses 10.0.0.21 truss-1.key\n"
                "dmxseal issue --key show.key --name tour --universes sacn:1-4 \\\n"
                "              --send sacn:1-4 --addresses 10.0.9.1 --expires 6h tour.key\n"
                "dmxseal issue --key show.key --csv rig.csv keys\n",
    .run = run,
};
