/* The lighting-aware switch: it decides which links get a packet from the inside, and whether a
 * packet from a link goes out on the inside. docs/switching.md has the rules.
 *
 * It lives in the caller's memory and knows nothing of sockets or keys. Times are those given to
 * the member, and links have the member's numbers. */
#ifndef DXS_SWITCH_SWITCH_H
#define DXS_SWITCH_SWITCH_H

#include "dmxseal/lighting.h"
#include "dmxseal/member.h"
#include "relay/relay.h"
#include "switch/refusal.h"
#include "switch/traffic.h"

enum {
    DXS_ALLOWED_MAX = 32,
    DXS_LOCK_RECORD_MAX = 64,
    DXS_CLAIMS_MAX = 16384,
    DXS_CLAIMS_SIZE_MAX = 12 + DXS_CLAIMS_MAX * 42 /* What dxs_switch_export() can write. */
};

typedef enum {
    DXS_PASS = 0,
    /* Ordinary. */
    DXS_OWN_BUSINESS,   /* A probe, or ARP that the switch answered itself. */
    DXS_NOT_LIGHTING,   /* Other traffic, which is not allowed by name. */
    DXS_UNWANTED,       /* No link wants it or may have it, or we did not ask for it. */
    DXS_LISTENING,      /* The port has just come up, and listens for other gateways. */
    DXS_STANDBY,        /* Another gateway on this inside does the work. */
    DXS_LOOPED,         /* We have just put it out ourselves, or its sender shares our inside. */
    DXS_OVERTAKEN,      /* Another gateway has carried it, or a later frame of its sender. */
    DXS_LOCKED,         /* It would change a node's set-up during the show. */
    DXS_STRAY_FRAGMENT, /* An IP fragment whose first part did not cross. */
    DXS_UNFIT,          /* It cannot be put into the form that this kind of port needs. */
    DXS_BEYOND_KEY,     /* From our inside, but our own device key does not allow it. */
    DXS_NOT_TRUSTED, /* From a device: one claim too many or too soon, or a VLAN with no lighting.
                      */
    DXS_STRAY_SYNC,  /* From a device: it sends no levels, or another uses that sync address. */
    /* Violations: a device sent what an honest one would have held back. */
    DXS_DEVICE_MALFORMED, /* It could be read in more than one way. */
    DXS_DEVICE_KIND,      /* A command, or what needs a right that it lacks. */
    DXS_DEVICE_UNIVERSE,  /* A universe, or a universe's group, outside its rights. */
    DXS_DEVICE_ADDRESS,   /* An IP address, outer or inner, outside its rights. */
    DXS_DEVICE_CLAIM,     /* A MAC address, IP address or CID that another is using. */
    DXS_DEVICE_RATE,      /* More replies, ARP or sync than gear has reason to send. */
    DXS_SWITCH_VERDICT_COUNT
} dxs_switch_verdict;

typedef struct {
    uint16_t max_links;
    uint32_t max_universes; /* Rows of statistics, up to 131,072. Traffic never depends on them. */
    bool ethernet;          /* The inside carries frames. Otherwise it is UDP sockets. */
    bool counts_later;      /* The caller calls dxs_switch_count_traffic(). */
    uint8_t instance[DMXSEAL_ID_SIZE];
    uint8_t salt[8]; /* Random and secret, so that no sender can aim at a hash table. */

    void *context;
    /* Puts a frame of the switch's own out on the inside, at most 256 a tick. It may be called
     * from any function that takes `now`, and may not call the switch. Not used for UDP. */
    void (*emit)(void *context, const uint8_t *frame, size_t size);
    /* Gives the lock record in a probe from the other gateway of a hot pair. Nothing has
     * authenticated it. It may not call the switch, and may be NULL. */
    void (*on_sibling_lock)(void *context, const uint8_t *record, size_t size);

    /* For the relay between devices, which is off if these are NULL. None may call the switch.
     * The first sends a packet that is on no route, such as one from another link. The second is
     * called only from dxs_switch_tick(), as is the third, which a caller that never queues leaves
     * out. */
    void (*relay)(void *context, int link, const dmxseal_packet *packet);
    void (*send_record)(void *context, int link, uint8_t type, const uint8_t *body, size_t size);
    void (*discard_waiting)(void *context, int link); /* The packets queued for that link. */
} dxs_switch_config;

typedef struct {
    uint8_t protocol;     /* IP_TCP or IP_UDP; or IP_ICMP for ping over IPv4 and IPv6. */
    uint16_t first, last; /* Either port of a packet may match. */
} dxs_allowed;

/* The rights that a credential of format 2 adds. Zeros are those of format 1. */
typedef struct {
    bool priority_limited, timecode;
    uint8_t max_priority, allowed_count;
    dxs_allowed allowed[DMXSEAL_ALLOWED_MAX];
} dxs_extra_rights;

dxs_extra_rights dxs_extra_rights_of(const dmxseal_rights *rights);

