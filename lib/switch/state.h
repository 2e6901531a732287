/* The switch's memory, and what its parts offer each other. */
#ifndef DXS_SWITCH_STATE_H
#define DXS_SWITCH_STATE_H

#include "base/prefetch.h"
#include "switch/acl.h"
#include "switch/hash.h"
#include "switch/relay.h"
#include "switch/traffic_state.h"

enum {
    DXS_CLAIM_MS = 60000,     /* A station counts as present for this long after it spoke. */
    DXS_REMEMBER_MS = 300000, /* The usual ageing time of an Ethernet switch. */
    DXS_SIBLINGS_MAX = 8,
    DXS_PROBE_MS = 100,
    DXS_ROUND_TRIP_MAX_MS = 500, /* That a hot pair allows for. */
    DXS_SIBLING_GONE_MS = 350,   /* After its last probe. */
    DXS_LOOP_CACHE_SIZE = 8192,
    DXS_FRAGMENTS_MAX = 1024,
    DXS_CIDS_A_UNIVERSE = 4,
    DXS_ASKERS_MAX = 32,
    DXS_BURST_MAX = 64, /* Groups joined, or stations announced, in one tick. */
    DXS_BURST_MS = 2,
    DXS_UNCOUNTED_MAX = 64,
    DXS_SUBSCRIBER_ROWS = DXS_UNIVERSE_KEYS / 256 + 256
};

typedef enum {
    DXS_RATE_REPLIES,
    DXS_RATE_ARP,
    DXS_RATE_SYNC,
    DXS_RATE_POLLS,
    DXS_RATE_OTHER,
    DXS_RATE_KINDS
} dxs_rate_kind;

typedef struct {
    uint32_t packets;
    uint64_t filled_ms;
} dxs_allowance;

typedef struct dxs_peer {
    bool up, full;
    bool quiet, standby;
    bool introduced;     /* It has said what it wants. */
    bool sibling;        /* Its gateway is on our own inside, so nothing crosses. */
    uint64_t levels_ms;  /* When a full member last brought levels; 0 if it counts as no source. */
    bool sent_frame;     /* It has an Ethernet inside. */
    bool sent_datagram;  /* It has none. */
    uint32_t claims;     /* At least as many as it holds. */
    uint64_t recount_ms; /* When `claims` may next be counted afresh; 0 before the first count. */
    uint64_t asked_ms;   /* When ARP last asked for its address. */
    uint8_t instance[DMXSEAL_ID_SIZE], device_id[DMXSEAL_ID_SIZE];
    uint8_t stands_in_for[DMXSEAL_ID_SIZE];
    uint16_t active_link; /* The link to that instance, if there is one. */
    dmxseal_universes wants;
    dmxseal_credential rights;
    dxs_extra_rights extra;
    dxs_link_counts counts;
    dxs_allowance allowances[DXS_RATE_KINDS];
    bool relinked; /* A later link of the same device has taken over its allowances. */
    dxs_relay_peer relay;
    dxs_recent askers[DXS_ASKERS_MAX];
} dxs_peer;

typedef enum {
    DXS_ADDRESS_MAC = 1,
    DXS_ADDRESS_IP,
    DXS_ADDRESS_CID,
    /* The rest are no claims. */
    DXS_ADDRESS_SERVED,  /* A MAC address that the active gateway of our pair speaks for. */
    DXS_ADDRESS_RESERVED /* This and the next three: what another desk has on its inside. */
} dxs_address_kind;

typedef enum {
    DXS_HELD_INSIDE = 1,
    DXS_HELD_BY_MEMBER, /* Behind another full member. */
    DXS_HELD_BY_DEVICE,
    DXS_OVERHEARD /* Seen inside, but another gateway may have put it there for a device. */
} dxs_holder;

