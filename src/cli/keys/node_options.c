#include "cli/keys/node_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/bytes.h"
#include "common/escape.h"
#include "dmxseal/address.h"
#include "dmxseal/member.h"
#include "text/address.h"
#include "text/id.h"
#include "text/universes.h"

enum { SINGLE_ADDRESS_BITS = 128, PREFIX_BITS_MAX = 30, PORT_WORD_MAX = 32 };

static bool read_rule(struct port_request *port, const char *word)
{
    static const struct {
        const char *word;
        enum port_rule rule;
        unsigned value;
    } words[] = {{"htp", PORT_MERGE, DMXSEAL_MERGE_HTP},
                 {"ltp", PORT_MERGE, DMXSEAL_MERGE_LTP},
                 {"hold", PORT_LOSS, DMXSEAL_LOSS_HOLD},
                 {"zero", PORT_LOSS, DMXSEAL_LOSS_ZERO},
                 {"stop", PORT_LOSS, DMXSEAL_LOSS_STOP},
                 {"rdm", PORT_RDM, true},
                 {"no-rdm", PORT_RDM, false}};

    for (size_t i = 0; i < DXS_COUNT(words); i++) {
        if (strcasecmp(word, words[i].word) == 0 && !port->has_rule[words[i].rule]) {
            port->has_rule[words[i].rule] = true;
            port->rules[words[i].rule] = words[i].value;
            return true;
        }
    }
    return false;
}

/* Copies the text up to the next comma or space, and returns what follows those. */
static const char *take_word(char word[PORT_WORD_MAX], const char *text)
{
    const size_t length = strcspn(text, ", ");

    snprintf(word, PORT_WORD_MAX, "%.*s", length < PORT_WORD_MAX ? (int)length : 0, text);
    return text + length + strspn(text + length, ", ");
}

static bool read_port(void *field, const char *text, struct problem *problem)
{
    struct port_request *port = field;
    char word[PORT_WORD_MAX];

    *port = (struct port_request){.given = true};
    text = take_word(word, text);
    if (strcasecmp(word, "off") != 0 && !universe_parse(word, &port->universe))
        return problem_set(problem,
                           "a port takes one universe, such as sacn:1 or artnet:0, or off");
    while (*text) {
        text = take_word(word, text);
        if (!read_rule(port, word))
            return problem_set(problem,
                               "a port takes one universe, and then at most one each of htp|ltp, "
                               "hold|zero|stop and rdm|no-rdm, as in sacn:1,ltp,zero");
    }
    return true;
}

static bool read_name(void *field, const char *text, struct problem *problem)
{
    dmxseal_settings *settings = field;

    if (strlen(text) > NODE_LONG_NAME_MAX)
        return problem_set(problem, "a name has from 1 to %d bytes", NODE_LONG_NAME_MAX);
    if (strcmp(escape(text).text, text) != 0)
        return problem_set(problem, "a name is UTF-8 text with no control characters");
    snprintf(settings->patch.long_name, sizeof settings->patch.long_name, "%s", text);
    return true;
}

/* Whether a host can have the address, which must be IPv4. */
static bool is_host(const uint8_t address[16], uint32_t *ip)
{
    *ip = load_be32(address + DMXSEAL_IPV4_AT);
    return dmxseal_ip_is_v4(address) && *ip != 0 && *ip < 0xe0000000;
}

static bool read_router(void *field, const char *text, struct problem *problem)
{
    dmxseal_address address;

    return (ip_parse(&address, text) && is_host(address.ip, field)) ||
           problem_set(problem, "give one IPv4 address, such as 192.168.1.1");
}

static bool read_inside(void *field, const char *text, struct problem *problem)
{
    struct node_request *request = field;

    request->has_inside = true;
    return strcasecmp(text, "none") == 0 ||
           read_router(&request->settings.inside_ip, text, problem) ||
           problem_set(problem, "give one IPv4 address, such as 2.0.0.7, or none");
}

static bool read_outside(void *field, const char *text, struct problem *problem)
{
    dmxseal_settings *settings = field;
    dmxseal_subnet network;

    if (strcasecmp(text, "dhcp") == 0) {
        settings->address_mode = NODE_DHCP;
    } else if (strcasecmp(text, "link-local") == 0) {
        settings->address_mode = NODE_LINK_LOCAL;
    } else if (ipv4_network_parse(text, 1, &network) && is_host(network.ip, &settings->ip) &&
               network.bits <= DMXSEAL_IPV4_PREFIX_BITS + PREFIX_BITS_MAX) {
        settings->address_mode = NODE_STATIC;
        settings->prefix_bits = (uint8_t)(network.bits - DMXSEAL_IPV4_PREFIX_BITS);
    } else {
        return problem_set(problem, "give dhcp, link-local, or an IPv4 address with a prefix of 1 "
                                    "to 30 bits, such as 192.168.1.50/24");
    }
    return true;
}

