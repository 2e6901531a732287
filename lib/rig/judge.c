/* Each member is first judged alone, and then together with the other gateway on its inside.
 *
 * P9 allows 3 s. Levels are owed within two ticks of the last that came out, a link is quiet within
 * three of its last answer, and either may be seen a tick late. */
#include "rig/judge.h"

#include "base/bytes.h"
#include "switch/state.h"

enum {
    OWED_MS = 2000,
    QUIET_MS = 1500,
    VOUCHED_MS = 2500, /* How long levels that came out speak for a link that was quiet. */
    UNHEARD_MS = 2000,
    STILL_HEARD_MS = 1250, /* A peer that does not hear us pings twice a second. */
    HANDOVER_MS = 2000,
    UNFED_MS = 1500, /* A console does not start all its universes at once. */
    PAUSE_MS = 1000,
    FIRST_WORD_MS = 3000,
    HEALTH_OVERDUE_MS = 5000,
    RESTING_MS = 5000, /* Art-Net lets an unchanged universe rest for 4 s. */
    /* A member that another source serves is lit for as long as Art-Net may rest, and a report. */
    OTHERS_LEVELS_MS = RESTING_MS + 2 * DXS_HEALTH_MS,
    PARTED_MS = 5000 /* Two gateways that are both active for so long are no pair. */
};

#define OUR_PARTNER UINT32_MAX

static const uint8_t nobody[DMXSEAL_ID_SIZE];

dxs_rig_severity dxs_member_severity(dxs_member_state state)
{
    if (state <= DXS_MEMBER_DARK)
        return DXS_RIG_FAULT;
    return state <= DXS_MEMBER_STARTING ? DXS_RIG_WARNING : DXS_RIG_OK;
}

const char *dxs_member_state_name(dxs_member_state state)
{
    static const char names[DXS_MEMBER_STATES][sizeof "gear_refused"] = {
        [DXS_MEMBER_MISSING] = "missing",
        [DXS_MEMBER_ONE_WAY] = "one_way",
        [DXS_MEMBER_INSIDE_DOWN] = "inside_down",
        [DXS_MEMBER_DARK] = "dark",
        [DXS_MEMBER_SPARE_DOWN] = "spare_down",
        [DXS_MEMBER_UNCONFIRMED] = "unconfirmed",
        [DXS_MEMBER_LOSSY] = "lossy",
        [DXS_MEMBER_GEAR_REFUSED] = "gear_refused",
        [DXS_MEMBER_NO_LEVELS] = "no_levels",
        [DXS_MEMBER_ALARM] = "alarm",
        [DXS_MEMBER_OLD_KEY] = "old_key",
        [DXS_MEMBER_EXPIRED] = "expired",
        [DXS_MEMBER_STARTING] = "starting",
        [DXS_MEMBER_LIT] = "lit",
        [DXS_MEMBER_SOURCE] = "source",
        [DXS_MEMBER_STANDBY] = "standby",
        [DXS_MEMBER_UNVERIFIED] = "unverified",
        [DXS_MEMBER_IDLE] = "idle",
        [DXS_MEMBER_AWAY] = "away"};

    return names[state];
}

static bool is_fault(dxs_member_state state) { return dxs_member_severity(state) == DXS_RIG_FAULT; }

static bool same_id(const uint8_t *a, const uint8_t *b)
{
    return memcmp(a, b, DMXSEAL_ID_SIZE) == 0;
}

/* Whether `holds` has been true for `ms` on end. */
static bool has_held(uint64_t *since, bool holds, uint64_t now, uint32_t ms)
{
    if (!holds || *since == 0)
        *since = holds ? now : 0;
    return holds && now - *since >= ms;
}

static uint64_t ago(uint64_t now, uint64_t ms) { return now > ms ? now - ms : 0; }

dmxseal_universes dxs_judged_universes(const dxs_judged *member)
{
    const dmxseal_universes *wants = &member->watch->info.profile.wants, *read = member->may_read;
    dmxseal_universes both = {0};

    if (!read)
        return *wants;
    for (const dmxseal_range *a = read->ranges; a < read->ranges + read->count; a++) {
        for (const dmxseal_range *b = wants->ranges; b < wants->ranges + wants->count; b++) {
            const dmxseal_range common = {a->protocol, a->first > b->first ? a->first : b->first,
                                          a->last < b->last ? a->last : b->last};

            if (a->protocol == b->protocol && common.first <= common.last &&
                !dmxseal_universes_add(&both, common))
                return both;
        }
    }
    return both;
}

bool dxs_any_is_live(const dmxseal_universes *set, const dxs_census *census)
{
    for (const dmxseal_range *range = set->ranges; range < set->ranges + set->count; range++)
        if (dxs_map_count(&census->sent, *range) > 0 ||
            dxs_map_count(&census->received, *range) > 0)
            return true;
    return false;
}

