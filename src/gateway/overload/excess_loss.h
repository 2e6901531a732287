/* Tells the loss of a full buffer from a path's own, such as Wi-Fi's.
 *
 * A full buffer takes the same universes out of every frame, and so at least one datagram out of
 * every period. A path's own loss is measured while we send less than has been arriving. One
 * receipt may tell of only two or three datagrams, so nothing is judged by one. */
#ifndef GATEWAY_OVERLOAD_EXCESS_LOSS_H
#define GATEWAY_OVERLOAD_EXCESS_LOSS_H

#include "dmxseal/member.h"

/* Some receipts, added up. */
struct receipt_sum {
    uint64_t receipts, sent, missed, bytes, ms;
};

void receipt_sum_add(struct receipt_sum *sum, const dmxseal_receipt *receipt);

/* Zero it for a new link. */
struct excess_loss {
    struct receipt_sum run; /* Since there was last no excess. */

    /* For excess_loss.c alone. */
    uint64_t excess; /* Thousandths of a datagram. */
    uint64_t own_sent, own_missed, own_until;
};

/* Returns whether the loss has now been beyond the path's own for too long to be chance. */
bool excess_loss_note(struct excess_loss *loss, uint64_t now, const dmxseal_receipt *receipt);
void excess_loss_restart(struct excess_loss *loss);

/* Takes what was lost while the path cannot have been full. */
void excess_loss_learn(struct excess_loss *loss, uint64_t now, const struct receipt_sum *trial);

/* The path's own loss, in thousandths. */
uint64_t excess_loss_own(const struct excess_loss *loss, uint64_t now);

#endif