/* What may change while the switch runs. It is copied. */
typedef struct {
    const dmxseal_credential *credential; /* Ours, or NULL for a full member. */
    uint8_t device_id[DMXSEAL_ID_SIZE];   /* With a credential: its id, and its further rights. */
    dxs_extra_rights extra;
    uint8_t show_ids[DMXSEAL_KEYS_MAX][DMXSEAL_ID_SIZE];
    size_t show_count;
    dmxseal_universes wants;
    dxs_allowed allowed[DXS_ALLOWED_MAX];
    size_t allowed_count;
    bool locked;
    uint8_t lock_record[DXS_LOCK_RECORD_MAX]; /* Our probes carry it to a sibling, unread. */
    uint8_t lock_record_size;
} dxs_switch_settings;

/* The links that get a packet. Valid until the next call that takes a non-const switch. */
typedef struct {
    const uint16_t *links;
    size_t count;
} dxs_route;

/* What a packet may suffer while it waits for a slow link. */
typedef enum {
    DXS_QUEUE_LEVELS,      /* Newer levels of the same stream may replace it. */
    DXS_QUEUE_TERMINATION, /* No levels of its stream may be kept until after it. */
    DXS_QUEUE_SYNC,        /* It belongs behind the levels that came before it. */
    DXS_QUEUE_ONE_SHOT,    /* Other lighting, and what finds addresses and groups. */
    DXS_QUEUE_OTHER
} dxs_queueing;

/* One source's universe, as sent to one address. It has no padding, so memcmp() compares two. */
typedef struct {
    uint8_t source[16], destination[16], cid[DMXSEAL_CID_SIZE];
    uint16_t vlan, universe;
    uint8_t protocol, start_code, physical, preview;
} dxs_stream;

/* Sets `stream` for LEVELS and TERMINATION. */
dxs_queueing dxs_queueing_of(const dmxseal_packet *packet, dxs_stream *stream);

/* Levels that went one way: only those for the stage, so no previews and no other start codes. */
typedef struct {
    uint32_t packets;  /* It wraps round. */
    uint64_t last_ms;  /* Meaningful once until_ms is not 0. */
    uint64_t until_ms; /* When a receiver would take their source for lost. */
} dxs_flow;

typedef struct {
    bool forwarding;
    bool standby;
    bool one_way; /* We hear an active sibling that does not hear us. */
    bool loop;    /* A cable joins our inside to that of a gateway that we have a link to. */
    bool unsaved; /* Claims have changed since dxs_switch_export(). */
    uint8_t sibling[DMXSEAL_ID_SIZE]; /* With any of those three: the other gateway's instance. */
    /* What the switch has passed must be put out by then. After it a sibling may be at work. */
    uint64_t lease_until_ms;
    uint64_t since_ms; /* When we began to forward. */
    dxs_flow taken_in, put_out;
    dxs_flow for_others;       /* Unicast for gear elsewhere, which `put_out` leaves out. */
    uint64_t vouched_until_ms; /* Until then, `sibling` counts as saying that all is well. */
} dxs_switch_state;

typedef struct {
    uint64_t drops[DXS_SWITCH_VERDICT_COUNT]; /* Of packets from this link, since it came up. */
    uint64_t violations;   /* It also counts asking for universes beyond its rights. */
    uint64_t violation_ms; /* When the last one was, or 0 if what it may send has changed since. */
    dxs_switch_verdict last_violation;
    uint64_t blanked;         /* ArtPollReplies that had ports blanked. */
    uint64_t renamed;         /* Packets in which another's MAC address or CID was replaced. */
    uint64_t relayed;         /* Packets from other devices that were relayed to it. */
    dxs_gear_refusal refusal; /* The latest packet that its key does not allow. */
    dxs_flow sent;            /* Routed to this link. */
    dxs_flow arrived;         /* From this link, whether or not they passed. */
} dxs_link_counts;

/* Bytes of memory needed, or 0 if the config is not valid. */
size_t dxs_switch_size(const dxs_switch_config *config);

/* `memory` is zeroed, as from calloc(), so that pages never needed are never touched. The port
 * starts down. Returns NULL if the config is not valid or the memory is too small. */
dxs_switch *dxs_switch_start(void *memory, size_t size, const dxs_switch_config *config,
                             const dxs_switch_settings *settings, uint64_t now);

void dxs_switch_configure(dxs_switch *sw, uint64_t now, const dxs_switch_settings *settings);

/* The inside port, of either kind, has come up or gone down. Repeats are ignored. */
void dxs_switch_port(dxs_switch *sw, uint64_t now, bool up);

/* Call it for the events UP, DOWN, QUIET, LOST, BACK, REKEYED and PROFILE, with what
 * dmxseal_member_link() gives. `credential` is the peer's, or NULL for a full member. */
void dxs_switch_link(dxs_switch *sw, uint64_t now, int link, dmxseal_event_kind event,
                     const dmxseal_link_info *info, const dmxseal_credential *credential);