static bool read_peer(void *field, const char *text, struct problem *problem)
{
    dmxseal_settings *settings = field;
    dmxseal_address address = {.port = DMXSEAL_PORT};
    uint32_t ip;

    if (!address_parse(text, &address, problem) || !is_host(address.ip, &ip) || address.port == 0)
        return problem_set(problem, "give an IPv4 address and perhaps a port, such as 10.0.0.1 or "
                                    "10.0.0.1:26454; a node cannot look names up");
    for (size_t i = 0; i < NODE_PEERS_MAX; i++) {
        if (settings->peers[i].ip == 0) {
            settings->peers[i] = (dmxseal_peer){.ip = ip, .port = address.port};
            return true;
        }
    }
    return problem_set(problem, "a node holds at most %d peers", NODE_PEERS_MAX);
}

/* Scripts may still give these codes in decimal, and must not get another maker's. */
static bool read_code(uint16_t *field, const char *text, unsigned least, unsigned most,
                      struct problem *problem)
{
    const unsigned long decimal = strtoul(text, NULL, 10);
    unsigned code;

    if (!text[strspn(text, "0123456789")] && decimal > 9 && decimal <= most)
        return problem_set(problem, "write 0x%s if that is hex, or 0x%04lX if it is decimal", text,
                           decimal);
    if (!maker_code_parse(text, least, most, &code, problem))
        return false;
    *field = (uint16_t)code;
    return true;
}

static bool read_oem(void *field, const char *text, struct problem *problem)
{
    return read_code(field, text, 0, UINT16_MAX, problem);
}

static bool read_esta(void *field, const char *text, struct problem *problem)
{
    return read_code(field, text, 1, INT16_MAX, problem);
}

#define FIELD(member) OPTION_FIELD(struct node_request, member)
#define LATER_PORT(number, before)                                                                 \
    {                                                                                              \
        "port" #number, "UNIVERSE[,RULE]...", OPTION_OTHER, FIELD(ports[before]),                  \
            .read = read_port,                                                                     \
            .help = "The same (default: the key's next after port " #before ", if any)."           \
    }

const struct option_spec node_options[] = {
    {"key", "FILE", OPTION_WORD, FIELD(key_path), .traits = OPTION_REQUIRED,
     .help = "A device key from 'dmxseal issue'. Only with --csv is it the show key."},
    {"firmware", "FILE", OPTION_WORD, FIELD(firmware.path),
     .help = "Put this firmware, such as rp2350-node.uf2, in the same file."},
    {"maker", "FILE", OPTION_WORD, FIELD(firmware.maker_path), .help = FIRMWARE_MAKER_HELP},
    {"csv", "SHEET", OPTION_WORD, FIELD(batch.sheet),
     .help = "Do what 'dmxseal issue --csv' does, and write each node's file beside its key in "
             "FOLDER. Names, ports and inside addresses come from the sheet."},
    {"encoding", "NAME", OPTION_WORD, FIELD(batch.encoding),
     .help = "The encoding of the sheet, as for 'dmxseal issue'."},
    {"state", "DIR", OPTION_WORD, FIELD(batch.state),
     .help = "The state folder of the desk's gateway, as for 'dmxseal issue'."},
    {"port1", "UNIVERSE[,RULE]...", OPTION_OTHER, FIELD(ports[0]), .read = read_port,
     .help = "Such as sacn:1 or artnet:0, or off (default: the key's first). Rules for this port "
             "alone may follow, as in sacn:1,ltp,zero,no-rdm."},
    LATER_PORT(2, 1),
    LATER_PORT(3, 2),
    LATER_PORT(4, 3),
    LATER_PORT(5, 4),
    LATER_PORT(6, 5),
    LATER_PORT(7, 6),
    LATER_PORT(8, 7),
    {"ports", "COUNT", OPTION_NUMBER, FIELD(port_count), .least = 1, .most = NODE_PORTS,
     .help = "How many the board has (default: up to the last that is named, or with none named "
             "one for each of the key's universes; at least 2)."},
    {"name", "NAME", OPTION_OTHER, FIELD(settings), .read = read_name,
     .help = "What consoles call the node (default: the key's name)."},
    {"merge", "htp|ltp", OPTION_CHOICE, FIELD(merge),
     .help = "Between sources of equal priority (default: htp)."},
    {"loss", "hold|zero|stop", OPTION_CHOICE, FIELD(loss),
     .help = "When every source has gone (default: hold)."},
    {"no-rdm", NULL, OPTION_SWITCH, FIELD(rdm), .help = "Send no RDM on the DMX lines."},
    {"ignore-address-priority", NULL, OPTION_SWITCH, FIELD(settings.ignore_address_priority),
     .help = "Pass over sACN start code 0xDD."},
    {"inside-address", "ADDR", OPTION_OTHER, .read = read_inside,
     .help = "What consoles see, or none to only listen (default: the key's first single IPv4 "
             "address)."},
    {"outside-address", "ADDR/BITS|dhcp|link-local", OPTION_OTHER, FIELD(settings),
     .read = read_outside, .help = "On the untrusted network (default: dhcp)."},
    {"router", "ADDR", OPTION_OTHER, FIELD(settings.router), .read = read_router,
     .help = "For a static outside address."},
    {"peer", "ADDR[:PORT]", OPTION_OTHER, FIELD(settings), .read = read_peer,
     .traits = OPTION_REPEATS | OPTION_LIST,
     .help = "A gateway that discovery cannot reach; up to 4."},
    {"max-age", "TIME", OPTION_MS, FIELD(settings.max_age_ms), .least = 10, .most = 10000,
     .help = "Refuse older packets (default: 500ms)."},
    {"oem", "CODE", OPTION_OTHER, FIELD(settings.oem), .read = read_oem,
     .help = "The maker's Art-Net OEM code, in hex (default: 0x00ff, unknown)."},
    {"esta", "CODE", OPTION_OTHER, FIELD(settings.esta), .read = read_esta,
     .help = "The maker's ESTA code, in hex (default: 0x7ff0, for prototypes)."},
    {0}};

