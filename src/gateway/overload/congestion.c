#include "gateway/overload/congestion.h"

enum {
    QUEUE_MS = 30,       /* More delay than this, for a whole period, is a standing queue. */
    LONG_QUEUE_MS = 150, /* Too urgent to wait for a second receipt. */
    DRAIN_MS = 150,      /* A queue is to be gone this long after its last packet has arrived. */
    PERIOD_MS = 50,      /* The usual time between receipts. */
    PAUSE_MS = 200,      /* A longer period held a rest or a stall, and not a busy path. */
    LIMIT_MS = 900,      /* The limit ends when the path has not been full for this long. */
    OWN_LOSS_MS = 30000, /* For this long we remember that the path loses packets by itself. */
    LATE_MS = 1000,      /* For this long a receipt may tell of a packet that we sent late. */
    RATE_MIN = 8000,
    TRIAL_RECEIPTS = 3,
    TRIALS_MAX = 3,
    FALL_MS = 5,      /* A draining queue gets at least this much shorter during a trial. */
    PER_MILLE = 1000, /* The unit of the shares below, and of loss. */
    AFTER_LOSS = 920,
    GROWTH = 1020, /* For each good receipt, to find out whether there is more room. */
    OWN_LOSS_MARGIN = 80
};

struct reading {
    uint64_t delivered, loss;
    uint64_t flight_ms; /* How long what we have sent will take to arrive. */
    uint64_t usual_ms;
    bool queued, lossy;
};

static uint64_t larger(uint64_t one, uint64_t other) { return one > other ? one : other; }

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
                              .loss = (uint64_t)receipt->missed * PER_MILLE / sent,
                              .flight_ms = flight_ms < FLIGHT_MAX_MS ? flight_ms : FLIGHT_MAX_MS,
                              .usual_ms = larger(self->base_ms, self->own_delay_ms)};

    reading.queued = receipt->least_age_ms > reading.usual_ms + lateness(self, now) + QUEUE_MS &&
                     reading.flight_ms > reading.usual_ms + QUEUE_MS;
    reading.lossy =
        receipt->missed > 1 && reading.loss > (now < self->own_loss_until ? self->own_loss : 0);
    return reading;
}

static void cut(struct congestion *self, uint64_t now, const struct reading *reading,
                unsigned number)
{
    const uint64_t drain_ms = reading->flight_ms + DRAIN_MS;

    self->capacity = larger(larger(reading->delivered, self->last_delivered), RATE_MIN);
    self->rate = reading->queued ? self->capacity * (reading->usual_ms + DRAIN_MS) / drain_ms
                                 : self->capacity * AFTER_LOSS / PER_MILLE;
    self->trial = (struct trial){.from_ms = now + reading->flight_ms + PERIOD_MS,
                                 .loss_before = reading->loss,
                                 .number = number,
                                 .for_delay = reading->queued};
    self->limited_until = self->trial.from_ms + LIMIT_MS;
}

static void judge_trial(struct congestion *self, uint64_t now, const dmxseal_receipt *receipt,
                        const struct reading *reading)
{
    struct trial *trial = &self->trial;

    if (trial->for_delay && !reading->queued) {
        self->rate = self->capacity;
        trial->from_ms = 0;
        return;
    }
    if (now < trial->from_ms)
        return;
    if (trial->receipts++ == 0)
        trial->first_age_ms = receipt->least_age_ms;
    trial->missed += receipt->missed;
    trial->sent += (uint64_t)receipt->received + receipt->missed;
    if (trial->receipts < TRIAL_RECEIPTS)
        return;

    const uint64_t loss = trial->missed * PER_MILLE / trial->sent;
    const bool steady = receipt->least_age_ms - trial->first_age_ms + FALL_MS < 2 * FALL_MS;

    trial->from_ms = 0;
    if (trial->for_delay && !steady && trial->number < TRIALS_MAX) {
        cut(self, now, reading, trial->number + 1);
    } else if (trial->for_delay) {
        self->own_delay_ms = receipt->least_age_ms;
        self->limited_until = 0;
    } else if (4 * loss > trial->loss_before) {
        self->own_loss = 2 * loss + OWN_LOSS_MARGIN;
        self->own_loss_until = now + OWN_LOSS_MS;
        self->limited_until = 0;
    }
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
        self->last_bad = false;
        self->last_delivered = 0;
    }

    const struct reading reading = read_receipt(self, now, receipt);
    const bool bad = reading.queued || reading.lossy;

    if (congestion_rate(self, now) == 0) {
        if ((bad && self->last_bad) || (reading.queued && receipt->received > TRIAL_RECEIPTS &&
                                        reading.flight_ms > reading.usual_ms + LONG_QUEUE_MS))
            cut(self, now, &reading, 1);
    } else if (reading.delivered > 2 * larger(self->capacity, self->rate)) {
        self->limited_until = 0; /* The peer had only stalled, or the path has widened. */
    } else if (self->trial.from_ms != 0) {
        judge_trial(self, now, receipt, &reading);
    } else if (bad) {
        cut(self, now, &reading, 1);
    } else {
        self->rate = self->rate * GROWTH / PER_MILLE;
    }
    self->last_ms = now;
    self->last_bad = bad && congestion_rate(self, now) == 0 && now >= self->trial.from_ms;
    self->last_delivered = reading.delivered;
}
