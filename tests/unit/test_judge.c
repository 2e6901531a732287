/* The judgement of the rig, with members that are made up and a clock that is too. The rig
 * simulator has real links and hot pairs. */
#include "base/bytes.h"
#include "rig/judge.h"
#include "tests/support/unit.h"

enum { MEMBERS = 3, STEP_MS = 50, START_MS = 100000 };

struct actor {
    dmxseal_link_info info;
    dxs_link_counts counts;
    dxs_watch watch;
    dmxseal_universes read;
    dxs_health health;
    uint64_t output_ms;
    bool dead, deaf, blocked, mute_about_health, fed_elsewhere;
    uint32_t every_ms, timeout_ms; /* How we send it levels. The first is 0 for not at all. */
    unsigned loss_percent, loss_owed;
};

static struct world {
    struct actor actors[MEMBERS];
    dxs_judged judged[MEMBERS];
    dxs_switch_state state;
    dxs_census census;
    dxs_viewpoint us;
    dxs_rig_severity verdict, worst;
} world;

static struct actor *const first = &world.actors[0], *const second = &world.actors[1];

static dmxseal_verdict tell(struct actor *actor, uint8_t type, const uint8_t *body, size_t size,
                            bool we_are_full)
{
    const dmxseal_record record = {.type = type, .body = body, .size = size};

    return dxs_watch_take(&actor->watch, world.us.now, we_are_full, &record, &actor->counts);
}

static void send_levels(struct actor *actor, uint64_t now)
{
    actor->counts.sent = (dxs_flow){actor->counts.sent.packets + 1, now, now + actor->timeout_ms};
    actor->health.tally.sent++;
    actor->loss_owed += actor->loss_percent;
    if (actor->loss_owed >= 100) {
        actor->loss_owed -= 100;
        return;
    }
    actor->health.tally.arrived++;
    if (!actor->blocked && !actor->deaf && !actor->info.profile.standby)
        actor->output_ms = now;
}

static void act(struct actor *actor, uint64_t now)
{
    uint8_t body[DXS_HEALTH_SIZE_MAX];

    if (actor->every_ms && now % actor->every_ms == 0)
        send_levels(actor, now);
    if (actor->fed_elsewhere)
        actor->output_ms = now;
    actor->info.quiet = actor->dead || actor->deaf;
    if (actor->dead)
        return;
    actor->info.heard_ms = now;
    actor->health.output_idle_ms =
        actor->output_ms ? dxs_health_idle(now, actor->output_ms) : DXS_IDLE_FOR_EVER;
    if (now % 1000 == 300 && actor->info.abilities && !actor->mute_about_health)
        assert_int_equal(
            tell(actor, DXS_RECORD_HEALTH, body, dxs_health_encode(body, &actor->health), true),
            DMXSEAL_OK);
}

/* `worst` is the worst verdict of this run. */
static void run(uint32_t ms)
{
    world.worst = DXS_RIG_OK;
    for (const uint64_t end = world.us.now + ms; world.us.now < end;) {
        world.us.now += STEP_MS;
        for (struct actor *actor = world.actors; actor < world.actors + MEMBERS; actor++) {
            act(actor, world.us.now);
            if (world.us.now % DXS_WATCH_TICK_MS == 0)
                dxs_watch_update(&actor->watch, world.us.now, true, &actor->info, &actor->counts);
        }
        if (world.us.now % DXS_WATCH_TICK_MS != 0)
            continue;
        world.verdict = dxs_judge(world.judged, MEMBERS, &world.us);
        world.worst = world.verdict > world.worst ? world.verdict : world.worst;
    }
}

/* Three devices that read sacn:1-2 and are lit. sacn:5 is live as well. */
static int setup(void **state)
{
    const size_t key = DXS_SACN_KEYS_AT + 5;

    (void)state;
    world = (struct world){.us = {.now = START_MS,
                                  .full_member = true,
                                  .instance = {99},
                                  .state = &world.state,
                                  .universes = &world.census},
                           .census = {.live = 1, .sent = {.count = 1}}};
    world.census.sent.bits[key / 32] = 1U << key % 32;
    for (size_t word = key / 32 + 1; word < DXS_COUNT(world.census.sent.before); word++)
        world.census.sent.before[word] = 1;
    for (size_t i = 0; i < MEMBERS; i++) {
        struct actor *actor = &world.actors[i];

        *actor = (struct actor){.info = {.instance = {(uint8_t)(i + 1)},
                                         .up_since_ms = START_MS,
                                         .introduced = true,
                                         .abilities = DMXSEAL_ABLE_HEALTH,
                                         .profile.wants = DMXSEAL_ALL_UNIVERSES},
                                .read = {1, {{DMXSEAL_SACN, 1, 2}}},
                                .health.input_idle_ms = DXS_IDLE_FOR_EVER,
                                .every_ms = STEP_MS,
                                .timeout_ms = 2500};
        world.judged[i] =
            (dxs_judged){.watch = &actor->watch, .may_read = &actor->read, .expected = true};
    }
    run(1500);
    return world.verdict != DXS_RIG_OK;
}