/* Call it after each dxs_switch_link() that gave a credential. */
void dxs_switch_link_extra(dxs_switch *sw, int link, const dxs_extra_rights *extra);

/* Frees every address that a revoked device holds. Call it for each revocation, and after
 * dxs_switch_import() for the stored ones. */
void dxs_switch_revoke(dxs_switch *sw, const uint8_t device_id[DMXSEAL_ID_SIZE]);

/* A packet from the inside: a frame (its other fields are ignored), or a payload and addresses.
 * Send it, unchanged, on each link of `route`, which is empty unless the verdict is DXS_PASS. */
dxs_switch_verdict dxs_switch_from_inside(dxs_switch *sw, uint64_t now,
                                          const dmxseal_packet *packet, dxs_route *route);

/* After a pause, asks for the memory that levels to or from that link will need. */
void dxs_switch_prefetch(const dxs_switch *sw, int link);

/* Says that a packet from the inside will soon be given, which is then judged sooner. */
void dxs_switch_expect(const dxs_switch *sw, const dmxseal_packet *packet);

/* A packet from a link. On DXS_PASS put `out` on the inside: its frame on Ethernet, its payload on
 * UDP. It points into `packet`, or into the switch until the next call of this function. */
dxs_switch_verdict dxs_switch_from_link(dxs_switch *sw, uint64_t now, int link,
                                        const dmxseal_packet *packet, dmxseal_packet *out);

/* With `counts_later`, packets can be sent before they go into their universes' figures, which no
 * verdict depends on. This puts them there. The bytes of each must stay in place until then. */
void dxs_switch_count_traffic(dxs_switch *sw);

/* Takes what the member's on_record() gives, and skips the types that are not the relay's. */
dmxseal_verdict dxs_switch_record(dxs_switch *sw, uint64_t now, int link,
                                  const dmxseal_record *record);

/* Why the relay does not reach a device: it cannot choose a desk, or may hear too many senders. */
typedef enum { DXS_REACH_FINE, DXS_REACH_TOO_OLD, DXS_REACH_CROWDED } dxs_reach;

/* Walks the devices whose levels the device on `link` may hear, if it has such a fault. `cursor`
 * starts at 0, and FINE ends the walk. Sets `sending` if that origin has lately sent levels. */
dxs_reach dxs_switch_reach(const dxs_switch *sw, uint64_t now, int link, size_t *cursor,
                           int *origin, bool *sending);

/* Does what is due. Any call that takes `now` may bring the deadline forward. */
void dxs_switch_tick(dxs_switch *sw, uint64_t now);
uint64_t dxs_switch_deadline(const dxs_switch *sw);

/* Tells the member's peers whether we stand by, through `profile`, and keeps a hot pair's watch on
 * its links. Call it on every turn of the loop, before dmxseal_member_tick(). */
void dxs_switch_update_member(dxs_switch *sw, uint64_t now, dmxseal_member *member,
                              dmxseal_profile *profile);

/* Gives our verdict, which probes pass on to a standby. It lapses unless renewed twice a second. */
void dxs_switch_vouch(dxs_switch *sw, uint64_t now, bool well);

/* Cheap enough to read on every turn of the loop. */
const dxs_switch_state *dxs_switch_state_of(const dxs_switch *sw);

/* The claims that must outlast a restart. Export clears `unsaved` and returns the bytes written.
 * Import them just after the start. It returns false, and takes nothing, if they are damaged or of
 * a later version. */
size_t dxs_switch_export(dxs_switch *sw, uint64_t now, uint8_t out[DXS_CLAIMS_SIZE_MAX]);
bool dxs_switch_import(dxs_switch *sw, uint64_t now, const uint8_t *bytes, size_t size);

uint64_t dxs_switch_drops(const dxs_switch *sw, dxs_switch_verdict verdict);
const dxs_link_counts *dxs_switch_link_counts(const dxs_switch *sw, int link);

/* The latest packet from our inside that our own device key does not allow. */
const dxs_gear_refusal *dxs_switch_gear_refusal(const dxs_switch *sw);

/* A name fit for a JSON key, and unlike any from dmxseal_verdict_name(). */
const char *dxs_switch_verdict_name(dxs_switch_verdict verdict);

/* For a UDP inside; cheap enough to call on every turn of the loop. Returns true when the sACN
 * groups that it should be in may have changed, and every 10 s. `groups` then has a bit for each
 * universe, and `guessed` says that a link wants too many for all to be listed. */
bool dxs_switch_wanted_groups(dxs_switch *sw, uint64_t now, const uint8_t **groups, bool *guessed);

/* The next sACN universe after that one which a source on the inside announces and a link wants,
 * but which we have not joined and have not had for a minute. Returns 0 if there is none. */
uint16_t dxs_switch_next_unheard(const dxs_switch *sw, uint64_t now, uint16_t after);

#endif
