/* Which of the gateways on one inside forwards. docs/switching.md tells the rules as a story.
 *
 * The active gateway of a pair hands over: it stops and says so, and only then does its sibling
 * start. The sibling starts unbidden only after a silence that is longer than the active one's
 * lease, so a gateway that was stopped for that long knows that it may have been replaced. One that
 * has just started, or has its cable back, waits only for as long as it listens. So a gateway of a
 * pair also watches for a stall of that length. */
#include "switch/state.h"

#include "switch/hash.h"

enum {
    LISTEN_MS = 150,
    UNHEARD_MS = LISTEN_MS - 10, /* A stall in which a newcomer may have listened for us in vain. */
    WATCH_MS = 50,               /* How often we wake, to tell a stall from having nothing to do. */
    CATCH_UP_MS = 2,             /* For the caller to read the probes that waited out a stall. */
    STARVED_MS = 100,  /* Beyond a round trip, how much later than a sibling we may get levels. */
    HOLD_OFF_MS = 250, /* How much later than us a sibling may notice that a member has gone. */
    JITTER_MS = 64,
    SOURCE_INSIDE_MS = 5000
};

void dxs_failover_announce(dxs_switch *sw, uint64_t now)
{
    sw->epoch++;
    sw->relearn_cursor = 0;
    sw->relearn_ms = sw->advertise_ms = now;
    dxs_igmp_refresh(sw, now);
}

/* Whether something that began at `*since` has lasted `hold_ms`. If not, a review is set. */
static bool has_lasted(dxs_switch *sw, uint64_t now, uint64_t *since, uint32_t hold_ms)
{
    if (*since == 0)
        *since = now;
    if (now >= *since + hold_ms)
        return true;
    if (sw->failover.review_ms == 0 || *since + hold_ms < sw->failover.review_ms)
        sw->failover.review_ms = *since + hold_ms;
    return false;
}

/* It is long enough for a pair at the far end to have followed the levels first. The random part
 * keeps two pairs from changing over in step for ever, when neither has levels to follow. */
static uint32_t hold_off(const dxs_switch *sw, uint64_t now, uint64_t since,
                         const dxs_sibling *sibling)
{
    const uint32_t ours = sw->failover.use.round_trip_ms, theirs = sibling->use.round_trip_ms;
    const uint32_t round_trip_ms = ours > theirs ? ours : theirs;
    const uint64_t seed = sw->salt + (since != 0 ? since : now);

    return HOLD_OFF_MS + 2 * round_trip_ms +
           (uint32_t)(dxs_hash(seed, NULL, 0) % (JITTER_MS + round_trip_ms));
}

/* A link may answer pings and yet bring nothing, as when its gateway's inside has gone deaf. That
 * shows when a sibling has levels that were captured after the last of ours arrived. */
static bool is_starved(dxs_switch *sw, uint64_t now)
{
    dxs_failover *own = &sw->failover;

    for (const dxs_sibling *sibling = sw->siblings; sibling < sw->siblings + DXS_SIBLINGS_MAX;
         sibling++) {
        if (!sibling->present || !sibling->equal || sibling->use.sources == 0 ||
            sibling->use.captured_ms <= own->arrived_ms)
            continue;

        const bool also_a_source =
            own->took_levels_ms != 0 && now - own->took_levels_ms < SOURCE_INSIDE_MS;

        return has_lasted(sw, now, &own->starved_ms,
                          also_a_source ? hold_off(sw, now, own->starved_ms, sibling)
                                        : STARVED_MS + (uint32_t)own->use.round_trip_ms);
    }
    own->starved_ms = 0;
    return false;
}

static bool has_lower_instance(const dxs_switch *sw, const dxs_sibling *sibling)
{
    return memcmp(sibling->instance, sw->config.instance, DMXSEAL_ID_SIZE) < 0;
}

/* The ranking of release 0.1.0, which each gateway applies by itself with no handover. It also
 * serves where one has wider rights, since that one forwards whatever the other does. */
static bool outranks_by_rights(const dxs_switch *sw, const dxs_sibling *sibling)
{
    const uint32_t breadth = dxs_rights_breadth(sw->settings.credential);

    if (sibling->use.live != sw->failover.use.live)
        return sibling->use.live;
    if (sibling->breadth != breadth)
        return sibling->breadth > breadth;
    if (sibling->active != sw->failover.active)
        return sibling->active;
    return has_lower_instance(sw, sibling);
}

/* Such a sibling ranks us by rights. Were the rest of us to rank each other by usefulness, three
 * gateways could each wait for the next. */
