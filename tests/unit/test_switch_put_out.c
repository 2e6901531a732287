/* Which of the levels that a gateway puts out are for its own gear, as its health tells it. */
#include "rig/judge.h"
#include "tests/support/switch_fixture.h"

enum { CONSOLE = 1, NODE = 2, OTHER_NODE = 3, FRAME_MS = 25 };

static board *stage(const dmxseal_credential *credential)
{
    board *b = board_forwarding(100, credential);

    board_link(b, 0, NULL);
    b->emitted_count = 0;
    return b;
}

/* Returns how often the gateway asked for that host, as the console would. */
static size_t play(board *b, sample frame, unsigned ms, uint8_t host)
{
    const sample question = sample_arp(CONSOLE, host);
    size_t asked = 0;

    for (unsigned spent = 0; spent < ms; spent += FRAME_MS) {
        board_wait(b, FRAME_MS);
        b->emitted_count = 0;
        assert_int_equal(board_deliver(b, 0, frame), DXS_PASS);
        for (const sample *each = b->emitted; each < b->emitted + b->emitted_count; each++)
            asked += memcmp(each->bytes + ETHERNET_TYPE_AT, question.bytes + ETHERNET_TYPE_AT,
                            question.size - ETHERNET_TYPE_AT) == 0;
    }
    return asked;
}

static dxs_health health(const board *b)
{
    return dxs_health_of(dxs_switch_state_of(b->sw), b->now);
}

static void unicast_counts_once_its_addressee_has_answered(void **state)
{
    board *b = stage(NULL);

    (void)state;
    assert_in_range(play(b, sample_sacn(CONSOLE, NODE, 1), 10000, NODE), 5, 6);
    assert_true(health(b).only_for_others);
    assert_int_equal(health(b).output_idle_ms, DXS_IDLE_FOR_EVER);
    assert_true(dxs_gets_only_others_levels(dxs_switch_state_of(b->sw), b->now));

    board_take(b, sample_arp(NODE, CONSOLE));
    assert_int_equal(play(b, sample_sacn(CONSOLE, NODE, 1), 10000, NODE), 0);
    assert_false(health(b).only_for_others);
    assert_int_equal(health(b).output_idle_ms, 0);

    assert_int_equal(play(b, sample_sacn(CONSOLE, OTHER_NODE, 2), 900, OTHER_NODE), 0);
    assert_true(health(b).only_for_others);
    assert_int_equal(health(b).output_idle_ms, 900);
    board_free(b);
}

static void art_net_may_rest_while_levels_for_others_go_on(void **state)
{
    board *b = stage(NULL);

    (void)state;
    board_take(b, sample_arp(NODE, CONSOLE));
    play(b, sample_artdmx(CONSOLE, NODE, 1), FRAME_MS, NODE);
    play(b, sample_artdmx(CONSOLE, OTHER_NODE, 2), 4000, OTHER_NODE);
    assert_false(dxs_gets_only_others_levels(dxs_switch_state_of(b->sw), b->now));
    play(b, sample_artdmx(CONSOLE, OTHER_NODE, 2), 1000, OTHER_NODE);
    assert_true(dxs_gets_only_others_levels(dxs_switch_state_of(b->sw), b->now));
    board_free(b);
}

static void a_device_with_no_addresses_takes_all_its_levels_for_its_own(void **state)
{
    dmxseal_credential listener = credential_for(1, NODE);

    (void)state;
    listener.subnet_count = 0;

    board *b = stage(&listener);

    assert_int_equal(play(b, sample_sacn(CONSOLE, OTHER_NODE, 1), 3000, OTHER_NODE), 0);
    assert_int_equal(health(b).output_idle_ms, 0);
    board_free(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unicast_counts_once_its_addressee_has_answered),
        cmocka_unit_test(art_net_may_rest_while_levels_for_others_go_on),
        cmocka_unit_test(a_device_with_no_addresses_takes_all_its_levels_for_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