bool dxs_is_vouched_for(const dxs_switch_state *state, uint64_t now)
{
    return state->standby && !state->one_way && !state->loop && now < state->vouched_until_ms;
}

bool dxs_gets_only_others_levels(const dxs_switch_state *state, uint64_t now)
{
    const dxs_health ours = dxs_health_of(state, now);

    return ours.only_for_others && ours.output_idle_ms >= OWED_MS &&
           now >= state->taken_in.until_ms;
}

/* A standby takes in no levels, so it has only the word of the active gateway. */
static bool levels_are_sent(const dxs_viewpoint *us)
{
    return us->state->standby ? dxs_is_vouched_for(us->state, us->now) : us->universes->live > 0;
}

/* What a desk sent before it handed over is no longer its business. */
static bool is_served(const dxs_watch *watch, const dxs_viewpoint *us)
{
    return us->now < watch->sent.until_ms && (!us->state->standby || us->state->one_way);
}

/* A pause is no look that rests if none of its universes is live any more, as after new rights. */
static bool is_cut_off(dxs_judged *member, const dxs_viewpoint *us)
{
    const bool paused = ago(us->now, member->watch->sent.last_ms) >= PAUSE_MS;

    if (member->had_live && !paused)
        return false;

    const dmxseal_universes wanted = dxs_judged_universes(member);
    const bool live = dxs_any_is_live(&wanted, us->universes);

    member->had_live |= live;
    return member->had_live && !live;
}

/* Until every live universe has come round, a new link does not show whether any is meant for it.
 */
static bool may_yet_be_served(const dxs_watch *watch, const dxs_viewpoint *us)
{
    return watch->reports && !us->state->standby && us->now - watch->info.up_since_ms < RESTING_MS;
}

/* Levels from before this link came up, or before we began to forward, vouch for nothing. */
static dxs_member_state lit_or_starting(const dxs_watch *watch, const dxs_viewpoint *us)
{
    const uint64_t ours_ms = us->state->since_ms, link_ms = watch->info.up_since_ms;

    return us->state->standby || dxs_watch_lit_since(watch, ours_ms > link_ms ? ours_ms : link_ms)
               ? DXS_MEMBER_LIT
               : DXS_MEMBER_STARTING;
}

static dxs_member_state judge_served(const dxs_watch *watch, const dxs_viewpoint *us)
{
    const uint64_t now = us->now;

    if (!watch->reports)
        return DXS_MEMBER_UNVERIFIED;

    const uint64_t owed_ms = dxs_watch_owed_since(watch, now);
    const uint64_t due_ms = owed_ms + DXS_WATCH_TICK_MS + watch->info.round_trip_ms;

    if (now - owed_ms >= OWED_MS)
        return watch->has_health && watch->health_ms > due_ms ? DXS_MEMBER_DARK
                                                              : DXS_MEMBER_UNCONFIRMED;
    if (watch->quiet_ms > ago(now, OWED_MS) && !dxs_watch_lit_since(watch, ago(now, VOUCHED_MS)))
        return DXS_MEMBER_UNCONFIRMED;
    /* serving_ms is noted up to a tick after the first levels went. */
    return dxs_watch_lit_since(watch, ago(watch->serving_ms, DXS_WATCH_TICK_MS))
               ? lit_or_starting(watch, us)
               : DXS_MEMBER_STARTING;
}

/* A desk takes no levels, and is none the worse. A stage whose gear sends some still needs its own.
 */
static bool is_only_a_source(const dxs_judged *member, uint64_t now, bool wanted_are_live)
{
    const dxs_watch *watch = member->watch;
    const dxs_health *health = watch->has_health ? &watch->health : NULL;
    const bool sends =
        now < watch->arrived.until_ms || (health && health->input_idle_ms < RESTING_MS);

    if (sends && (!member->may_read || wanted_are_live))
        return true;
    if (!health)
        return watch->arrived.until_ms != 0 && watch->sent.until_ms == 0;
    return health->input_idle_ms != DXS_IDLE_FOR_EVER &&
           health->output_idle_ms == DXS_IDLE_FOR_EVER;
}

