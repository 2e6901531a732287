/* dmxseal join: gets a device key from the desk, with the code of an invitation. */
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/keys/joining.h"
#include "common/escape.h"
#include "dmxseal/member.h"
#include "platform/folder.h"
#include "state/keyfile.h"
#include "state/keyring_files.h"
#include "text/id.h"

enum { TYPED_MAX = 256, WAIT_DEFAULT_MS = 10000 };

struct request {
    struct joining_options network; /* First, for read_peer(). */
    const char *state, *path;
};

static bool read_peer(void *field, const char *value, struct problem *problem)
{
    struct joining_options *network = field;

    return peers_add_name(network->peers, &network->peer_count, value, problem);
}

#define FIELD(member) OPTION_FIELD(struct request, member)

static const struct option_spec options[] = {
    {"outside", "IFACE", OPTION_INTERFACE, FIELD(network.outside),
     .help = "The network port that leads to the desk."},
    {"peer", "HOST[:PORT]", OPTION_OTHER, .read = read_peer, .traits = OPTION_REPEATS | OPTION_LIST,
     .help = "The desk's name or address, if it is beyond a router."},
    {"wait", "TIME", OPTION_SECONDS, FIELD(network.wait_ms), .least = 1000,
     .most = DXS_INVITE_LIFE_MS, .help = "How long to look for the desk. Default: 10s."},
    {"state", "DIR", OPTION_WORD, FIELD(state),
     .help = "The state folder of this machine's gateway, if it will be given one."},
    {0}};

/* The code may have been typed with spaces, and so be several words. */
static dxs_code_result read_code(uint8_t secret[DXS_INVITE_SECRET_SIZE], char *const *words,
                                 size_t count)
{
    char typed[TYPED_MAX] = "";
    size_t used = 0;

    for (size_t i = 0; i < count && used < sizeof typed; i++)
        used += (size_t)snprintf(typed + used, sizeof typed - used, "%s", words[i]);

    const dxs_code_result result =
        used < sizeof typed ? dxs_invite_code_parse(secret, typed) : DXS_CODE_LONG;

    dmxseal_wipe(typed, sizeof typed);
    return result;
}

static int refuse_code(dxs_code_result result)
{
    return command_fail("the code has a typing error%s; compare it with what the desk shows",
                        result == DXS_CODE_SHORT  ? ": it is too short for seven groups of four"
                        : result == DXS_CODE_LONG ? ": it is too long for seven groups of four"
                                                  : "");
}

static void report(const struct dxs_joiner *joiner, const struct request *request)
{
    dmxseal_rights rights = {.size = sizeof rights};
    uint8_t show[DMXSEAL_ID_SIZE];
    char show_text[ID_TEXT_MAX], id_text[ID_TEXT_MAX];

    dmxseal_key_rights(&joiner->key, &rights);
    dmxseal_key_show_id(&joiner->key, show);
    printf("Joined the show %s at %s as '%s', with the device id %s.\n"
           "Now start the gateway with --key %s, and the state folder %s.\n",
           id_format(show, show_text), address_format(&joiner->desk).text,
           escape(rights.credential.name).text, id_format(rights.id, id_text),
           escape(request->path).text, escape(request->state).text);
}

/* The desk serves a code to one identity, so the same one must come back after a failure. */
static bool load_identity(const char *state, uint8_t identity[32], struct problem *problem)
{
    struct file_lock *lock = folder_claim(state, problem);
    const bool loaded = (lock || problem->cause == EAGAIN) && /* A gateway may be running there. */
                        keyring_file_identity(state, identity, problem);

    file_unlock(lock);
    return loaded ||
           problem_reword(problem, "%s; name another state folder with --state", problem->text);
}

static bool join(const struct request *request, const uint8_t secret[DXS_INVITE_SECRET_SIZE],
                 struct problem *problem)
{
    struct {
        struct dxs_joiner joiner;
        uint8_t identity[32], seed[32];
    } own;

    if (!load_identity(request->state, own.identity, problem))
        return false;
    randombytes_buf(own.seed, sizeof own.seed);
    dxs_joiner_start(&own.joiner, secret, own.identity, own.seed);

    const bool joined = joining_run(&own.joiner, &request->network, problem) &&
                        keyfile_create(request->path, &own.joiner.key, problem);

    if (joined)
        report(&own.joiner, request);
    dmxseal_wipe(&own, sizeof own);
    return joined;
}

static int check_and_join(const struct request *request, char *const *words, size_t count)
{
    uint8_t secret[DXS_INVITE_SECRET_SIZE];
    const dxs_code_result result = read_code(secret, words, count);
    struct problem problem;
    int status = EXIT_SUCCESS;

    if (result != DXS_CODE_OK)
        status = refuse_code(result);
    else if (file_exists(request->path, &problem))
        status = command_fail("%s already exists, and a key is never overwritten", request->path);
    else if (!join(request, secret, &problem))
        status = command_fail("%s", problem.text);
    dmxseal_wipe(secret, sizeof secret);
    return status;
}

static bool is_whole_code(char *const *words, size_t count)
{
    uint8_t secret[DXS_INVITE_SECRET_SIZE];
    const bool whole = read_code(secret, words, count) == DXS_CODE_OK;

    dmxseal_wipe(secret, sizeof secret);
    return whole;
}

static int run(int argc, char **argv)
{
    struct request request = {.network.wait_ms = WAIT_DEFAULT_MS, .state = folder_default_state()};
    char **words = argv + 1;
    size_t count = 0;

    command_read(options, &request, argc, argv, words);
    while (words[count])
        count++;
    if (count < 2 || is_whole_code(words, count))
        return command_misused(argv[0], "give the CODE, and then the FILE to write the key to");
    if (!request.network.outside[0] && request.network.peer_count == 0)
        return command_misused(argv[0], "--outside is missing; or name the desk with --peer");
    request.path = words[count - 1];
    return check_and_join(&request, words, count - 1);
}

const struct command command_join = {
    .name = "join",
    .summary = "Get a device key from the desk, with a code",
    .usage = "dmxseal join --outside IFACE [--peer HOST[:PORT]] [--state DIR] CODE FILE\n",
    .about =
        "Run it at a new gateway, with the code that 'dmxseal invite' printed at the desk. It\n"
        "finds the desk, and writes this machine's device key to FILE. Letter case, spaces\n"
        "and dashes in the code do not matter.\n",
    .options = options,
    .examples = "sudo dmxseal join --outside eth0 7K2M-9QXD-4TNB-H8RW-C3FZ-6JVP-A5GE stage.key\n",
    .run = run,
};
