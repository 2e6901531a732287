/* A whole rig on a pretend clock: a console, Ethernet switches, gateways made of the real member
 * and the real switch, outside networks, and a node on each stage. */
#ifndef TESTS_SIMULATOR_RIG_RIG_H
#define TESTS_SIMULATOR_RIG_RIG_H

#include "rig/judge.h"
#include "tests/support/unit.h"

enum { DESK = 0, INSIDES_MAX = 3, GATEWAYS_MAX = 2 * INSIDES_MAX, LINKS = 24 };
enum {
    MESSAGE_MAX = 1514,
    QUEUE_MAX = 1024,
    STATIONS_MAX = 32,
    CUE_MS = 23,
    NODE_SPEAKS_MS = 1000
};

struct message {
    uint64_t sent, due;
    int from;
    size_t size;
    uint8_t bytes[MESSAGE_MAX];
};

/* In order of arrival. When it is full, it drops what is new. */
struct queue {
    size_t count;
    struct message *messages[QUEUE_MAX];
};

/* What is wrong with one gateway now. */
struct faults {
    bool off, stalled;
    bool inside_pulled, outside_pulled; /* The gateway sees the carrier go. */
    bool deaf, mute;                    /* On the inside, unknown to it. */
    bool cut_to[GATEWAYS_MAX];          /* On the outside, one way. */
    uint32_t slow_in_ms, slow_out_ms;
};

/* What a gateway makes of the others. Like the rig list, `known` outlasts its restarts. */
struct judge {
    bool known[GATEWAYS_MAX];
    uint64_t started_ms, due_ms;
    dxs_watch watches[LINKS];
    dxs_judged members[GATEWAYS_MAX];
    dxs_rig_severity verdict;
};

struct gateway {
    struct rig *rig;
    int number, inside, network;
    dmxseal_key key;
    dmxseal_universes may_read; /* If it is a device's. */
    struct faults faults;
    uint64_t clock_offset;

    dmxseal_member *member;
    dxs_switch *sw;
    dmxseal_profile profile;
    bool told_outside_pulled;
    struct queue from_inside, from_outside;
    uint8_t outgoing[MESSAGE_MAX];
    struct judge judge;
};

/* A learning Ethernet switch, with the gateways and one host: the console, or a node. */
struct inside {
    size_t station_count;
    struct {
        uint8_t mac[6];
        int port; /* A gateway's number, or HOST_PORT. */
    } stations[STATIONS_MAX];

    uint32_t last_cue; /* Of a node. */
    uint64_t lit_ms;
};

enum { HOST_PORT = GATEWAYS_MAX };

struct rig {
    uint64_t seed, random, now;
    bool verbose, unicast;
    uint32_t reorder_ms;
    int inside_count, gateway_count;
    struct inside insides[INSIDES_MAX];
    struct gateway gateways[GATEWAYS_MAX];
    uint32_t cue;
    uint64_t cues_shown;
    const char *failure; /* The first promise that was broken, or NULL. */
};

/* network.c */
uint32_t rig_random(struct rig *rig, uint32_t below);
/* Prints a line of the history if the rig is verbose. */
void rig_note(const struct rig *rig, const char *format, ...) __attribute__((format(printf, 2, 3)));
void rig_fail(struct rig *rig, const char *promise, int inside);
/* The next message that is due, for the caller to free, or NULL. */
struct message *queue_take(struct queue *queue, uint64_t now);
void queue_clear(struct queue *queue);
void inside_send(struct rig *rig, int number, int port, const uint8_t *frame, size_t size);
void inside_forget_port(struct rig *rig, const struct gateway *gateway);
bool outside_carries(const struct gateway *from, const struct gateway *to);
/* `to` is a gateway's number, or -1 for discovery. */
void outside_send(struct gateway *from, int to, const uint8_t *datagram, size_t size);
/* Lets a millisecond pass. */
void rig_step(struct rig *rig);

/* gateway.c */
void gateway_start(struct gateway *gateway);
void gateway_stop(struct gateway *gateway);
void gateway_step(struct gateway *gateway);

static inline uint64_t time_of(const struct gateway *gateway)
{
    return gateway->rig->now + gateway->clock_offset;
}

/* verdict.c */
void judge_start(struct gateway *gateway);
dmxseal_verdict judge_on_record(void *context, int link, const dmxseal_record *record);
/* Exchanges health and judges the rig, when that is due. */
void judge_step(struct gateway *gateway);
/* Judges afresh, as for a status. */
dxs_rig_severity judge_now(struct gateway *gateway);

/* history.c. From this seed on, one gateway of a pair comes back while the other stalls. */
enum { RETURN_IN_STALL_SEEDS = 1000000 };

struct totals {
    uint64_t histories, faults, simulated_ms, cues, longest_dark_ms;
    uint64_t long_darknesses, longest_green_in_dark_ms;
};

/* Returns the promise that the history of this seed broke, or NULL. */
const char *history_run(uint64_t seed, bool verbose, struct totals *totals);

#endif
