#include "fixture.h"

#include <dmxseal/member.h>
#include <dmxseal/receiver.h>

enum { DATAGRAM_MAX = 1472, SOURCES = 2 };

static dmxseal_key key;
static dmxseal_member *member;
static dmxseal_receiver *receiver;
static uint64_t member_memory[4096 / 8];
static uint64_t receiver_memory[DMXSEAL_RECEIVER_SIZE(SOURCES) / 8];
static uint8_t incoming[DATAGRAM_MAX], outgoing[DATAGRAM_MAX];

static uint8_t *reserve(void *context, const dmxseal_address *to, size_t size)
{
    (void)context, (void)to;
    return size <= sizeof outgoing ? outgoing : NULL;
}

static void transmit(void *context, const dmxseal_address *to, const uint8_t *datagram, size_t size)
{
    static const dmxseal_address discovery = DMXSEAL_DISCOVERY_GROUP;

    (void)context;
    platform_udp_send(to ? to : &discovery, datagram, size);
}

/* Only genuine, fresh packets get here. */
static void on_packet(void *context, int link, const dmxseal_packet *packet)
{
    (void)context, (void)link;
    if (dmxseal_receiver_take(receiver, platform_milliseconds(), packet))
        platform_show_levels(dmxseal_receiver_levels(receiver));
}

bool fixture_start(const char *key_text, size_t key_size, const uint8_t seed[32], uint16_t universe)
{
    const dmxseal_receiver_config listening = {
        .size = sizeof listening,
        .protocol = DMXSEAL_SACN,
        .universe = universe,
        .max_sources = SOURCES,
    };
    const dmxseal_member_config linking = {
        .size = sizeof linking,
        .keys = &key,
        .seed = seed,
        .max_datagram = DATAGRAM_MAX,
        .reserve = reserve,
        .transmit = transmit,
        .on_packet = on_packet,
    };
    dmxseal_profile profile = {.name = "example fixture"};

    /* A fixture can be stolen, so it must never hold the show key. */
    if (dmxseal_key_parse(&key, key_text, key_size) != DMXSEAL_KEY_OK || dmxseal_key_is_show(&key))
        return false;
    receiver = dmxseal_receiver_start(receiver_memory, sizeof receiver_memory, &listening);
    member = dmxseal_member_start(member_memory, sizeof member_memory, &linking,
                                  platform_milliseconds());
    if (!receiver || !member)
        return false;

    /* Without this, gateways would send every universe that the key may read. */
    dmxseal_receiver_wants(receiver, &profile.wants);
    return dmxseal_member_set_profile(member, &profile);
}

void fixture_poll(void)
{
    dmxseal_address from;
    const size_t size = platform_udp_receive(&from, incoming, sizeof incoming);

    if (size > 0)
        dmxseal_member_receive(member, platform_milliseconds(), &from, incoming, size);
    dmxseal_member_tick(member, platform_milliseconds());
    if (dmxseal_receiver_tick(receiver, platform_milliseconds()))
        platform_show_levels(dmxseal_receiver_levels(receiver));
}
