#include "gateway/overload/congestion.h"

enum {
    QUEUE_MS = 30,       /* More delay than this, for a whole period, is a standing queue. */
    LONG_QUEUE_MS = 150, /* Too urgent to wait for a second receipt. */
    DRAIN_MS = 150,      /* A queue is to be gone this long after its last packet has arrived. */
    PERIOD_MS = 50,      /* The usual time between receipts. */
    PAUSE_MS = 200,      /* A longer period held a rest or a stall, and not a busy path. */
    LIMIT_MS = 900,      /* The limit ends when the path has not been full for this long. */
    AGAIN_MS = 2000,     /* A cut within this time of the last limit shows that it was needed. */
    LATE_MS = 1000,      /* For this long a receipt may tell of a packet that we sent late. */
    RATE_MIN = 8000,     /* Receipts come only while packets do. */
    TRIAL_RECEIPTS = 3,
    TRIALS_MAX = 3,
    TRIAL_MISSED = 12, /* A trial lasts until this many would be missed if the cut cured nothing, */
    TRIAL_MS = 1500,   /* or for this long. */
    FALL_MS = 5,       /* A draining queue gets at least this much shorter during a trial. */
    PER_MILLE = 1000,  /* The unit of the shares below, and of loss. */
    AFTER_LOSS = 920,
    GROWTH = 1020, /* For each good receipt, to find out whether there is more room. */
    OWN_LOSS_MAX = 500
};

struct reading {
    uint64_t delivered;
    uint64_t flight_ms; /* How long what we have sent will take to arrive. */
    uint64_t usual_ms;
    bool queued;
};

static uint64_t larger(uint64_t one, uint64_t other) { return one > other ? one : other; }
static uint64_t smaller(uint64_t one, uint64_t other) { return one < other ? one : other; }

uint64_t congestion_rate(const struct congestion *congestion, uint64_t now)
{
    return now < congestion->limited_until ? congestion->rate : 0;
}

static uint64_t lateness(const struct congestion *self, uint64_t now)
{
    return now < self->late_until ? self->late_ms : 0;
}

void congestion_note_late(struct congestion *congestion, uint64_t now, uint32_t age_ms)
{
    if (age_ms < lateness(congestion, now) / 2)
        return;
    congestion->late_ms = larger(lateness(congestion, now), age_ms);
    congestion->late_until = now + LATE_MS;
}

/* Old packets alone may have waited in our backlog, and many in flight alone may be a burst. After
 * a stall of ours there are both. */
static struct reading read_receipt(const struct congestion *self, uint64_t now,
                                   const dmxseal_receipt *receipt)
{
    enum { FLIGHT_MAX_MS = 5000 };
    const uint64_t sent = (uint64_t)receipt->received + receipt->missed;
    const uint64_t flight_ms = receipt->period_ms > PAUSE_MS
                                   ? 0
                                   : (uint64_t)receipt->in_flight * receipt->period_ms / sent;
    struct reading reading = {.delivered = (uint64_t)receipt->bytes * 1000 / receipt->period_ms,
                              .flight_ms = smaller(flight_ms, FLIGHT_MAX_MS),
                              .usual_ms = larger(self->base_ms, self->own_delay_ms)};

    reading.queued = receipt->least_age_ms > reading.usual_ms + lateness(self, now) + QUEUE_MS &&
                     reading.flight_ms > reading.usual_ms + QUEUE_MS;
    return reading;
}

static void cut_for_delay(struct congestion *self, uint64_t now, const struct reading *reading,
                          unsigned number)
{
    const uint64_t drain_ms = reading->flight_ms + DRAIN_MS;

    self->sure = true;
    self->capacity = larger(larger(reading->delivered, self->last_delivered), RATE_MIN);
    self->rate = larger(self->capacity * (reading->usual_ms + DRAIN_MS) / drain_ms, RATE_MIN);
    self->trial = (struct trial){.from_ms = now + reading->flight_ms + PERIOD_MS,
                                 .half_drained_ms = now + reading->flight_ms / 2,
                                 .number = number,
                                 .for_delay = true};
    self->limited_until = self->trial.from_ms + LIMIT_MS;
    excess_loss_restart(&self->loss);
}

