/* Sends packets on each link no faster than it can carry them. A healthy link is not touched. An
 * overloaded one gets the rate that its receipts allow, and those that do not answer share a
 * trickle, because a switch floods what is sent to a device that has gone. */
#ifndef GATEWAY_OVERLOAD_PACING_H
#define GATEWAY_OVERLOAD_PACING_H

#include "gateway/links.h"
#include "gateway/overload/origins.h"

struct pacing {
    struct core *core;
    struct paced_link *links;
    int limit;       /* No link has had this number or a higher one. */
    uint64_t due_ms; /* Of the next pacing_tick(). */
    size_t backlogs;
    size_t trickle_demand; /* The packets that wait for silent links. */
    struct backlog_drops overload_drops, silent_drops;
};

void pacing_start(struct pacing *pacing, struct core *core);
void pacing_close(struct pacing *pacing);

/* `origin` is ORIGIN_INSIDE, or the link of the device whose packets we relay. */
void pacing_send(struct pacing *pacing, int link, int origin, const dmxseal_packet *packets,
                 size_t count);

/* Drops the relayed packets that wait for that link. */
void pacing_discard(struct pacing *pacing, int link);

void pacing_on_event(struct pacing *pacing, const dmxseal_event *event);
void pacing_on_receipt(struct pacing *pacing, int link, const dmxseal_receipt *receipt);

/* Sends what has waited. Returns at once before `due_ms`. */
void pacing_tick(struct pacing *pacing);

/* Whether that link has lately had to go without levels for long enough to raise the alarm. */
bool pacing_is_overloaded(const struct pacing *pacing, int link);

void pacing_check(const struct pacing *pacing, const struct links *links, struct alarms *alarms);
void pacing_report(const struct pacing *pacing, struct report *report);

#endif