static bool has_released_sibling(const dxs_switch *sw)
{
    for (const dxs_sibling *sibling = sw->siblings; sibling < sw->siblings + DXS_SIBLINGS_MAX;
         sibling++)
        if (sibling->present && !sibling->equal && sibling->covers_us &&
            sibling->breadth == dxs_rights_breadth(sw->settings.credential))
            return true;
    return false;
}

/* What all the siblings together make of us. */
struct election {
    bool starved;
    bool stand_by;
    bool wait;      /* A sibling is active too, and is about to give way to us. */
    bool take_in;   /* Although we stand by. */
    bool wrong_one; /* The less useful one is active. */
    bool one_way;
};

static bool is_due(dxs_switch *sw, uint64_t now, const dxs_sibling *sibling,
                   struct election *election)
{
    uint64_t *since = &sw->failover.outranked_ms;

    election->wrong_one = true;
    return has_lasted(sw, now, since, hold_off(sw, now, *since, sibling));
}

/* Between equals the one at work stays, so that a gateway coming back disturbs nothing. */
static bool gives_way(dxs_switch *sw, uint64_t now, const dxs_sibling *sibling,
                      struct election *election)
{
    const dxs_failover *own = &sw->failover;
    const int lead = dxs_usefulness_compare(&sibling->use, &own->use);
    const bool outranked = lead != 0 ? lead > 0 : has_lower_instance(sw, sibling);

    if (sibling->active) {
        election->wait = true;
        return !own->active || outranked;
    }
    if (sibling->listening || !own->active)
        return !sibling->listening && outranked;
    return lead > 0 && (election->starved || !own->use.live || is_due(sw, now, sibling, election));
}

/* An active sibling that does not hear us cannot be asked to stop. Either it is deaf or we are
 * mute. We do what it cannot be doing: take in if it hears nothing, and put out if it has no
 * levels. The far end drops what both of us send. */
static bool leaves_it_to_deaf(dxs_switch *sw, uint64_t now, const dxs_sibling *sibling,
                              struct election *election)
{
    const dxs_usefulness *ours = &sw->failover.use;
    const int lead = dxs_usefulness_compare(ours, &sibling->use);

    election->one_way = true;
    election->take_in =
        ours->sources >= sibling->use.sources && (sibling->hears_nothing || lead > 0);
    return !election->take_in || sibling->use.sources > 0 ||
           (ours->sources > 0 && !is_due(sw, now, sibling, election));
}

static bool stands_by_for(dxs_switch *sw, uint64_t now, const dxs_sibling *sibling,
                          struct election *election)
{
    if (!sibling->equal || has_released_sibling(sw))
        return sibling->covers_us && outranks_by_rights(sw, sibling);
    if (sibling->hears_us)
        return gives_way(sw, now, sibling, election);
    return sibling->active && leaves_it_to_deaf(sw, now, sibling, election);
}

static struct election elect(dxs_switch *sw, uint64_t now)
{
    struct election election = {0};

    sw->failover.review_ms = 0;
    election.starved = is_starved(sw, now);
    if (election.starved)
        dxs_usefulness_forget_sources(sw);
    sw->overlap = false;
    for (const dxs_sibling *sibling = sw->siblings; sibling < sw->siblings + DXS_SIBLINGS_MAX;
         sibling++) {
        if (!sibling->present)
            continue;
        sw->overlap |= sibling->full && sibling->active;

        const bool was_one_way = election.one_way,
                   stand_by = stands_by_for(sw, now, sibling, &election);

        if (stand_by || election.one_way != was_one_way)
            memcpy(sw->state.sibling, sibling->instance, DMXSEAL_ID_SIZE);
        election.stand_by |= stand_by;
    }
    if (!election.wrong_one)
        sw->failover.outranked_ms = 0;
    return election;
}

void dxs_failover_decide(dxs_switch *sw, uint64_t now)
{
    dxs_failover *own = &sw->failover;
    const dxs_failover before = *own;
    const bool was_forwarding = sw->state.forwarding;

    dxs_siblings_survey(sw, now);

    const struct election election = elect(sw, now);
    const bool ready = sw->port_up && own->listen_until_ms == 0;

    sw->state.standby = election.stand_by;
    sw->state.one_way = ready && election.one_way;
    own->can_stand_in = ready && election.stand_by && !election.one_way;
    own->active = ready && !election.stand_by;
    sw->state.forwarding = own->active && !election.wait;
    own->takes_in = sw->state.forwarding || (ready && election.take_in);
    if (sw->config.ethernet &&
        ((sw->state.forwarding && !was_forwarding) || (own->takes_in && !before.takes_in))) {
        sw->state.since_ms = now;
        if (own->paired)
            own->ours_from_ms = now;
    }
    if (sw->state.forwarding && !was_forwarding)
        dxs_failover_announce(sw, now);
    if (own->active != before.active)
        dxs_probe_send(sw, now);
    else if (own->paired && dxs_usefulness_compare(&own->use, &before.use) != 0)
        dxs_probe_soon(sw, now);
}