void node_request_start(struct node_request *request)
{
    *request = (struct node_request){.rdm = true};
    dxs_provision_defaults(&request->settings);
    request->settings.patch.long_name[0] = '\0';
}

static dmxseal_range next_readable(dmxseal_range after, const dmxseal_universes *readable)
{
    for (uint32_t universe = after.first + 1U; universe <= UINT16_MAX; universe++)
        if (dmxseal_universes_contain(readable, after.protocol, (uint16_t)universe))
            return (dmxseal_range){after.protocol, (uint16_t)universe, (uint16_t)universe};
    return (dmxseal_range){0};
}

static size_t last_given_port(const struct node_request *request)
{
    size_t last = NODE_PORTS;

    while (last > 0 && !request->ports[last - 1].given)
        last--;
    return last;
}

static uint8_t rule_of(const struct port_request *port, enum port_rule rule, unsigned common)
{
    return (uint8_t)(port->has_rule[rule] ? port->rules[rule] : common);
}

static void finish_ports(struct node_request *request, const dmxseal_universes *readable)
{
    dmxseal_patch *patch = &request->settings.patch;
    struct port_request *ports = request->ports;
    size_t count = last_given_port(request);
    const bool follows_key = count == 0;

    for (size_t i = 0; i < NODE_PORTS; i++) {
        dmxseal_port_patch *port = &patch->ports[i];

        if (!ports[i].given && readable->count > 0)
            ports[i].universe =
                i == 0 ? readable->ranges[0] : next_readable(ports[i - 1].universe, readable);
        if (follows_key && ports[i].universe.protocol)
            count = i + 1;
        port->protocol = (uint8_t)ports[i].universe.protocol;
        port->universe = ports[i].universe.first;
        port->merge = rule_of(&ports[i], PORT_MERGE, request->merge);
        port->loss = rule_of(&ports[i], PORT_LOSS, request->loss);
        port->rdm_off = !rule_of(&ports[i], PORT_RDM, request->rdm);
    }
    if (count < NODE_PORTS_V1)
        count = NODE_PORTS_V1;
    patch->port_count = (uint8_t)(request->port_count ? request->port_count : count);
}

/* The first option that would make every node of a sheet the same node, or NULL. */
static const char *option_for_one_node(const struct node_request *request)
{
    if (request->settings.patch.long_name[0])
        return "--name";
    if (request->has_inside)
        return "--inside-address";
    if (request->settings.address_mode == NODE_STATIC)
        return "a static --outside-address";
    return last_given_port(request) > 0 ? "a port's universe" : NULL;
}

bool node_request_check(const struct node_request *request, struct problem *problem)
{
    const struct batch *batch = &request->batch;

    if (batch->sheet && option_for_one_node(request))
        return problem_set(problem, "%s is for one node, and not for --csv",
                           option_for_one_node(request));
    if (!batch->sheet && batch->encoding)
        return problem_set(problem, "--encoding is for --csv");
    if (request->firmware.maker_path && !request->firmware.path)
        return problem_set(problem, "--maker is for --firmware");
    if (request->settings.router && request->settings.address_mode != NODE_STATIC)
        return problem_set(problem, "--router needs a static --outside-address");
    if (request->port_count && last_given_port(request) > request->port_count)
        return problem_set(problem, "--port%zu is beyond --ports %u", last_given_port(request),
                           request->port_count);
    return true;
}

void node_request_finish(struct node_request *request, const dmxseal_credential *credential)
{
    dmxseal_settings *settings = &request->settings;

    if (!settings->patch.long_name[0])
        memcpy(settings->patch.long_name, credential->name, sizeof settings->patch.long_name);
    for (size_t i = 0; i < credential->subnet_count && !request->has_inside && !settings->inside_ip;
         i++) {
        const dmxseal_subnet *subnet = &credential->subnets[i];

        if (subnet->bits == SINGLE_ADDRESS_BITS && dmxseal_ip_is_v4(subnet->ip))
            settings->inside_ip = load_be32(subnet->ip + DMXSEAL_IPV4_AT);
    }
    finish_ports(request, &credential->read);
}
