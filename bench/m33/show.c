#include "bench/m33/show.h"

#include "base/bytes.h"

enum { MEMORY = 8192, DATAGRAM = 1472, QUEUE = 32, STEP_MS = 10, LINK_UP_MS = 2000 };

struct station {
    dmxseal_key key;
    dmxseal_member_config config;
    dmxseal_member *member;
    dmxseal_address address;
    struct cost worst;
    uint64_t memory[MEMORY / sizeof(uint64_t)];
};

struct datagram {
    struct station *from, *to;
    size_t size;
    _Alignas(uint32_t) uint8_t bytes[DATAGRAM];
};

struct sending {
    struct station *from;
    int link;
    const dmxseal_packet *packet;
};

static struct station stations[ROLES];
static struct datagram queue[QUEUE];
static size_t queued, delivered;
static uint64_t now;
static dmxseal_verdict verdict;

static uint8_t *reserve(void *context, const dmxseal_address *to, size_t size)
{
    static uint8_t outgoing[DATAGRAM];

    (void)context, (void)to;
    return size <= sizeof outgoing ? outgoing : NULL;
}

/* Only the node's seeking is heard, so the desks do not link to each other. */
static void transmit(void *context, const dmxseal_address *to, const uint8_t *bytes, size_t size)
{
    for (size_t role = 0; role < ROLES; role++) {
        if (to ? to->ip[15] != stations[role].address.ip[15]
               : context != &stations[NODE] || role == NODE)
            continue;
        struct datagram *const datagram = &queue[queued++ % QUEUE];

        require(queued - delivered <= QUEUE, "the queue has room");
        datagram->from = context;
        datagram->to = &stations[role];
        datagram->size = size;
        memcpy(datagram->bytes, bytes, size);
    }
}

static struct cost measure_member(struct station *station, void (*run)(void *), void *context)
{
    const struct cost cost = measure(run, context);

    if (cost.instructions > station->worst.instructions)
        station->worst.instructions = cost.instructions;
    if (cost.stack_bytes > station->worst.stack_bytes)
        station->worst.stack_bytes = cost.stack_bytes;
    return cost;
}

static void start(void *context)
{
    struct station *const station = context;

    station->member = dmxseal_member_start(station->memory, MEMORY, &station->config, now);
}

static void tick(void *context) { dmxseal_member_tick(((struct station *)context)->member, now); }

static void receive(void *context)
{
    struct datagram *const d = context;

    verdict = dmxseal_member_receive(d->to->member, now, &d->from->address, d->bytes, d->size);
}

static void send(void *context)
{
    const struct sending *const s = context;

    verdict = dmxseal_member_send(s->from->member, now, s->link, s->packet, 1);
}

static struct cost deliver_one(void)
{
    struct datagram *const datagram = &queue[delivered % QUEUE];
    const struct cost cost = measure_member(datagram->to, receive, datagram);

    delivered++;
    return cost;
}

void show_run(uint32_t ms)
{
    for (const uint64_t end = now + ms; now < end;) {
        now += STEP_MS;
        for (size_t role = 0; role < ROLES; role++)
            if (now >= dmxseal_member_deadline(stations[role].member))
                measure_member(&stations[role], tick, &stations[role]);
        while (delivered < queued)
            deliver_one();
    }
}

static bool link_is_up(enum role role, int link, dmxseal_link_info *info)
{
    info->size = sizeof *info;
    return dmxseal_member_link(stations[role].member, now, link, info);
}

static void make_keys(void)
{
    dmxseal_credential credential = {.name = "node",
                                     .read = {1, {{DMXSEAL_SACN, SHOW_UNIVERSE, SHOW_UNIVERSE}}}};
    uint8_t random[32];

    seeded_bytes(random, sizeof random);
    seeded_bytes(credential.salt, sizeof credential.salt);
    dmxseal_key_create(&stations[MAIN_DESK].key, random);
    stations[BACKUP_DESK].key = stations[MAIN_DESK].key;
    require(dmxseal_key_issue(&stations[NODE].key, &stations[MAIN_DESK].key, &credential),
            "a device key is issued");
}

void show_start(void (*on_packet)(void *context, int link, const dmxseal_packet *packet))
{
    dmxseal_link_info info;
    static uint8_t seed[32];

    make_keys();
    for (size_t role = 0; role < ROLES; role++) {
        struct station *const station = &stations[role];

        seeded_bytes(seed, sizeof seed);
        station->address = (dmxseal_address)DMXSEAL_IPV4(192, 0, 2, 0, DMXSEAL_PORT);
        station->address.ip[15] = (uint8_t)(role + 1);
        station->config = (dmxseal_member_config){.size = sizeof station->config,
                                                  .keys = &station->key,
                                                  .seed = seed,
                                                  .max_links = 2,
                                                  .rekey_ms = SHOW_REKEY_MS,
                                                  .context = station,
                                                  .reserve = reserve,
                                                  .transmit = transmit,
                                                  .on_packet = on_packet};
        measure_member(station, start, station);
        require(station->member != NULL, "a member starts");
    }
    show_run(LINK_UP_MS);
    require(link_is_up(NODE, 0, &info) && link_is_up(NODE, 1, &info), "the node has two links");
}

struct cost show_send(enum role desk, const dmxseal_packet *packet)
{
    dmxseal_link_info info;
    struct sending sending = {&stations[desk], link_is_up(desk, 0, &info) ? 0 : 1, packet};

    measure_member(sending.from, send, &sending);
    require(verdict == DMXSEAL_OK && queued == delivered + 1, "a packet leaves in one datagram");

    const struct cost cost = deliver_one();

    require(verdict == DMXSEAL_OK, "the node accepts the datagram");
    return cost;
}

uint64_t show_now(void) { return now; }

bool show_has_rekeyed(void)
{
    dmxseal_link_info info;

    return link_is_up(NODE, 0, &info) && info.rekeys > 0;
}

uint32_t show_node_ram(void)
{
    return (uint32_t)(dmxseal_member_size(&stations[NODE].config) + sizeof(dmxseal_key));
}

struct cost show_worst(enum role role) { return stations[role].worst; }