#define expect(index, expected)                                                                    \
    assert_string_equal(dxs_member_state_name(world.judged[index].state), expected)

static void expect_green_for(uint32_t ms)
{
    run(ms);
    assert_int_equal(world.worst, DXS_RIG_OK);
}

static void each_way_of_going_dark_is_a_fault_within_3_s_and_ends_with_its_cause(void **state)
{
    const struct {
        bool *cause;
        const char *state;
    } ways[] = {{&first->dead, "missing"},
                {&first->deaf, "one_way"},
                {&first->blocked, "dark"},
                {&first->info.inside_down, "inside_down"}};

    for (size_t i = 0; i < DXS_COUNT(ways); i++) {
        for (uint32_t phase = 0; phase < 1000; phase += STEP_MS) {
            setup(state);
            expect_green_for(phase);
            *ways[i].cause = true;
            run(3000);
            expect(0, ways[i].state);
            expect(1, "lit");
            assert_int_equal(world.verdict, DXS_RIG_FAULT);
            run(40000);
            expect(0, ways[i].state);
            *ways[i].cause = false;
            run(1500);
            assert_int_equal(world.verdict, DXS_RIG_OK);
        }
    }
}

static void a_member_with_no_link_is_missing_unless_it_is_not_expected(void **state)
{
    (void)state;
    world.judged[0].watch = NULL;
    run(250);
    expect(0, "missing");
    world.judged[0].seeking = true;
    run(250);
    expect(0, "one_way");
    world.judged[0].expected = false;
    expect_green_for(1000);
    expect(0, "away");
}

static void a_guest_that_leaves_or_gets_no_levels_spoils_nothing(void **state)
{
    (void)state;
    world.judged[0].expected = world.judged[1].expected = false;
    first->dead = true;
    second->every_ms = 0;
    expect_green_for(20000);
}

static void a_desk_that_has_just_started_is_neither_green_nor_red(void **state)
{
    (void)state;
    world.us.started_ms = world.us.now;
    world.judged[0].watch = NULL;
    run(2000);
    expect(0, "starting");
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
    run(1000);
    expect(0, "missing");
}

static void a_look_that_rests_is_lit_even_if_a_packet_is_lost(void **state)
{
    (void)state;
    first->every_ms = 4000;
    first->timeout_ms = 5000;
    second->every_ms = 1000;
    run(5000);
    expect_green_for(20000);
    first->loss_percent = 20;
    second->loss_percent = 10;
    run(20000); /* Until the fast packets have left the window. */
    expect_green_for(60000);
}

static void health_that_stops_is_not_taken_for_good_news(void **state)
{
    (void)state;
    first->mute_about_health = true;
    run(3000);
    expect(0, "unconfirmed");
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
}

static void loss_counts_from_5_percent_over_10_s(void **state)
{
    (void)state;
    first->loss_percent = 4;
    expect_green_for(30000);
    assert_int_equal(world.judged[0].outward.percent, 4);
    first->loss_percent = 5;
    run(11000);
    expect(0, "lossy");
    first->loss_percent = 41;
    run(11000);
    assert_int_equal(world.judged[0].outward.percent, 41);
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
    first->loss_percent = 0;
    run(11000);
    assert_int_equal(world.verdict, DXS_RIG_OK);
}

static void counts_that_wrap_or_start_again_are_no_loss(void **state)
{
    (void)state;
    first->health.tally = (dxs_tally){UINT32_MAX - 50, UINT32_MAX - 90};
    second->health.tally.arrived = 0;
    expect_green_for(15000);
}

static void a_member_is_left_with_no_levels_only_while_others_are_sent(void **state)
{
    (void)state;
    first->every_ms = 0;
    run(3000);
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
    run(2000);
    expect(0, "no_levels");
    world.census.live = 0;
    run(250);
    expect(0, "idle");
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
}