/* If we hear no sibling, none carries what is captured from now on, nor what a later link brings.
 * The end of the listening would be too late a limit, since a link overstates a packet's age. */
static void listen(dxs_switch *sw, uint64_t now)
{
    dxs_failover *own = &sw->failover;

    own->listen_until_ms = sw->port_up && sw->config.ethernet ? now + LISTEN_MS : 0;
    own->ours_from_ms = sw->config.ethernet && sw->peer_end > 0 ? now : 0;
    own->overdue_ms = sw->state.lease_until_ms = UINT64_MAX;
    sw->probe_ms = now;
}

void dxs_switch_port(dxs_switch *sw, uint64_t now, bool up)
{
    if (up == sw->port_up)
        return;
    sw->port_up = up;
    listen(sw, now);
    dxs_siblings_expire(sw, now);
    dxs_failover_decide(sw, now);
}

/* It was we who were away, so no sibling has been silent, and no source has been slow. */
static void resume(dxs_switch *sw, uint64_t now)
{
    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++)
        sw->siblings[i].heard_ms = now;
    sw->failover.starved_ms = sw->failover.outranked_ms = 0;
    sw->failover.resumed_ms = now;
    listen(sw, now);
    dxs_failover_decide(sw, now);
}

void dxs_failover_watch(dxs_switch *sw, uint64_t now)
{
    dxs_failover *own = &sw->failover;
    const uint64_t lease_until_ms = sw->state.lease_until_ms;
    const bool watched = own->paired || own->listen_until_ms != 0;

    own->watch_ms = watched ? now + WATCH_MS : 0;
    own->overdue_ms =
        watched && now + UNHEARD_MS < lease_until_ms ? now + UNHEARD_MS : lease_until_ms;
}

/* Within the lease we go on, but what has waited may have been carried by a newcomer. Its probes
 * are ahead of any fresh frame. Ours waits for them, or it would take us for the end of a loop. */
void dxs_failover_overdue(dxs_switch *sw, uint64_t now)
{
    dxs_failover *own = &sw->failover;

    if (now > sw->state.lease_until_ms) {
        resume(sw, now);
        return;
    }
    if (own->paired)
        own->ours_from_ms = now;
    sw->probe_ms = now + CATCH_UP_MS;
    if (own->listen_until_ms != 0 && own->listen_until_ms < sw->probe_ms)
        own->listen_until_ms = sw->probe_ms;
    dxs_failover_watch(sw, now);
}

void dxs_failover_tick(dxs_switch *sw, uint64_t now)
{
    const bool listened = sw->failover.listen_until_ms != 0 && now >= sw->failover.listen_until_ms;

    dxs_failover_watch(sw, now);
    if (listened) {
        sw->failover.listen_until_ms = 0;
        sw->probe_ms = now;
    }
    if (dxs_siblings_expire(sw, now) || listened)
        dxs_failover_decide(sw, now);
    if (now < sw->probe_ms)
        return;
    dxs_probe_send(sw, now);
    if (!sw->state.forwarding)
        return;
    if (sw->had_device || sw->settings.credential != NULL)
        dxs_presence_tick(sw, now);
    /* Whatever a deaf sibling puts out draws that station's unicast to its port. */
    if (sw->state.one_way && sw->relearn_ms == UINT64_MAX) {
        sw->relearn_cursor = 0;
        sw->relearn_ms = now;
    }
}

uint64_t dxs_failover_deadline(const dxs_switch *sw)
{
    uint64_t deadline = sw->probe_ms;

    if (sw->failover.listen_until_ms != 0 && sw->failover.listen_until_ms < deadline)
        deadline = sw->failover.listen_until_ms;
    if (sw->failover.watch_ms != 0 && sw->failover.watch_ms < deadline)
        deadline = sw->failover.watch_ms;
    if (sw->failover.review_ms != 0 && sw->failover.review_ms < deadline)
        deadline = sw->failover.review_ms;
    for (size_t i = 0; i < DXS_SIBLINGS_MAX; i++)
        if (sw->siblings[i].present && sw->siblings[i].heard_ms + DXS_SIBLING_GONE_MS < deadline)
            deadline = sw->siblings[i].heard_ms + DXS_SIBLING_GONE_MS;
    return deadline;
}
