/* Which frames a switch may forward when it has just started, or has stalled. */
#include "tests/support/switch_fixture.h"

enum { CONSOLE = 1, TO_DESK = 5, LISTEN_MS = 150 };

static bool is_forwarding(const board *b) { return dxs_switch_state_of(b->sw)->forwarding; }

/* `age_ms` is what the link says, which is more than the true age by the delay of a ping. */
static dxs_switch_verdict deliver_aged(board *b, uint32_t age_ms)
{
    const sample frame = sample_sacn(CONSOLE, OWN_GROUP, 1);
    const dmxseal_packet packet = {
        .frame = frame.bytes, .frame_size = frame.size, .age_ms = age_ms};

    return dxs_switch_from_link(b->sw, b->now, TO_DESK, &packet, &b->out);
}

static void hand_over(board *from, board *to)
{
    for (size_t i = 0; i < from->emitted_count; i++)
        board_take(to, from->emitted[i]);
    from->emitted_count = 0;
}

static void run_cabled(board *a, board *b, int ms)
{
    for (; ms > 0; ms--) {
        hand_over(a, b);
        hand_over(b, a);
        board_wait(a, 1);
        board_wait(b, 1);
    }
}

static void start_pair(board **active, board **spare)
{
    *active = board_forwarding(2, NULL);
    *spare = board_listening(1, NULL, true);
    board_link(*active, TO_DESK, NULL);
    board_link(*spare, TO_DESK, NULL);
    run_cabled(*active, *spare, 1000);
    assert_true(is_forwarding(*active));
}

static void a_gateway_that_starts_alone_forwards_from_its_first_moment(void **state)
{
    board *b = board_listening(1, NULL, true);

    (void)state;
    board_link(b, TO_DESK, NULL);
    board_wait(b, LISTEN_MS);
    assert_true(is_forwarding(b));
    assert_int_equal(deliver_aged(b, 3), DXS_PASS);
    assert_int_equal(deliver_aged(b, 400), DXS_PASS);
    board_free(b);
}

/* A sibling that it has never heard may have been at work until the cable was put back. */
static void a_lone_gateway_forwards_what_was_captured_since_its_cable_came_back(void **state)
{
    board *b = board_forwarding(1, NULL);

    (void)state;
    board_link(b, TO_DESK, NULL);
    dxs_switch_port(b->sw, b->now, false);
    board_wait(b, 1000);
    dxs_switch_port(b->sw, b->now, true);
    board_wait(b, LISTEN_MS);
    assert_int_equal(deliver_aged(b, LISTEN_MS), DXS_PASS);
    assert_int_equal(deliver_aged(b, LISTEN_MS + 1), DXS_LISTENING);
    board_free(b);
}

static void a_stall_while_listening_leaves_time_to_read_the_probes(void **state)
{
    board *active = board_forwarding(2, NULL), *b = board_listening(1, NULL, true);

    (void)state;
    board_wait(b, 0);
    hand_over(b, active);
    b->now += 200;
    dxs_switch_tick(b->sw, b->now);
    assert_false(is_forwarding(b));
    hand_over(active, b);
    board_wait(b, 10);
    assert_true(dxs_switch_state_of(b->sw)->standby);
    board_free(active);
    board_free(b);
}

static void a_sibling_whose_cable_is_back_is_answered_at_once(void **state)
{
    board *active, *spare;

    (void)state;
    start_pair(&active, &spare);
    run_cabled(active, spare, 20);
    dxs_switch_port(spare->sw, spare->now, false);
    dxs_switch_port(spare->sw, spare->now, true);
    run_cabled(active, spare, 10);
    board_wait(spare, 200);
    assert_false(is_forwarding(spare));
    board_free(active);
    board_free(spare);
}

static dxs_switch_verdict after_stall_in_a_pair(int phase_ms, uint32_t stall_ms)
{
    board *active, *spare;

    start_pair(&active, &spare);
    run_cabled(active, spare, phase_ms);
    active->now += stall_ms;

    const dxs_switch_verdict waited = deliver_aged(active, stall_ms);

    board_wait(active, 23);
    assert_int_equal(deliver_aged(active, 3), DXS_PASS);
    board_free(active);
    board_free(spare);
    return waited;
}

static void a_pair_drops_what_waited_only_if_a_newcomer_may_have_started(void **state)
{
    (void)state;
    for (int phase_ms = 0; phase_ms < 100; phase_ms += 11) {
        assert_int_equal(after_stall_in_a_pair(phase_ms, 90), DXS_PASS);
        assert_int_equal(after_stall_in_a_pair(phase_ms, LISTEN_MS), DXS_LISTENING);
    }
}

static void a_lone_gateway_forwards_what_waited_out_a_stall(void **state)
{
    board *b = board_forwarding(1, NULL);

    (void)state;
    board_link(b, TO_DESK, NULL);
    b->now += 450;
    assert_int_equal(deliver_aged(b, 450), DXS_PASS);
    board_free(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gateway_that_starts_alone_forwards_from_its_first_moment),
        cmocka_unit_test(a_lone_gateway_forwards_what_was_captured_since_its_cable_came_back),
        cmocka_unit_test(a_stall_while_listening_leaves_time_to_read_the_probes),
        cmocka_unit_test(a_sibling_whose_cable_is_back_is_answered_at_once),
        cmocka_unit_test(a_pair_drops_what_waited_only_if_a_newcomer_may_have_started),
        cmocka_unit_test(a_lone_gateway_forwards_what_waited_out_a_stall),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
