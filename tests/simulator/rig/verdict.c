/* The exchange of health and the judgement of the rig, joined as the program joins them. */
#include "tests/simulator/rig/rig.h"

static bool is_full(const struct gateway *gateway) { return dmxseal_key_is_show(&gateway->key); }

void judge_start(struct gateway *gateway)
{
    struct judge *judge = &gateway->judge;

    memset(judge->members, 0, sizeof judge->members);
    judge->started_ms = judge->due_ms = time_of(gateway);
    judge->verdict = DXS_RIG_WARNING;
}

dmxseal_verdict judge_on_record(void *context, int link, const dmxseal_record *record)
{
    struct gateway *gateway = context;

    return dxs_watch_take(&gateway->judge.watches[link], time_of(gateway), is_full(gateway), record,
                          dxs_switch_link_counts(gateway->sw, link));
}

/* A gateway that has restarted has two links for a while, and the newer is its own. */
static void follow_links(struct gateway *gateway, const dxs_health *to_send)
{
    struct judge *judge = &gateway->judge;
    const uint64_t now = time_of(gateway);
    dmxseal_link_info info = {.size = sizeof info};

    for (int i = 0; i < GATEWAYS_MAX; i++)
        judge->members[i].watch = NULL;
    for (int link = 0; link < LINKS; link++) {
        if (!dmxseal_member_link(gateway->member, now, link, &info))
            continue;

        const int peer = info.address.ip[15] - 1;
        dxs_watch *watch = &judge->watches[link];
        const dxs_watch *other = judge->members[peer].watch;

        dxs_watch_update(watch, now, is_full(gateway), &info,
                         dxs_switch_link_counts(gateway->sw, link));
        if (to_send)
            dxs_watch_send(watch, gateway->member, now, link, to_send);
        judge->known[peer] = true;
        if (!other || other->info.up_since_ms < info.up_since_ms)
            judge->members[peer].watch = watch;
    }
}

static dxs_rig_severity judge_members(struct gateway *gateway)
{
    struct rig *rig = gateway->rig;
    struct judge *judge = &gateway->judge;
    dxs_member_state before[GATEWAYS_MAX];
    dxs_viewpoint us = {.now = time_of(gateway),
                        .started_ms = judge->started_ms,
                        .full_member = true,
                        .state = dxs_switch_state_of(gateway->sw),
                        .universes = dxs_switch_census(gateway->sw, time_of(gateway))};

    dmxseal_member_instance(gateway->member, us.instance);
    for (int i = 0; i < GATEWAYS_MAX; i++) {
        before[i] = judge->members[i].state;
        judge->members[i].expected = judge->known[i];
        judge->members[i].may_read = is_full(&rig->gateways[i]) ? NULL : &rig->gateways[i].may_read;
    }
    judge->verdict = dxs_judge(judge->members, GATEWAYS_MAX, &us);
    dxs_switch_vouch(gateway->sw, us.now, judge->verdict == DXS_RIG_OK);
    for (int i = 0; i < GATEWAYS_MAX; i++)
        if (judge->known[i] && judge->members[i].state != before[i])
            rig_note(rig, "      %d judges %d: %s", gateway->number, i,
                     dxs_member_state_name(judge->members[i].state));
    return judge->verdict;
}

dxs_rig_severity judge_now(struct gateway *gateway)
{
    follow_links(gateway, NULL);
    return judge_members(gateway);
}

void judge_step(struct gateway *gateway)
{
    if (time_of(gateway) < gateway->judge.due_ms)
        return;

    const dxs_health health = dxs_health_of(dxs_switch_state_of(gateway->sw), time_of(gateway));

    gateway->judge.due_ms = time_of(gateway) + DXS_WATCH_TICK_MS;
    follow_links(gateway, &health);
    if (gateway->inside == DESK)
        judge_members(gateway);
}
