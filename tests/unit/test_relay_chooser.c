/* How a receiver changes desks: lib/relay/chooser.c. tests/simulator/relay has whole rigs. */
#include "relay/relay.h"
#include "tests/support/unit.h"

enum { OLD, NEW, DESKS };
enum { FAR_AHEAD = 1000 };

static dxs_chooser chooser;
static dxs_relay_choice asked[DESKS];
static uint64_t now;

static void note_choice(void *context, int link, uint8_t type, const uint8_t *body, size_t size)
{
    (void)context;
    assert_int_equal(type, DXS_RECORD_RELAY_CHOICE);
    assert_true(dxs_relay_choice_read(&asked[link], body, size));
}

static void offer(int desk, uint32_t serial, uint8_t rank)
{
    const dxs_relay_offer record = {
        .term = 1, .serial = serial, .count = 1, .origins = {{.id = {7}, .rank = rank}}};

    dxs_chooser_take_offer(&chooser, now, desk, &record);
    dxs_chooser_tick(&chooser, now, note_choice, NULL);
}

/* The old desk is chosen, and its last offer holds a serial that we have not reached. */
static int choose_a_desk_that_runs_ahead(void **state)
{
    (void)state;
    chooser = (dxs_chooser){0};
    asked[OLD] = asked[NEW] = (dxs_relay_choice){0};
    now = 0;
    offer(OLD, 0, DXS_RANK_PARTIAL);
    offer(OLD, asked[OLD].serial + FAR_AHEAD, DXS_RANK_PARTIAL);
    assert_int_equal(asked[OLD].count, 1);
    return 0;
}

static void an_earlier_offer_does_not_confirm_that_a_desk_has_stopped(void **state)
{
    (void)state;
    offer(NEW, 0, DXS_RANK_GOOD);
    assert_int_equal(asked[OLD].count, 0);
    assert_int_equal(asked[NEW].count, 0);

    offer(OLD, asked[OLD].serial - 1, DXS_RANK_PARTIAL);
    assert_int_equal(asked[NEW].count, 0);

    offer(OLD, asked[OLD].serial, DXS_RANK_PARTIAL);
    assert_int_equal(asked[NEW].count, 1);
}

static void an_earlier_offer_does_not_keep_a_silent_desk_from_being_shut_out(void **state)
{
    (void)state;
    while (now < DXS_RELAY_SILENT_MS) {
        now += DXS_RELAY_OFFER_MS;
        offer(NEW, asked[NEW].serial, DXS_RANK_PARTIAL);
    }
    assert_int_equal(asked[NEW].count, 1);
    assert_false(dxs_chooser_admits(&chooser, now, OLD));

    offer(OLD, asked[OLD].serial, DXS_RANK_PARTIAL);
    assert_true(dxs_chooser_admits(&chooser, now, OLD));
}

#define test(name) cmocka_unit_test_setup(name, choose_a_desk_that_runs_ahead)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test(an_earlier_offer_does_not_confirm_that_a_desk_has_stopped),
        test(an_earlier_offer_does_not_keep_a_silent_desk_from_being_shut_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