/* One address that a station goes by, and who holds it. */
typedef struct {
    uint8_t address[16];
    uint8_t ip[16]; /* The address that it was last used with, or zeros. */
    uint8_t device_id[DMXSEAL_ID_SIZE];
    uint8_t mac[ETHERNET_MAC_SIZE]; /* Of an IP address. */
    uint8_t kind, holder; /* Kind 0 marks a row never used, and holder 0 a free address. */
    uint64_t seen_ms;
    uint32_t epoch; /* `link` says where to send only while this is the switch's epoch. */
    int16_t link;
    bool frameless;       /* It came with no frame. */
    bool stored_live;     /* The stored claims say that it is present. */
    bool universes_known; /* Of a CID: the switch's cid_uses say where its holder sends. */

    /* These are of an IP address, and `sends_until_s` also of a sender that has none. */
    bool probed; /* The last question is unanswered, and of the kind that every host answers. */
    bool levels_renamed;     /* Its last sACN levels crossed under a substitute CID. */
    uint16_t levels_cid_row; /* The row of the CID that they came with, plus 1. */
    uint16_t vlan;
    uint32_t sends_until_s[2]; /* Until when it counts as a source of Art-Net, and of sACN. */
    uint64_t asked_ms;         /* When we last asked our inside for it; 0 for never. */
} dxs_station;

/* A CID's place in a universe. It belongs to whoever holds the row of its source. */
typedef struct {
    uint16_t cid_row; /* Plus 1, or 0 if the place is free. */
    uint16_t source_row;
} dxs_cid_use;

/* What the claims made of a device's packet. */
typedef struct {
    unsigned taken; /* The fields whose addresses belong to another. */
    dxs_station
        *source; /* The row of its source IP address, or else of its MAC address, or NULL. */
} dxs_grant;

/* Who uses one sync address. */
typedef struct {
    uint32_t trusted_until_s; /* The inside or a full member. */
    uint32_t device_until_s;
    uint16_t source_row;
    bool in_key; /* That device may also send the address as a universe. */
} dxs_sync_use;

/* What a gateway can do for its inside. Only links that lead elsewhere count, and
 * but for `sources` only those that answer pings. */
typedef struct {
    uint16_t sources;       /* Links to full members that have lately brought levels. */
    uint16_t insides;       /* That it reaches, through their active gateway or their standby. */
    uint16_t actives;       /* Links to members that are not standing by. */
    bool live;              /* It has a link at all. */
    uint16_t round_trip_ms; /* Of its slowest link. */
    uint64_t captured_ms;   /* Its newest levels were captured no earlier. 0 if it has had none. */
} dxs_usefulness;

/* Another gateway of our show that is heard on our inside. */
typedef struct {
    bool present, full;
    bool active; /* It forwards, or will once its siblings have stopped. */
    bool covers_us;
    bool equal; /* It has our rights, and it ranks by usefulness, which release 0.1.0 does not. */
    bool listening, hears_us, hears_nothing, one_way;
    dxs_usefulness use;
    bool collided; /* Both of us were forwarding when we met. */
    uint8_t instance[DMXSEAL_ID_SIZE];
    uint32_t breadth;
    uint64_t heard_ms;
    dmxseal_credential rights;
} dxs_sibling;

/* Our own part in choosing which gateway forwards. A time is 0 while it does not apply. */
typedef struct {
    bool active;   /* As in dxs_sibling. */
    bool takes_in; /* From the inside. Beside a deaf sibling we may, although we put nothing out. */
    bool can_stand_in; /* We stand by, and would be handed the work if need be. */
    bool paired;       /* We have had a sibling that could stand in for us, or we for it. */
    bool served;       /* Beside one, we have had a link elsewhere. So the two of us are no loop. */
    uint64_t ours_from_ms; /* A sibling may have carried what was captured before. */
    uint64_t overdue_ms;   /* To be called after this is to have stalled. UINT64_MAX for never. */
    dxs_usefulness use;
    uint64_t listen_until_ms;
    uint64_t watch_ms;     /* When we next wake, if only to put off `overdue_ms`. */
    uint64_t outranked_ms; /* Since when the wrong one of the pair has been active. */
    uint64_t starved_ms;   /* Since when a sibling has had levels that we lack. */
    uint64_t review_ms;    /* When one of those two will have lasted long enough. */
    uint64_t heard_ms,
        took_levels_ms;   /* When anything, and when levels, last came from the inside. */
    uint64_t arrived_ms;  /* When levels last came from a source. */
    uint64_t measured_ms; /* When use.round_trip_ms was. */
    uint64_t resumed_ms;  /* When we last went on after a stall. */
} dxs_failover;

