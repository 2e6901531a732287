/* dmxseal provision: writes a node's key and settings to a file, and says what they are. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/keys/key_check.h"
#include "cli/keys/node_file.h"
#include "cli/keys/provision_batch.h"
#include "state/keyfile.h"

/* In the order of dmxseal_merge and dmxseal_loss. */
static const char *const merges[] = {"htp", "ltp"};
static const char *const losses[] = {"hold", "zero", "stop"};

static void print_outside(const dmxseal_settings *settings)
{
    fputs("Outside  ", stdout);
    if (settings->address_mode == NODE_STATIC)
        printf("%s/%u", node_ip_text(settings->ip).text, settings->prefix_bits);
    else
        fputs(settings->address_mode == NODE_DHCP ? "DHCP, or else link-local" : "link-local",
              stdout);
    if (settings->router)
        printf(", router %s", node_ip_text(settings->router).text);
    putchar('\n');
    for (size_t i = 0; i < NODE_PEERS_MAX && settings->peers[i].ip; i++)
        printf("Peer     %s:%u\n", node_ip_text(settings->peers[i].ip).text,
               settings->peers[i].port);
}

static void print_settings(const dmxseal_settings *settings)
{
    char universe[UNIVERSES_TEXT_MAX];

    printf("Name     %s\n", escape(settings->patch.long_name).text);
    for (size_t i = 0; i < settings->patch.port_count; i++) {
        const dmxseal_port_patch *port = &settings->patch.ports[i];
        printf("Port %zu   %s", i + 1, node_port_text(port, universe));
        if (port->protocol)
            printf(", merge %s, on loss %s, RDM %s", merges[port->merge], losses[port->loss],
                   port->rdm_off ? "off" : "on");
        putchar('\n');
    }
    printf("Inside   %s\n",
           settings->inside_ip
               ? node_ip_text(settings->inside_ip).text
               : "none: it only listens, so consoles cannot discover it or use RDM");
    print_outside(settings);
}

static int provision(struct node_request *request, const dmxseal_key *key,
                     const struct firmware *firmware, const char *path)
{
    struct problem problem;

    if (request->batch.sheet)
        return key_may_issue(key, request->key_path, request->batch.state, &problem)
                   ? provision_batch(key, request, firmware)
                   : command_fail("%s", problem.text);
    if (!key_is_current(key, request->key_path, request->batch.state, &problem) ||
        !node_file_write(path, request, key, firmware, &problem))
        return command_fail("%s", problem.text);
    if (firmware)
        printf("Firmware %s\n", label_version(&firmware->label).text);
    print_settings(&request->settings);
    puts("The file holds the node's key: delete it once the node has it.");
    return EXIT_SUCCESS;
}

static bool check_words(const struct node_request *request, char **paths, struct problem *problem)
{
    if (!paths[0] || paths[1])
        return problem_set(problem, request->batch.sheet
                                        ? "name one FOLDER for the keys and the nodes' files"
                                        : "name one file to write, such as truss.uf2");
    if (request->batch.sheet || path_ends_with(paths[0], ".uf2"))
        return true;
    if (!path_ends_with(paths[0], ".bin"))
        return problem_set(problem, "%s must end in .uf2, or in .bin for the bare record",
                           paths[0]);
    return !request->firmware.path ||
           problem_set(problem, "--firmware needs a file that ends in .uf2");
}

static int run(int argc, char **argv)
{
    struct node_request request;
    struct firmware *firmware = NULL;
    char **paths = argv + 1;
    struct problem problem;
    dmxseal_key key;

    node_request_start(&request);
    command_read(node_options, &request, argc, argv, paths);
    if (!check_words(&request, paths, &problem) || !node_request_check(&request, &problem))
        return command_misused(argv[0], "%s", problem.text);
    request.batch.folder = paths[0];
    if (request.firmware.path && !(firmware = firmware_load(&request.firmware, &problem)))
        return command_fail("%s", problem.text);

    const int status = keyfile_load(request.key_path, &key, &problem)
                           ? provision(&request, &key, firmware, paths[0])
                           : command_fail("%s", problem.text);

    dmxseal_wipe(&key, sizeof key);
    free(firmware);
    return status;
}

const struct command command_provision = {
    .name = "provision",
    .summary = "Make the file that gives a node its key and settings",
    .usage = "dmxseal provision --key DEVICEKEY [--firmware FILE] [OPTION]... FILE.uf2\n"
             "dmxseal provision --key SHOWKEY --csv SHEET [--firmware FILE] [OPTION]... FOLDER\n",
    .about =
        "Makes a new file that gives an RP2350 node its key and settings. Hold BOOTSEL, plug\n"
        "the board in, and copy the file to the drive that appears. Firmware updates keep what\n"
        "it stores. The file holds the key, so delete it afterwards. FILE.bin gives the bare\n"
        "record, for other boards. With --firmware, one copy makes a blank board a node.\n",
    .options = node_options,
    .examples =
        "dmxseal provision --key truss.key --firmware rp2350-node.uf2 truss.uf2\n"
        "dmxseal provision --key show.key --csv rig.csv --firmware rp2350-node.uf2 nodes\n"
        "dmxseal provision --key truss.key --port1 sacn:3 --port2 artnet:0 --loss zero truss.uf2\n"
        "dmxseal provision --key rack.key --ports 8 --port8 sacn:20,ltp,zero,no-rdm rack.uf2\n"
        "dmxseal provision --key pier.key --outside-address 192.168.8.50/24 \\\n"
        "    --router 192.168.8.1 --peer 203.0.113.7 pier.uf2\n",
    .run = run,
};