/* For a member that we send no levels, or none for its own gear. */
static dxs_member_state judge_unserved(const dxs_judged *member, const dxs_viewpoint *us)
{
    const dxs_watch *watch = member->watch;
    const dmxseal_universes wanted = dxs_judged_universes(member);
    const uint64_t now = us->now;
    const bool idle = !levels_are_sent(us);
    const bool wanted_are_live = dxs_any_is_live(&wanted, us->universes);
    const uint64_t after_ours = watch->sent.until_ms != 0 ? watch->sent.last_ms + DXS_HEALTH_MS : 0;

    if (watch->reports && !watch->has_health)
        return now - watch->info.up_since_ms < FIRST_WORD_MS ? DXS_MEMBER_STARTING
                                                             : DXS_MEMBER_UNCONFIRMED;
    if (watch->reports && now - watch->health_ms >= HEALTH_OVERDUE_MS)
        return DXS_MEMBER_UNCONFIRMED;
    if (dxs_watch_lit_since(watch, after_ours) &&
        dxs_watch_lit_since(watch, ago(now, OTHERS_LEVELS_MS)))
        return lit_or_starting(watch, us);
    if (is_only_a_source(member, now, wanted_are_live))
        return DXS_MEMBER_SOURCE;
    if (!watch->reports && (!us->full_member || wanted_are_live || idle || us->state->standby))
        return DXS_MEMBER_UNVERIFIED;
    if (idle || !member->expected || member->partner == OUR_PARTNER ||
        watch->info.profile.wants.count == 0 || (member->may_read && member->may_read->count == 0))
        return DXS_MEMBER_IDLE;
    return DXS_MEMBER_NO_LEVELS;
}

/* A UDP inside goes on serving its other receivers, so it tells of a lost cable only by alarm. */
static bool reports_inside_down(const dxs_watch *watch)
{
    static const char code[] = "inside_down";

    return watch->has_health && memcmp(watch->health.alarm, code, sizeof code) == 0;
}

static dxs_member_state judge_alone(dxs_judged *member, const dxs_viewpoint *us)
{
    const dxs_watch *watch = member->watch;
    const uint64_t now = us->now;

    if (!watch && member->expected && now - us->started_ms < FIRST_WORD_MS)
        return DXS_MEMBER_STARTING;
    if (!watch)
        return member->seeking ? DXS_MEMBER_ONE_WAY : DXS_MEMBER_MISSING;

    const dmxseal_link_info *info = &watch->info;
    const uint64_t unheard_ms = ago(now, info->heard_ms);

    if (now - watch->answered_ms >= QUIET_MS)
        return unheard_ms < STILL_HEARD_MS ? DXS_MEMBER_ONE_WAY : DXS_MEMBER_MISSING;
    if (unheard_ms >= UNHEARD_MS)
        return DXS_MEMBER_MISSING;
    if (member->expired)
        return DXS_MEMBER_EXPIRED;
    if (!info->introduced && now - info->up_since_ms < FIRST_WORD_MS)
        return DXS_MEMBER_STARTING;
    if (info->inside_down || (reports_inside_down(watch) && is_served(watch, us)))
        return DXS_MEMBER_INSIDE_DOWN;
    if (info->profile.standby)
        return DXS_MEMBER_STANDBY;
    if (!is_served(watch, us) || is_cut_off(member, us))
        return judge_unserved(member, us);

    const dxs_member_state state = judge_served(watch, us);

    /* Unicast for a node that we have not heard goes to every member, and so proves nothing. */
    return (state == DXS_MEMBER_DARK || state == DXS_MEMBER_STARTING) && watch->has_health &&
                   watch->health.only_for_others
               ? judge_unserved(member, us)
               : state;
}

static bool may_read_all_of(const dxs_judged *member, const dxs_judged *other)
{
    return !member->may_read ||
           (other->may_read && dxs_universes_cover(member->may_read, other->may_read));
}

static bool has_instance(const dxs_judged *member, const uint8_t *instance)
{
    return member && member->watch && same_id(member->watch->info.instance, instance);
}

static const dxs_judged *partner_of(const dxs_judged *members, size_t count,
                                    const dxs_judged *member)
{
    return member && member->partner != 0 && member->partner <= count
               ? &members[member->partner - 1]
               : NULL;
}

void dxs_judged_forget(dxs_judged *members, size_t count, size_t place)
{
    for (size_t i = 0; i < count; i++)
        if (members[i].partner == place + 1)
            members[i].partner = 0;
    members[place] = (dxs_judged){0};
}

/* A standby names the gateway that it would replace. That is its own word, so it excuses the other
 * only if it could do the other's work, and only a full member can be a full member's spare. */
static void find_partner(dxs_judged *members, size_t count, dxs_judged *member,
                         const dxs_viewpoint *us)
{
    const dmxseal_link_info *info = &member->watch->info;

    if (info->full_member &&
        (same_id(info->stands_in_for, us->instance) ||
         (us->state->standby && same_id(info->instance, us->state->sibling)))) {
        member->partner = OUR_PARTNER;
        return;
    }
    if (member->alone != DXS_MEMBER_STANDBY || same_id(info->stands_in_for, nobody) ||
        has_instance(partner_of(members, count, member), info->stands_in_for))
        return;
    for (dxs_judged *active = members; active < members + count; active++) {
        if (active == member || !has_instance(active, info->stands_in_for))
            continue;
        member->partner = may_read_all_of(active, member) ? (uint32_t)(active - members) + 1 : 0;
        if (member->partner == 0)
            continue; /* It may be a thief that has copied the true partner's instance. */
        if (may_read_all_of(member, active))
            active->partner = (uint32_t)(member - members) + 1;
        return;
    }
}