/* Levels that have crossed, and are not yet in their universe's figures. */
typedef struct {
    uint64_t now;
    int link;
    dxs_packet_info info;
} dxs_uncounted;

/* What every packet reads comes before the large tables, so that it lies on few pages. */
struct dxs_switch {
    /* These follow the struct in the caller's memory. */
    dxs_peer *peers;
    dxs_traffic *traffic;
    dxs_source_row *sources;
    uint8_t *last_levels;
    uint64_t *subscribers;
    uint16_t *route;

    dxs_switch_config config;
    dxs_switch_settings settings;
    dmxseal_credential rights; /* What settings.credential points to. */
    dxs_switch_state state;
    uint64_t drops[DXS_SWITCH_VERDICT_COUNT];
    dxs_gear_refusal refusal;
    uint64_t salt, started_ms;
    uint8_t mac[ETHERNET_MAC_SIZE];
    uint8_t proxy_mac[ETHERNET_MAC_SIZE]; /* What stands for our device key at a desk. */
    uint32_t epoch;
    size_t peer_end;   /* Past the highest link that has been up. */
    bool had_listener; /* Until then, unicast levels need no search for one. */
    bool had_allowed;  /* Until then, no device may have other traffic. */
    bool had_device;   /* Until then, a full member has no addresses to guard. */

    bool port_up;
    dxs_failover failover;
    bool overlap; /* Another full member forwards here, so frames inside may be a device's. */
    uint64_t probe_ms, probed_ms, loop_probed_ms;
    size_t served_cursor, relearn_cursor, presence_cursor;
    uint64_t relearn_ms, looped_ms;
    uint64_t well_ms; /* When our verdict was last given, or 0 if it was not ok. */
    uint64_t ask_round;
    uint8_t addressees_asked[256 / 8]; /* In that round, by hash. */
    dxs_sibling siblings[DXS_SIBLINGS_MAX];
    uint8_t partner[DMXSEAL_ID_SIZE]; /* The last to fall silent that made a hot pair with us. */

    uint64_t decide_ms; /* When the events of devices are next acted on, or UINT64_MAX. */
    uint64_t advertise_ms, join_ms, joined_ms, rejoin_ms;
    uint32_t join_cursor; /* 0 between rounds. */
    bool join_again;
    const dxs_peer *unlisted; /* One that wants more universes than we join, or NULL. */
    uint64_t announced_until_ms;
    uint64_t taken_in_until_ms; /* When the loop cache's last entry for a frame taken in expires. */
    uint16_t sender_rows[DXS_ADDRESS_CID + 1]; /* Where the last sender's addresses were found. */
    uint16_t highest_sync; /* The highest address that has had a trusted user. */
    uint32_t traffic_count, spare_sources_used;
    dxs_relay relay;
    size_t uncounted_count;
    dxs_uncounted uncounted[DXS_UNCOUNTED_MAX];

    uint8_t announced[65536 / 8]; /* By sACN discovery on the inside. */
    uint8_t joins[65536 / 8], sync_addresses[65536 / 8];
    uint8_t joined[65536 / 8];    /* Since the last round that joined them all. */
    uint8_t claimants[65536 / 8]; /* By the start of the device id: who may hold an address. */
    uint8_t lighting_vlans[DXS_VLANS / 8], asked_vlans[DXS_VLANS / 8];

