/* Works out which member of the rig each link is to, and keeps the list up with what links show. */
#ifndef GATEWAY_RIG_ROSTER_LINKS_H
#define GATEWAY_RIG_ROSTER_LINKS_H

#include "gateway/rig/roster.h"

/* What a link has said of itself. */
struct roster_claim {
    bool made, by_name;
    uint8_t id[DMXSEAL_ID_SIZE];
    uint64_t wait_until_ms; /* While another link has the member that it claims. Otherwise 0. */
};

/* The caller sets the first three and zeroes the rest. */
struct roster_links {
    struct roster *roster;
    const dmxseal_member *member;
    const dmxseal_key *keys;

    int limit;
    struct roster_claim claims[DMXSEAL_LINKS_MAX];
};

/* Takes an event that names a link. */
void roster_links_on_event(struct roster_links *links, uint64_t now, const dmxseal_event *event);

/* Takes the id that a full member has told. */
void roster_links_on_id(struct roster_links *links, uint64_t now, int link,
                        const uint8_t id[DMXSEAL_ID_SIZE]);

/* Notes who is heard, and settles the claims that have waited. Call it a few times a second. */
void roster_links_poll(struct roster_links *links, uint64_t now);

/* The gateway is stopping. Each member is then stored with the time when it was really last heard.
 */
void roster_links_finish(struct roster_links *links, uint64_t now);

#endif