static void cut_for_loss(struct congestion *self, uint64_t now, const dmxseal_receipt *receipt)
{
    const struct receipt_sum *run = &self->loss.run;

    self->sure = self->limited_until != 0 && now < self->limited_until + AGAIN_MS;
    self->capacity = larger(run->bytes * 1000 / run->ms, RATE_MIN);
    self->rate = self->capacity * AFTER_LOSS / PER_MILLE;
    /* A packet's age takes in the way back, so by then receipts tell only of the new rate. */
    self->trial =
        (struct trial){.from_ms = now + smaller(receipt->least_age_ms, TRIAL_MS) + QUEUE_MS,
                       .to_send = TRIAL_MISSED * run->sent / run->missed};
    self->limited_until = self->trial.from_ms + LIMIT_MS;
    excess_loss_restart(&self->loss);
}

static void judge_delay(struct congestion *self, uint64_t now, const dmxseal_receipt *receipt,
                        const struct reading *reading)
{
    struct trial *trial = &self->trial;

    if (!reading->queued) {
        const bool widened = now + reading->usual_ms + DRAIN_MS < trial->half_drained_ms;

        self->rate = self->capacity;
        self->limited_until = widened ? 0 : now + LIMIT_MS;
        trial->from_ms = 0;
        return;
    }
    if (now < trial->from_ms)
        return;
    if (trial->sum.receipts++ == 0)
        trial->first_age_ms = receipt->least_age_ms;
    if (trial->sum.receipts < TRIAL_RECEIPTS)
        return;

    const bool steady = receipt->least_age_ms - trial->first_age_ms + FALL_MS < 2 * FALL_MS;

    trial->from_ms = 0;
    if (!steady && trial->number < TRIALS_MAX) {
        cut_for_delay(self, now, reading, trial->number + 1);
    } else {
        self->own_delay_ms = receipt->least_age_ms;
        self->limited_until = 0;
    }
}

/* The capacity is what arrived, so the path's own loss is added back. On a path that was never
 * full, a few good receipts then bring the rate up to all that we have to send. */
static void judge_loss(struct congestion *self, uint64_t now, const dmxseal_receipt *receipt)
{
    struct trial *trial = &self->trial;

    if (now < trial->from_ms + receipt->period_ms || receipt->period_ms > PAUSE_MS)
        return;
    receipt_sum_add(&trial->sum, receipt);
    self->limited_until = now + LIMIT_MS;
    if (trial->sum.receipts < TRIAL_RECEIPTS ||
        (trial->sum.sent < trial->to_send && trial->sum.ms < TRIAL_MS))
        return;
    trial->from_ms = 0;
    excess_loss_learn(&self->loss, now, &trial->sum);
    self->rate = self->rate * PER_MILLE /
                 (PER_MILLE - smaller(excess_loss_own(&self->loss, now), OWN_LOSS_MAX));
}

void congestion_note(struct congestion *congestion, uint64_t now, const dmxseal_receipt *receipt,
                     uint32_t round_trip_ms, uint32_t max_age_ms)
{
    struct congestion *self = congestion;
    const uint32_t age_ms = receipt->least_age_ms;
    const uint32_t least_ms = age_ms < round_trip_ms ? age_ms : round_trip_ms;

    if (!self->has_base || least_ms < self->base_ms)
        self->base_ms = least_ms;
    self->has_base = true;
    /* A delay that falls was a queue after all, and one that darkens cannot be put up with. */
    if (age_ms + 2 * QUEUE_MS < self->own_delay_ms || age_ms > max_age_ms)
        self->own_delay_ms = 0;
    if (now - self->last_ms > 2 * (uint64_t)receipt->period_ms) {
        self->last_queued = false;
        self->last_delivered = 0;
    }

    const struct reading reading = read_receipt(self, now, receipt);
    const bool limited = congestion_rate(self, now) != 0;
    const bool long_queue =
        receipt->received > TRIAL_RECEIPTS && reading.flight_ms > reading.usual_ms + LONG_QUEUE_MS;

    if (limited && reading.delivered > 2 * larger(self->capacity, self->rate))
        self->limited_until = 0; /* The peer had only stalled, or the path has widened. */
    else if (limited && self->trial.from_ms != 0 && self->trial.for_delay)
        judge_delay(self, now, receipt, &reading);
    else if (limited && self->trial.from_ms != 0)
        judge_loss(self, now, receipt);
    else if (reading.queued && (limited || self->last_queued || long_queue))
        cut_for_delay(self, now, &reading, 1);
    else if (receipt->period_ms <= PAUSE_MS && excess_loss_note(&self->loss, now, receipt))
        cut_for_loss(self, now, receipt);
    else if (limited)
        self->rate = self->rate * GROWTH / PER_MILLE;
    self->last_ms = now;
    self->last_queued =
        reading.queued && congestion_rate(self, now) == 0 && now >= self->trial.from_ms;
    self->last_delivered = reading.delivered;
}