    dxs_census census;
    dxs_held_back held_back[DXS_HELD_BACK_MAX];
    uint32_t traffic_rows[DXS_UNIVERSE_KEYS]; /* The index of each key's row, plus 1. */

    uint8_t scratch[ETHERNET_FRAME_MAX + ETHERNET_TAG_SIZE + IP6_HEADER_SIZE];
    dxs_recent loop_cache[DXS_LOOP_CACHE_SIZE], fragments[DXS_FRAGMENTS_MAX];
    uint8_t rows_used[DXS_CLAIMS_MAX / 8]; /* Of `stations`, so that a walk can skip the rest. */
    dxs_station stations[DXS_CLAIMS_MAX];
    dxs_sync_use sync_uses[65536];
    dxs_sync_use artnet_broadcast, artnet_unicast[256]; /* The second is by the addressee's hash. */
    dxs_cid_use cid_uses[65536][DXS_CIDS_A_UNIVERSE];
};

static inline uint32_t dxs_universe_key(unsigned protocol, uint16_t universe)
{
    return protocol == DMXSEAL_SACN ? DXS_SACN_KEYS_AT + (uint32_t)universe : universe;
}

static inline size_t dxs_link_words(size_t links) { return (links + 63) / 64; }

static inline bool dxs_bit(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static inline void dxs_set_bit(uint8_t *bits, size_t index)
{
    bits[index / 8] |= (uint8_t)(1U << index % 8);
}

static inline bool dxs_peer_serves(const dxs_peer *peer)
{
    return peer->up && !peer->quiet && !peer->standby && !peer->sibling;
}

static inline bool dxs_peer_only_listens(const dxs_peer *peer)
{
    return !peer->full && peer->rights.subnet_count == 0;
}

static inline bool dxs_station_is_live(const dxs_station *station, uint64_t now)
{
    return station != NULL && station->holder != 0 && now - station->seen_ms < DXS_CLAIM_MS;
}

static inline bool dxs_station_is_held_by(const dxs_station *station, const uint8_t *device_id)
{
    return station != NULL && station->holder == DXS_HELD_BY_DEVICE &&
           memcmp(station->device_id, device_id, DMXSEAL_ID_SIZE) == 0;
}

static inline void dxs_note_violation(dxs_peer *peer, uint64_t now, dxs_switch_verdict verdict)
{
    peer->counts.violations++;
    peer->counts.violation_ms = now;
    peer->counts.last_violation = verdict;
}

static inline void dxs_emit(const dxs_switch *sw, const uint8_t *frame, size_t size)
{
    sw->config.emit(sw->config.context, frame, size);
}

/* switch.c. Counts a verdict, against `peer` too unless that is NULL, and returns it. */
dxs_switch_verdict dxs_switch_drop(dxs_switch *sw, uint64_t now, dxs_peer *peer,
                                   dxs_switch_verdict verdict);

/* loop_cache.c */
void dxs_loop_note_sent(dxs_switch *sw, uint64_t now, const dmxseal_packet *packet);
/* Whether we have just put this frame out. Sets `repeated` if we have just taken it in. */
bool dxs_loop_note_received(dxs_switch *sw, uint64_t now, const dmxseal_packet *packet,
                            bool *repeated);
bool dxs_loop_was_received(const dxs_switch *sw, uint64_t now, const dmxseal_packet *packet);
/* True at most once in 100 ms for each MAC address. */
bool dxs_loop_first_for(dxs_switch *sw, uint64_t now, const uint8_t mac[ETHERNET_MAC_SIZE]);

/* fragments.c */
void dxs_fragments_note(dxs_switch *sw, uint64_t now, const dxs_packet_info *first, bool crossed);
bool dxs_fragments_follow(const dxs_switch *sw, uint64_t now, const dxs_packet_info *later);

/* askers.c. The first is for a packet on its way to a device, the second for one from it. */
void dxs_askers_note(const dxs_switch *sw, uint64_t now, dxs_peer *peer,
                     const dxs_packet_info *info);
bool dxs_askers_admit(const dxs_switch *sw, uint64_t now, dxs_peer *peer,
                      const dxs_packet_info *info);

/* policy.c. Whether a packet may cross between full members. */
dxs_switch_verdict dxs_policy_judge(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);

/* Whether other traffic from our inside may cross only because a device's key allows it. */
bool dxs_policy_by_key_only(const dxs_switch *sw, const dxs_packet_info *info);

/* refusal.c. Judges a packet from our inside by our own device key. */
dxs_switch_verdict dxs_judge_own_gear(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
void dxs_refusal_note(dxs_peer *peer, uint64_t now, const dxs_packet_info *info,
                      dxs_switch_verdict verdict);

/* replies.c. For an ArtPollReply from our inside. */
void dxs_replies_share(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
/* Sends a device a poll reply that lists only the universes that it may send. */
void dxs_replies_send_blanked(const dxs_switch *sw, size_t link, dmxseal_packet packet);

/* lock.c */
bool dxs_lock_holds(const dxs_packet_info *info);

/* subscribers.c */
void dxs_subscribers_update(dxs_switch *sw, size_t link);
bool dxs_peer_takes(const dxs_peer *peer, const dxs_packet_info *info);
/* Fills sw->route with the links that take these levels, and returns their number. */
size_t dxs_subscribers_of(dxs_switch *sw, const dxs_packet_info *info);
void dxs_subscribers_expect(const dxs_switch *sw, uint32_t key); /* Asks for their memory. */
bool dxs_universes_cover(const dmxseal_universes *outer, const dmxseal_universes *embedded);
uint32_t dxs_universes_count(const dmxseal_universes *set, dmxseal_protocol protocol);

/* stations.c. An address is 6 bytes for a MAC address, and otherwise 16. */
dxs_station *dxs_station_find(dxs_switch *sw, dxs_address_kind kind, const uint8_t *address);
/* Finds the row or makes one with no holder. Only for the untrusted can there be no room. */
dxs_station *dxs_station_make(dxs_switch *sw, uint64_t now, dxs_address_kind kind,
                              const uint8_t *address, bool trusted);
bool dxs_station_is_trusted(const dxs_station *station, uint64_t now);
/* Notes the IP address that a MAC address or CID is used with. */
void dxs_station_pair(dxs_switch *sw, dxs_station *station, const uint8_t ip[16]);
/* Notes the sender of a packet from the inside (DMXSEAL_NO_LINK) or from a full member.
 * Returns false, noting nothing, if a later frame of that sender may have come by another link. */
bool dxs_stations_learn(dxs_switch *sw, uint64_t now, int link, const dxs_packet_info *info);
/* Whether a frame on the inside is from a station that a gateway speaks for. */
bool dxs_stations_is_far(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
/* Lets a device have back the addresses that a cable showed us on our own inside. */
void dxs_stations_doubt(dxs_switch *sw, const dmxseal_credential *rights);
/* The same for every address heard on the inside that lately. */
void dxs_stations_doubt_since(dxs_switch *sw, uint64_t now, uint32_t ago_ms);

/* bindings.c. Grants a device the addresses that its packet uses. `granted` starts as zeros. */
dxs_switch_verdict dxs_claims_judge(dxs_switch *sw, uint64_t now, int link,
                                    const dxs_packet_info *info,
                                    const dxs_embedded_addresses *embedded, dxs_grant *granted);

/* bindings_cids.c. Each `source` is the row of the sender's IP address, if it has one. */
void dxs_cids_note(dxs_switch *sw, dxs_station *cid, const dxs_station *source, uint16_t universe);
/* For sACN from the inside or from a full member. */
void dxs_cids_learn(dxs_switch *sw, const dxs_packet_info *info, dxs_station *cid,
                    const dxs_station *source);
/* Whether a device's packet may keep its CID. `source` may be NULL. */
bool dxs_cids_grant(dxs_switch *sw, uint64_t now, const dxs_peer *peer, const dxs_packet_info *info,
                    dxs_station *cid, dxs_station *source);
/* Whether gear that is present, and not behind the device of `source`, sends the universe. */
bool dxs_cids_other_sends(const dxs_switch *sw, uint64_t now, const dxs_station *source,
                          uint16_t universe);

/* corrections_lighting.c. The first two are for a packet that has levels. */
bool dxs_priority_exceeds(const dxs_peer *peer, const dxs_packet_info *info);
bool dxs_levels_need_correcting(const dxs_peer *peer, const dxs_packet_info *info);
/* Corrects a copy of the payload, and returns its new size, which is never larger. */
size_t dxs_correct_lighting(dxs_peer *peer, const dxs_packet_info *info, uint8_t *payload);

/* corrections.c. Points `out` at a corrected copy of a device's packet, if it needs one. */
void dxs_correct(dxs_switch *sw, dxs_peer *peer, const dxs_packet_info *info, unsigned taken,
                 dmxseal_packet *out);
bool dxs_cid_is_substitute(const uint8_t *cid);

/* presence.c. Each `ip_row` is the row of an IP address. */
void dxs_presence_probe(dxs_switch *sw, uint64_t now, dxs_station *ip_row);
/* Asks for the addressee of a packet from the inside, unless we know where that is. */
void dxs_presence_seek(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
/* Whether silent gear on our inside may yet answer for its address. It is asked if need be. */
bool dxs_presence_is_open(dxs_switch *sw, uint64_t now, dxs_station *ip_row);
/* Corrects the ARP caches on our inside. */
void dxs_presence_announce(const dxs_switch *sw, const dxs_station *ip_row);
/* Whether unicast levels that go out as `out` are for gear on our inside. It is asked if need be.
 */
bool dxs_presence_has_addressee(dxs_switch *sw, uint64_t now, const dxs_peer *from,
                                const dxs_packet_info *info, const dmxseal_packet *out);
void dxs_presence_tick(dxs_switch *sw, uint64_t now);

/* rates.c. A new link starts with what the device's last link had left. */
void dxs_rates_start(dxs_switch *sw, uint64_t now, const uint8_t device_id[DMXSEAL_ID_SIZE],
                     dxs_allowance allowances[DXS_RATE_KINDS]);
/* For a full member's packet. A device may have had the same poll over its own link to it. */
void dxs_rates_note_far_poll(dxs_switch *sw, const dxs_packet_info *info);
/* For a packet other than levels on its way to a device. */
void dxs_rates_note_question(dxs_peer *peer, const dxs_packet_info *info);
bool dxs_rates_allow(uint64_t now, dxs_peer *peer, const dxs_packet_info *info);

/* sync.c. The first is for what the inside or a full member sends, the second for a device. */
void dxs_sync_note_trusted(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
dxs_switch_verdict dxs_sync_judge(dxs_switch *sw, uint64_t now, const dxs_packet_info *info,
                                  dxs_station *source);

/* proxy_arp.c */
void dxs_proxy_mac(uint8_t mac[ETHERNET_MAC_SIZE], const dxs_peer *peer, const uint8_t ip[16]);
bool dxs_proxy_frame(dxs_switch *sw, uint64_t now, const dxs_peer *peer, dmxseal_packet *out);
/* The member with no Ethernet that an ARP packet asks for, or NULL; and the answer in its name. */
const dxs_peer *dxs_proxy_asked_for(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
size_t dxs_proxy_arp_reply(uint8_t frame[ETHERNET_FRAME_MIN], const dxs_peer *peer,
                           const dxs_packet_info *request);
bool dxs_proxy_answer_arp(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
/* For a gateway with a device key, which the desk may take for a member with no Ethernet. */
void dxs_proxy_readdress(dxs_switch *sw, uint64_t now, const dxs_packet_info *info,
                         dmxseal_packet *out);

/* probes.c */
void dxs_probe_send(dxs_switch *sw, uint64_t now);
void dxs_probe_soon(dxs_switch *sw, uint64_t now);
/* A frame has come round again, as it would in a loop. */
void dxs_probe_for_loop(dxs_switch *sw, uint64_t now);
/* Returns false unless the frame is a probe from another gateway of our show. `lock_record` is
 * pointed at its size byte, if the probe has one. */
bool dxs_probe_read(dxs_switch *sw, uint64_t now, const dxs_packet_info *info, dxs_sibling *sibling,
                    const uint8_t **lock_record);
/* Whether an active sibling has lately listed this row's MAC address as behind its links. */
bool dxs_was_served(const dxs_switch *sw, uint64_t now, const dxs_station *station);
void dxs_relearn_addressee(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
void dxs_relearn_tick(dxs_switch *sw, uint64_t now);

/* siblings.c */
void dxs_siblings_receive(dxs_switch *sw, uint64_t now, const dxs_packet_info *info);
/* Whether a frame is one that another gateway on our inside made itself. */
bool dxs_siblings_sent(const dxs_switch *sw, const dxs_packet_info *info);
uint32_t dxs_rights_breadth(const dmxseal_credential *rights);
/* Marks the links that lead to siblings, and finds out whether they make a loop. */
void dxs_siblings_survey(dxs_switch *sw, uint64_t now);
/* Forgets those that have fallen silent, or with the port down all. False if there were none. */
bool dxs_siblings_expire(dxs_switch *sw, uint64_t now);

/* usefulness.c */
/* A link has come up, or has told its profile. */
void dxs_usefulness_match(dxs_switch *sw, size_t link);
void dxs_usefulness_measure(dxs_switch *sw, uint64_t now);
/* Positive if `a` is the more useful. */
int dxs_usefulness_compare(const dxs_usefulness *a, const dxs_usefulness *b);
void dxs_usefulness_note_levels(dxs_switch *sw, uint64_t now, dxs_peer *peer, uint32_t age_ms);
void dxs_usefulness_forget_sources(dxs_switch *sw);

/* failover.c */
void dxs_failover_decide(dxs_switch *sw, uint64_t now);
/* Tells Ethernet switches afresh where stations and listeners are. */
void dxs_failover_announce(dxs_switch *sw, uint64_t now);
/* Notes that we are running. */
void dxs_failover_watch(dxs_switch *sw, uint64_t now);
void dxs_failover_overdue(dxs_switch *sw, uint64_t now);
void dxs_failover_tick(dxs_switch *sw, uint64_t now);
uint64_t dxs_failover_deadline(const dxs_switch *sw);

/* Comes first wherever the caller gives the time, since we may have been stopped meanwhile. */
static inline void dxs_failover_check_lease(dxs_switch *sw, uint64_t now)
{
    if (now > sw->failover.overdue_ms)
        dxs_failover_overdue(sw, now);
}

/* igmp.c. Refresh joins every group again, and extend only those that are new. */
void dxs_igmp_refresh(dxs_switch *sw, uint64_t now);
void dxs_igmp_extend(dxs_switch *sw, uint64_t now);
void dxs_igmp_note_sync(dxs_switch *sw, uint64_t now, uint16_t sync_address);
void dxs_igmp_note_discovery(dxs_switch *sw, uint64_t now, const dmxseal_packet *packet);
void dxs_igmp_tick(dxs_switch *sw, uint64_t now);

/* flows.c. All ignore a packet that holds no levels for the stage. */
void dxs_flow_note(dxs_flow *flow, uint64_t now, const dxs_packet_info *info);
void dxs_count_unicast_put_out(dxs_switch *sw, uint64_t now, const dxs_peer *from,
                               const dxs_packet_info *info, const dmxseal_packet *out);
/* For the first `count` links of sw->route. */
void dxs_count_levels_sent(dxs_switch *sw, uint64_t now, const dxs_packet_info *info, size_t count);

#endif