static void rights_that_leave_a_member_nothing_show_sooner_than_art_net_may_rest(void **state)
{
    (void)state;
    first->read.ranges[0].last = 5;
    first->every_ms = 4000;
    first->timeout_ms = 5000;
    run(4000);
    expect_green_for(20000);
    first->every_ms = STEP_MS;
    expect_green_for(1000);
    first->read.ranges[0].last = 2;
    first->every_ms = 0;
    run(3000);
    expect(0, "no_levels");
}

static void one_that_another_desk_serves_or_that_wants_nothing_is_well(void **state)
{
    (void)state;
    first->every_ms = second->every_ms = 0;
    first->fed_elsewhere = true;
    second->info.profile.wants.count = 0;
    expect_green_for(20000);
    expect(0, "lit");
    expect(1, "idle");
}

static void unicast_for_others_leaves_a_stage_with_no_levels_and_a_desk_a_source(void **state)
{
    (void)state;
    first->blocked = first->health.only_for_others = true;
    run(3000);
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
    run(20000);
    expect(0, "no_levels");
    assert_int_equal(world.worst, DXS_RIG_WARNING);
    world.judged[0].may_read = NULL;
    first->health.input_idle_ms = 0;
    run(1000);
    expect(0, "source");
    assert_int_equal(world.verdict, DXS_RIG_OK);
}

static void a_standby_is_well_only_while_the_active_gateway_and_every_member_are(void **state)
{
    (void)state;
    world.state = (dxs_switch_state){.standby = true, .vouched_until_ms = world.us.now + 20000};
    world.census = (dxs_census){0};
    for (struct actor *actor = world.actors; actor < world.actors + MEMBERS; actor++) {
        actor->every_ms = 0;
        actor->fed_elsewhere = true;
    }
    run(3000);
    expect_green_for(16000);
    run(1250);
    assert_int_equal(world.verdict, DXS_RIG_WARNING);

    world.state.vouched_until_ms = UINT64_MAX;
    expect_green_for(1000);
    world.state.one_way = true;
    run(250);
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
    world.state.one_way = false;
    first->fed_elsewhere = false; /* As if the active gateway knew nothing of it. */
    run(10000);
    expect(0, "no_levels");
}

static void a_released_member_is_judged_by_its_link_and_its_key(void **state)
{
    (void)state;
    first->info.abilities = 0;
    first->blocked = true;
    expect_green_for(20000);
    expect(0, "unverified");
    first->every_ms = 0;
    run(5000);
    expect(0, "no_levels");
    first->dead = true;
    run(3000);
    expect(0, "missing");
}

static void stand_by(struct actor *standby, const struct actor *active)
{
    standby->info.profile.standby = active != NULL;
    standby->info.stands_in_for[0] = active ? active->info.instance[0] : 0;
}

static void a_pair_is_judged_by_its_inside(void **state)
{
    (void)state;
    stand_by(second, first);
    expect_green_for(20000);
    expect(1, "standby");

    first->dead = true;
    run(350);
    stand_by(second, NULL);
    run(40000);
    expect(0, "spare_down");
    expect(1, "lit");
    assert_int_equal(world.worst, DXS_RIG_WARNING);

    second->blocked = true;
    run(3000);
    expect(0, "missing");
    expect(1, "dark");
}

static void a_standby_for_a_gateway_that_is_not_there_leaves_its_inside_dark(void **state)
{
    (void)state;
    stand_by(second, first);
    second->info.stands_in_for[0] = 77;
    run(3000);
    expect(1, "dark");
}

static void a_device_cannot_excuse_a_member_whose_work_it_may_not_do(void **state)
{
    (void)state;
    second->read.ranges[0].last = 1;
    stand_by(second, first);
    run(1000);
    stand_by(second, NULL);
    first->dead = true;
    run(3000);
    expect(0, "missing");
}

static void a_device_that_copies_an_instance_parts_no_pair(void **state)
{
    struct actor *third = &world.actors[2];

    (void)state;
    first->read.ranges[0].last = 1;
    first->info.instance[0] = second->info.instance[0];
    stand_by(third, second);
    expect_green_for(10000);
    expect(2, "standby");
}

static void a_device_cannot_pass_for_the_desks_spare(void **state)
{
    (void)state;
    first->info.profile.standby = second->info.profile.standby = true;
    first->info.stands_in_for[0] = second->info.stands_in_for[0] = world.us.instance[0];
    second->info.full_member = true;
    world.judged[1].may_read = NULL;
    first->every_ms = second->every_ms = 0;
    run(1000);
    first->dead = second->dead = true;
    run(3000);
    expect(0, "missing");
    expect(1, "spare_down");
}

