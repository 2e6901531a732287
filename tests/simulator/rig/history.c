/* One history: a rig drawn at random, faults that come and go, and the promises that must hold. */
#include <stdlib.h>

#include "tests/simulator/rig/rig.h"
#include "tests/support/switch_fixture.h"

enum {
    DARK_MS = 1000,
    GAP_MS = 150, /* Once a stage is lit, no more than a handover or a reordering may cost. */
    PASSED_ON_MS =
        500, /* For the probes of a pair to list a node that has spoken for the first time. */
    SLOW_MAX_MS = 300,
    ROUND_TRIPS_ALLOWED = 6,
    FAULTS_MAX = 5,
    UNNOTICED_MS = 3000, /* Promise P9. */
    GREEN_MS = 2000      /* How soon a rig with no fault is said to be well. */
};

enum fault_kind { OFF, STALL, INSIDE_PULLED, OUTSIDE_PULLED, CUT, DEAF, MUTE, FAULT_KINDS };

struct fault {
    enum fault_kind kind;
    int gateway, other; /* A cut lies between two. */
    bool to_other, from_other;
    uint64_t from_ms, until_ms;
};

struct history {
    struct rig rig;
    bool two_networks;
    uint32_t slow_ms; /* The round trip of the one slow gateway, or 0. */
    size_t fault_count;
    struct fault faults[FAULTS_MAX];
    uint64_t changed_ms;
    uint64_t excused_ms[2][INSIDES_MAX]; /* When each desk last could not know of a darkness. */
    uint32_t relearn_ms; /* How long unicast may wait for a node to speak, once that can happen. */
};

static void add_inside(struct history *history, const dmxseal_key *show, bool pair)
{
    struct rig *rig = &history->rig;
    const int inside = rig->inside_count++;
    const bool devices = inside != DESK && rig_random(rig, 3) == 0;

    for (int i = 0; i < 1 + pair; i++) {
        struct gateway *gateway = &rig->gateways[rig->gateway_count];
        dmxseal_credential credential = credential_for((uint16_t)inside, (uint8_t)(inside + 1));

        gateway->rig = rig;
        gateway->number = rig->gateway_count++;
        gateway->inside = inside;
        gateway->network = history->two_networks ? i : 0;
        gateway->key = *show;
        gateway->may_read = credential.read;
        memcpy(credential.name, "stage", sizeof "stage");
        credential.salt[0] = (uint8_t)gateway->number;
        if (devices)
            assert_true(dmxseal_key_issue(&gateway->key, show, &credential));
        rig_note(rig, "gateway %d has a %s key, on inside %d and network %d", gateway->number,
                 devices ? "device" : "show", inside, gateway->network);
    }
}

static void draw_rig(struct history *history)
{
    struct rig *rig = &history->rig;
    const uint32_t stages = 1 + rig_random(rig, INSIDES_MAX - 1);
    dmxseal_key show;

    dmxseal_key_create(&show, (const uint8_t[32]){1, 2, 3});
    history->two_networks = rig_random(rig, 4) == 0;
    rig->unicast = rig_random(rig, 3) == 0;
    rig->reorder_ms = rig_random(rig, 4) == 0 ? 2 : 0;
    for (uint32_t i = 0; i <= stages; i++)
        add_inside(history, &show, history->two_networks || rig_random(rig, 3) > 0);
    if (rig_random(rig, 4) == 0) {
        struct gateway *slow = &rig->gateways[rig_random(rig, (uint32_t)rig->gateway_count)];

        history->slow_ms = 1 + rig_random(rig, SLOW_MAX_MS);
        slow->faults.slow_in_ms = history->slow_ms * rig_random(rig, 3) / 2;
        slow->faults.slow_out_ms = history->slow_ms - slow->faults.slow_in_ms;
        rig_note(rig, "gateway %d is %u ms slower in, and %u ms out", slow->number,
                 slow->faults.slow_in_ms, slow->faults.slow_out_ms);
    }
    rig_note(rig, "levels are %s; the outside reorders by %u ms",
             rig->unicast ? "unicast" : "multicast", rig->reorder_ms);
}