static bool is_active(const dxs_judged *member)
{
    return member && member->watch && !is_fault(member->alone) &&
           member->alone != DXS_MEMBER_STANDBY;
}

/* With three gateways on an inside, its partner may itself stand by for the third. */
static bool is_covered(const dxs_judged *members, size_t count, const dxs_judged *member)
{
    const dxs_judged *partner = partner_of(members, count, member);

    return member->partner == OUR_PARTNER || is_active(partner) ||
           (partner && partner->alone == DXS_MEMBER_STANDBY &&
            is_active(partner_of(members, count, partner)));
}

static dxs_member_state judge_inside(const dxs_judged *members, size_t count, dxs_judged *member,
                                     const dxs_viewpoint *us)
{
    const dxs_watch *watch = member->watch;
    const uint64_t now = us->now;
    const bool covered = is_covered(members, count, member);
    const bool served = watch && watch->reports && is_served(watch, us);
    const bool lone_standby = member->alone == DXS_MEMBER_STANDBY && !covered;
    const bool uncovered = lone_standby && served;
    const bool parted =
        is_active(member) &&
        (member->partner == OUR_PARTNER ? served : is_active(partner_of(members, count, member)));

    if (has_held(&member->both_active_ms, parted, now, PARTED_MS))
        member->partner = 0;
    if (has_held(&member->uncovered_ms, uncovered, now, HANDOVER_MS))
        return DXS_MEMBER_DARK;
    if (has_held(&member->unfed_ms, member->alone == DXS_MEMBER_NO_LEVELS, now, UNFED_MS))
        return DXS_MEMBER_NO_LEVELS;
    if (uncovered || (lone_standby && may_yet_be_served(watch, us)) ||
        member->alone == DXS_MEMBER_NO_LEVELS)
        return DXS_MEMBER_STARTING;
    return is_fault(member->alone) && covered ? DXS_MEMBER_SPARE_DOWN : member->alone;
}

static uint32_t bit_if(bool holds, dxs_member_state state) { return holds ? 1U << state : 0; }

/* What may be wrong with a member that is there, whatever becomes of its levels. */
static uint32_t further_causes(dxs_judged *member, uint64_t now)
{
    const dxs_watch *watch = member->watch;
    const bool heard = watch && member->alone > DXS_MEMBER_ONE_WAY && !member->expired;
    const bool told = heard && watch->has_health && now - watch->health_ms < HEALTH_OVERDUE_MS;

    member->outward = heard ? dxs_loss_of(&watch->outward, now) : (dxs_loss){0};
    member->inward = heard ? dxs_loss_of(&watch->inward, now) : (dxs_loss){0};
    return bit_if(member->outward.too_high || member->inward.too_high, DXS_MEMBER_LOSSY) |
           bit_if(told && member->may_read && watch->health.refused.kind != DXS_GEAR_NOTHING,
                  DXS_MEMBER_GEAR_REFUSED) |
           bit_if(told && watch->health.alarm[0], DXS_MEMBER_ALARM) |
           bit_if(member->old_key && (heard || member->expected), DXS_MEMBER_OLD_KEY);
}

dxs_rig_severity dxs_judge(dxs_judged *members, size_t count, const dxs_viewpoint *us)
{
    const bool at_work = levels_are_sent(us) &&
                         (us->state->standby || !dxs_gets_only_others_levels(us->state, us->now));
    dxs_rig_severity worst = at_work && us->universes->stopped == 0 ? DXS_RIG_OK : DXS_RIG_WARNING;

    for (size_t i = 0; i < count; i++)
        members[i].alone = judge_alone(&members[i], us);
    for (size_t i = 0; i < count; i++)
        if (members[i].watch)
            find_partner(members, count, &members[i], us);
    for (dxs_judged *member = members; member < members + count; member++) {
        dxs_member_state state = judge_inside(members, count, member, us);

        if (!member->expected && state <= DXS_MEMBER_SPARE_DOWN)
            state = member->alone <= DXS_MEMBER_ONE_WAY ? DXS_MEMBER_AWAY : DXS_MEMBER_IDLE;
        member->causes = 1U << state | further_causes(member, us->now);
        member->state = DXS_MEMBER_MISSING;
        while (!(member->causes >> member->state & 1))
            member->state++;
        if (dxs_member_severity(member->state) > worst)
            worst = dxs_member_severity(member->state);
    }
    return worst;
}
