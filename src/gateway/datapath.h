/* The path of a frame: inside, switch, member, outside, and back. Nothing here waits, and only
 * a link that cannot keep up allocates. The `context` of each callback is the data path. */
#ifndef GATEWAY_DATAPATH_H
#define GATEWAY_DATAPATH_H

#include "gateway/core.h"
#include "gateway/overload/pacing.h"
#include "gateway/ports.h"
#include "gateway/rig/health.h"

struct datapath {
    struct core *core;
    struct ports *ports;
    struct health *health; /* Set it before the first datagram. */
    struct pacing pacing;
    int origin;    /* Of the packet that the switch is judging, in case it relays that. */
    int last_link; /* That a packet went to or came from. */
    uint64_t worked_ms;
    /* While a batch is sorted: for each link, a bit for each packet; and the links with any. */
    uint64_t *bound_for;
    uint16_t *busy_links;
    uint64_t inside_read, outside_read; /* Packets, by the end of the last turn. */
    uint32_t levels_read;
};

/* What the ports gave in one turn of the loop. */
struct turn {
    bool full;        /* One gave all that a turn takes, so it probably has more waiting. */
    bool only_levels; /* The inside gave levels that were taken in, and nothing else. */
};

/* Call it once the core has started, and before the first frame. */
void datapath_start(struct datapath *path, struct core *core, struct ports *ports);
void datapath_close(struct datapath *path);

struct turn datapath_end_turn(struct datapath *path);

/* Tells an inside that must join groups which ones the links want. Call it on every turn. */
void datapath_follow_groups(const struct datapath *path);

/* From the inside to the links. */
void datapath_from_inside(void *context, uint64_t now, dmxseal_packet *packets, size_t count);
uint8_t *datapath_reserve(void *context, const dmxseal_address *to, size_t size);
void datapath_transmit(void *context, const dmxseal_address *to, const uint8_t *datagram,
                       size_t size);

/* From the links to the inside. */
void datapath_from_outside(void *context, uint64_t now, const dmxseal_address *from,
                           uint8_t *datagram, size_t size);
void datapath_from_link(void *context, int link, const dmxseal_packet *packet);
void datapath_on_receipt(void *context, int link, const dmxseal_receipt *receipt);
void datapath_from_switch(void *context, const uint8_t *frame, size_t size);

/* From one link to another: the switch's relay. */
void datapath_relay(void *context, int link, const dmxseal_packet *packet);
void datapath_send_record(void *context, int link, uint8_t type, const uint8_t *body, size_t size);
void datapath_discard_waiting(void *context, int link);

/* Sends whatever is queued on either side, and then counts it. */
void datapath_flush(void *context);

#endif