static bool is_one_way(const struct fault *fault)
{
    return fault->kind == DEAF || fault->kind == MUTE;
}

static bool touches(const struct rig *rig, const struct fault *fault, int inside)
{
    const int one = rig->gateways[fault->gateway].inside;
    const int other = fault->kind == CUT ? rig->gateways[fault->other].inside : one;

    return one == inside || other == inside || one == DESK || other == DESK;
}

/* Two gateways that cannot talk cannot agree. So an inside that fails one way is the only fault of
 * its pair and of the desk, and on a stage the other gateway must be on the same outside network.
 */
static bool is_within_promise(const struct history *history, const struct fault *fault)
{
    const struct rig *rig = &history->rig;
    const int inside = rig->gateways[fault->gateway].inside;

    if (is_one_way(fault) && history->two_networks && inside != DESK)
        return false;
    for (const struct fault *other = history->faults; other < fault; other++) {
        if (other->until_ms + DARK_MS < fault->from_ms)
            continue;
        if ((is_one_way(fault) && touches(rig, other, inside)) ||
            (is_one_way(other) && touches(rig, fault, rig->gateways[other->gateway].inside)) ||
            (other->gateway == fault->gateway && other->kind == fault->kind))
            return false;
    }
    return true;
}

/* Returns when the last has ended. */
static uint64_t draw_faults(struct history *history, uint64_t from_ms)
{
    struct rig *rig = &history->rig;
    const uint32_t gateways = (uint32_t)rig->gateway_count;
    uint64_t end_ms = from_ms;

    for (uint32_t left = 1 + rig_random(rig, FAULTS_MAX); left > 0; left--) {
        struct fault *fault = &history->faults[history->fault_count];
        const uint32_t ways = 1 + rig_random(rig, 3);

        fault->kind = (enum fault_kind)rig_random(rig, FAULT_KINDS);
        fault->gateway = (int)rig_random(rig, gateways);
        fault->other = (int)rig_random(rig, gateways);
        fault->to_other = ways & 1;
        fault->from_other = ways & 2;
        fault->from_ms = from_ms += 1 + rig_random(rig, 1500);
        fault->until_ms = from_ms + 1 + rig_random(rig, rig_random(rig, 3) == 0 ? 600 : 3000);
        if (rig->seed % 2 == 1 && fault->until_ms - from_ms > 1000)
            fault->until_ms += UNNOTICED_MS;
        if (!is_within_promise(history, fault))
            continue;
        history->fault_count++;
        end_ms = fault->until_ms > end_ms ? fault->until_ms : end_ms;
    }
    return end_ms;
}

/* One of a pair comes back while the other stalls, which is rare in a random draw. */
static uint64_t draw_return_in_stall(struct history *history, uint64_t from_ms)
{
    static const enum fault_kind absences[] = {OFF, INSIDE_PULLED, STALL};
    struct rig *rig = &history->rig;
    const int one = (int)rig_random(rig, (uint32_t)rig->gateway_count);
    const int inside = rig->gateways[one].inside;
    const int other = one > 0 && rig->gateways[one - 1].inside == inside ? one - 1 : one + 1;
    struct fault *absence = &history->faults[0], *stall = &history->faults[1];

    if (other == rig->gateway_count || rig->gateways[other].inside != inside)
        return draw_faults(history, from_ms);
    *absence = (struct fault){.kind = absences[rig_random(rig, 3)], .gateway = one};
    absence->from_ms = from_ms + 200 + rig_random(rig, 100);
    absence->until_ms = absence->from_ms + 1 + rig_random(rig, 800);
    *stall = (struct fault){.kind = STALL, .gateway = other};
    stall->from_ms = absence->until_ms - 150 + rig_random(rig, 300);
    stall->until_ms = stall->from_ms + 50 + rig_random(rig, 350);
    history->fault_count = 2;
    return stall->until_ms > absence->until_ms ? stall->until_ms : absence->until_ms;
}

