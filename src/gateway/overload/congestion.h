/* Works out from a peer's receipts whether the path to it is overloaded, and how fast to send.
 *
 * The narrow place may be our own port or any switch. A deep buffer there shows as delay, and a
 * shallow one as loss. Delay or loss that sending less does not cure is the path's own, as on
 * Wi-Fi, and is put up with from then on. */
#ifndef GATEWAY_OVERLOAD_CONGESTION_H
#define GATEWAY_OVERLOAD_CONGESTION_H

#include "gateway/overload/excess_loss.h"

/* Zero it for a new link. Rates are in bytes of packets a second. */
struct congestion {
    uint64_t capacity; /* What the path carried when it was last full. */
    bool sure;         /* That it is overloaded. One cut for loss does not yet show that. */

    /* For congestion.c alone. */
    uint64_t rate, limited_until;
    uint64_t last_ms, last_delivered;
    bool last_queued, has_base;
    uint32_t base_ms, own_delay_ms;
    struct excess_loss loss;
    uint64_t late_ms, late_until; /* The longest that a packet has lately waited for us. */

    /* After a cut in the rate, a few receipts show whether it has helped. */
    struct trial {
        uint64_t from_ms;         /* 0 for no trial. */
        uint64_t half_drained_ms; /* When half of the queue should have gone. */
        uint64_t to_send;         /* The datagrams that it takes to measure the path's own loss. */
        struct receipt_sum sum;
        uint32_t first_age_ms;
        unsigned number;
        bool for_delay;
    } trial;
};

void congestion_note(struct congestion *congestion, uint64_t now, const dmxseal_receipt *receipt,
                     uint32_t round_trip_ms, uint32_t max_age_ms);

/* For a packet that was this old when we read it, which says nothing of the path. */
void congestion_note_late(struct congestion *congestion, uint64_t now, uint32_t age_ms);

/* 0 for no limit. */
uint64_t congestion_rate(const struct congestion *congestion, uint64_t now);

#endif