static void a_members_word_is_held_against_nobody_else(void **state)
{
    (void)state;
    first->health = (dxs_health){.alarm = "loop", .refused.kind = DXS_GEAR_LEVELS};
    run(1000);
    assert_int_equal(world.judged[0].causes,
                     1U << DXS_MEMBER_GEAR_REFUSED | 1U << DXS_MEMBER_ALARM | 1U << DXS_MEMBER_LIT);
    assert_int_equal(world.judged[1].causes, 1U << DXS_MEMBER_LIT);
    assert_int_equal(world.verdict, DXS_RIG_WARNING);
}

static void health_goes_only_to_full_members_and_only_they_may_ask_for_it(void **state)
{
    const uint8_t ask[DXS_TALLY_SIZE] = {1}, tally[DXS_TALLY_SIZE] = {0};
    uint8_t body[DXS_HEALTH_SIZE_MAX];
    const size_t size = dxs_health_encode(body, &first->health);

    (void)state;
    assert_int_equal(tell(first, DXS_RECORD_HEALTH, body, size, false), DMXSEAL_DROP_BAD_RECORD);
    assert_int_equal(tell(first, DXS_RECORD_TALLY, ask, sizeof ask, true), DMXSEAL_DROP_BAD_RECORD);
    assert_int_equal(tell(first, DXS_RECORD_TALLY, tally, sizeof tally, true), DMXSEAL_OK);
    assert_false(first->watch.reporter.asked);
}

static void health_has_the_bytes_of_the_protocol_page(void **state)
{
    const dxs_health health = {.locked = true,
                               .output_idle_ms = 23,
                               .input_idle_ms = DXS_IDLE_FOR_EVER,
                               .tally = {1000, 998},
                               .refused = {DXS_GEAR_LEVELS,
                                           DXS_LACKS_SEND,
                                           DMXSEAL_SACN,
                                           9,
                                           {[10] = 255, 255, 10, 0, 0, 2}},
                               .alarm = "loop"};
    uint8_t expected[] = "\x01\0\0\0\x17\xff\xff\xff\xff\0\0\x03\xe8\0\0\x03\xe6\x01\x01\x02\0\x09"
                         "\0\0\0\0\0\0\0\0\0\0\xff\xff\x0a\0\0\x02\x04loop";
    const size_t size = sizeof expected - 1;
    uint8_t body[DXS_HEALTH_SIZE_MAX];
    dxs_health read;

    (void)state;
    assert_int_equal(dxs_health_encode(body, &health), size);
    assert_memory_equal(body, expected, size);
    for (size_t cut = 0; cut < size; cut++)
        assert_false(dxs_health_decode(&read, expected, cut));
    assert_true(dxs_health_decode(&read, expected, size + 1));
    assert_int_equal(dxs_health_encode(body, &read), size);
    assert_memory_equal(body, expected, size);
    expected[size - 1] = '\x1b';
    assert_false(dxs_health_decode(&read, expected, size));
}

#define test(function) cmocka_unit_test_setup(function, setup)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test(each_way_of_going_dark_is_a_fault_within_3_s_and_ends_with_its_cause),
        test(a_member_with_no_link_is_missing_unless_it_is_not_expected),
        test(a_guest_that_leaves_or_gets_no_levels_spoils_nothing),
        test(a_desk_that_has_just_started_is_neither_green_nor_red),
        test(a_look_that_rests_is_lit_even_if_a_packet_is_lost),
        test(health_that_stops_is_not_taken_for_good_news),
        test(loss_counts_from_5_percent_over_10_s),
        test(counts_that_wrap_or_start_again_are_no_loss),
        test(a_member_is_left_with_no_levels_only_while_others_are_sent),
        test(rights_that_leave_a_member_nothing_show_sooner_than_art_net_may_rest),
        test(one_that_another_desk_serves_or_that_wants_nothing_is_well),
        test(unicast_for_others_leaves_a_stage_with_no_levels_and_a_desk_a_source),
        test(a_standby_is_well_only_while_the_active_gateway_and_every_member_are),
        test(a_released_member_is_judged_by_its_link_and_its_key),
        test(a_pair_is_judged_by_its_inside),
        test(a_standby_for_a_gateway_that_is_not_there_leaves_its_inside_dark),
        test(a_device_cannot_excuse_a_member_whose_work_it_may_not_do),
        test(a_device_that_copies_an_instance_parts_no_pair),
        test(a_device_cannot_pass_for_the_desks_spare),
        test(a_members_word_is_held_against_nobody_else),
        test(health_goes_only_to_full_members_and_only_they_may_ask_for_it),
        test(health_has_the_bytes_of_the_protocol_page),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