static void apply(struct history *history, const struct fault *fault, bool on)
{
    static const char *const names[FAULT_KINDS] = {
        "power cut", "stall", "inside cable pulled", "outside cable pulled", "cut", "deaf", "mute"};
    struct rig *rig = &history->rig;
    struct gateway *gateway = &rig->gateways[fault->gateway];
    struct faults *faults = &gateway->faults;
    bool *const flags[FAULT_KINDS] = {
        &faults->off, &faults->stalled, &faults->inside_pulled, &faults->outside_pulled,
        NULL,         &faults->deaf,    &faults->mute};

    history->changed_ms = rig->now;
    rig_note(rig, "%s: %s at %d", on ? "FAULT" : "MENDED", names[fault->kind], fault->gateway);
    if (fault->kind == CUT) {
        rig_note(rig, "%s%s%d", fault->to_other ? "to " : "", fault->from_other ? "from " : "",
                 fault->other);
        faults->cut_to[fault->other] = on && fault->to_other;
        rig->gateways[fault->other].faults.cut_to[fault->gateway] = on && fault->from_other;
        return;
    }
    *flags[fault->kind] = on;
    /* Such a gateway may not know a silent node's MAC address, so cannot draw its unicast. */
    if (rig->unicast && gateway->inside == DESK &&
        (on ? is_one_way(fault) && rig->now < NODE_SPEAKS_MS + PASSED_ON_MS
            : fault->kind == OFF || is_one_way(fault)))
        history->relearn_ms = NODE_SPEAKS_MS;
    if (fault->kind == INSIDE_PULLED)
        inside_forget_port(rig, gateway);
    if (fault->kind == OFF)
        (on ? gateway_stop : gateway_start)(gateway);
}

static bool works(const struct gateway *gateway)
{
    const struct faults *faults = &gateway->faults;

    return !faults->off && !faults->stalled && !faults->inside_pulled && !faults->deaf &&
           !faults->mute;
}

/* The stages that a gateway at the desk has a working path to, as bits. */
static unsigned stages_reached(const struct rig *rig, const struct gateway *desk)
{
    unsigned stages = 0;

    for (const struct gateway *to = rig->gateways; to < rig->gateways + rig->gateway_count; to++)
        if (to->inside != DESK && works(desk) && works(to) && outside_carries(desk, to) &&
            outside_carries(to, desk))
            stages |= 1U << to->inside;
    return stages;
}

/* One gateway works for the desk at a time. So if each of two reaches a stage that the other does
 * not, only those that both reach are owed light. */
static unsigned stages_owed(const struct rig *rig)
{
    const unsigned first = stages_reached(rig, &rig->gateways[0]);
    const unsigned second =
        rig->gateways[1].inside == DESK ? stages_reached(rig, &rig->gateways[1]) : 0;

    return (first & ~second) && (second & ~first) ? first & second : first | second;
}

static void check_light(struct history *history, struct totals *totals)
{
    struct rig *rig = &history->rig;
    const unsigned owed = stages_owed(rig);

    for (int stage = DESK + 1; stage < rig->inside_count; stage++) {
        const uint64_t lit_ms = rig->insides[stage].lit_ms;
        const uint64_t since = lit_ms > history->changed_ms ? lit_ms : history->changed_ms;

        if (!(owed >> stage & 1))
            continue;
        if (history->slow_ms + history->relearn_ms == 0 &&
            rig->now - since > totals->longest_dark_ms)
            totals->longest_dark_ms = rig->now - since;
        if (rig->now - history->changed_ms >
                DARK_MS + ROUND_TRIPS_ALLOWED * history->slow_ms + history->relearn_ms &&
            rig->now - lit_ms > GAP_MS + 2 * history->slow_ms)
            rig_fail(rig, "a stage was dark although a working path existed", stage);
    }
}

/* A gateway cannot know that what it puts out is lost, unless it has a sibling to tell it. */
static bool is_mute_alone(const struct rig *rig, int stage)
{
    int mute = 0, working = 0;

    for (const struct gateway *each = rig->gateways; each < rig->gateways + rig->gateway_count;
         each++) {
        mute += each->inside == stage && each->faults.mute;
        working += each->inside == stage && works(each);
    }
    return mute > 0 && working == 0;
}

