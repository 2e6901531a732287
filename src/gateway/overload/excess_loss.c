#include "gateway/overload/excess_loss.h"

enum {
    DATAGRAM = 1000,
    ALLOWED = DATAGRAM,      /* In each period, beside half as much again as the path's own. */
    TOO_MUCH = 6 * DATAGRAM, /* It takes two periods or more, */
    STEP_MAX = TOO_MUCH / 2, /* so a single gap is not enough. */
    OWN_LOSS_MS = 30000      /* For this long we remember the path's own loss. */
};

void receipt_sum_add(struct receipt_sum *sum, const dmxseal_receipt *receipt)
{
    sum->receipts++;
    sum->sent += (uint64_t)receipt->received + receipt->missed;
    sum->missed += receipt->missed;
    sum->bytes += receipt->bytes;
    sum->ms += receipt->period_ms;
}

uint64_t excess_loss_own(const struct excess_loss *loss, uint64_t now)
{
    return now < loss->own_until ? loss->own_missed * DATAGRAM / (loss->own_sent + 1) : 0;
}

void excess_loss_restart(struct excess_loss *loss)
{
    loss->excess = 0;
    loss->run = (struct receipt_sum){0};
}

bool excess_loss_note(struct excess_loss *loss, uint64_t now, const dmxseal_receipt *receipt)
{
    const uint64_t sent = (uint64_t)receipt->received + receipt->missed;
    const uint64_t allowed = ALLOWED + sent * excess_loss_own(loss, now) * 3 / 2;
    const uint64_t missed = (uint64_t)receipt->missed * DATAGRAM;

    if (loss->excess + missed <= allowed) {
        excess_loss_restart(loss);
        return false;
    }
    loss->excess += missed < allowed + STEP_MAX ? missed : allowed + STEP_MAX;
    loss->excess -= allowed;
    receipt_sum_add(&loss->run, receipt);
    return loss->excess >= TOO_MUCH;
}

void excess_loss_learn(struct excess_loss *loss, uint64_t now, const struct receipt_sum *trial)
{
    const bool remembered = now < loss->own_until;

    loss->own_sent = trial->sent + (remembered ? loss->own_sent / 2 : 0);
    loss->own_missed = trial->missed + (remembered ? loss->own_missed / 2 : 0);
    loss->own_until = now + OWN_LOSS_MS;
}