static bool is_expected_by(const struct gateway *desk, int stage)
{
    for (int i = 0; i < desk->rig->gateway_count; i++)
        if (desk->judge.known[i] && desk->rig->gateways[i].inside == stage)
            return true;
    return false;
}

/* P9. A desk is asked at every millisecond of a long darkness, as a status would ask it. */
static void check_verdict(struct history *history, struct gateway *desk, struct totals *totals)
{
    struct rig *rig = &history->rig;

    for (int stage = DESK + 1; stage < rig->inside_count; stage++) {
        if (is_mute_alone(rig, stage) || !is_expected_by(desk, stage))
            history->excused_ms[desk->number][stage] = rig->now;

        const uint64_t lit_ms = rig->insides[stage].lit_ms;
        const uint64_t excused_ms = history->excused_ms[desk->number][stage];
        const uint64_t dark_ms = rig->now - (lit_ms > excused_ms ? lit_ms : excused_ms);

        totals->long_darknesses += dark_ms == UNNOTICED_MS;
        if (dark_ms < DARK_MS || desk->faults.off || desk->faults.stalled ||
            (dark_ms < UNNOTICED_MS ? desk->judge.verdict : judge_now(desk)) != DXS_RIG_OK)
            continue;
        if (dark_ms > totals->longest_green_in_dark_ms)
            totals->longest_green_in_dark_ms = dark_ms;
        if (dark_ms >= UNNOTICED_MS)
            rig_fail(rig, "the verdict was ok although a stage had been dark for 3 s", stage);
    }
}

/* Until the first fault, no desk may find anything wrong with a member, and each is soon content.
 * A standby asks for no health, so it may learn a report later that a node has first spoken. */
static void check_no_false_alarm(struct history *history)
{
    struct rig *rig = &history->rig;
    bool content = true;

    for (struct gateway *desk = rig->gateways; desk->inside == DESK; desk++) {
        content &=
            desk->judge.verdict == DXS_RIG_OK ||
            (rig->unicast && dxs_switch_state_of(desk->sw)->standby &&
             rig->now <= GREEN_MS + DXS_HEALTH_MS + 2 * ROUND_TRIPS_ALLOWED * history->slow_ms);
        for (int i = 0; i < rig->gateway_count; i++)
            if (desk->judge.known[i] && desk->judge.members[i].state < DXS_MEMBER_STARTING)
                rig_fail(rig, "a member of a healthy rig was found at fault",
                         rig->gateways[i].inside);
    }
    if (!content && rig->now > GREEN_MS + 2 * ROUND_TRIPS_ALLOWED * history->slow_ms)
        rig_fail(rig, "the verdict on a healthy rig was not ok", DESK);
}

const char *history_run(uint64_t seed, bool verbose, struct totals *totals)
{
    static struct history history;
    struct rig *rig = &history.rig;

    history = (struct history){.rig = {.seed = seed, .random = seed, .verbose = verbose}};
    draw_rig(&history);

    const uint64_t settle_ms = DARK_MS + ROUND_TRIPS_ALLOWED * history.slow_ms + GAP_MS;
    const uint64_t end_ms =
        (seed < RETURN_IN_STALL_SEEDS ? draw_faults : draw_return_in_stall)(&history, settle_ms) +
        settle_ms;

    for (int i = 0; i < rig->gateway_count; i++)
        gateway_start(&rig->gateways[i]);
    while (rig->now < end_ms + history.relearn_ms && !rig->failure) {
        for (const struct fault *fault = history.faults;
             fault < history.faults + history.fault_count; fault++)
            if (rig->now == fault->from_ms || rig->now == fault->until_ms)
                apply(&history, fault, rig->now == fault->from_ms);
        rig_step(rig);
        check_light(&history, totals);
        for (struct gateway *desk = rig->gateways; desk->inside == DESK; desk++)
            check_verdict(&history, desk, totals);
        if (history.changed_ms == 0)
            check_no_false_alarm(&history);
    }
    for (int i = 0; i < rig->gateway_count; i++)
        gateway_stop(&rig->gateways[i]);
    totals->histories++;
    totals->faults += history.fault_count;
    totals->simulated_ms += rig->now;
    totals->cues += rig->cues_shown;
    return rig->failure;
}
