/* The simulator of whole rigs. The same seed always gives the same history, and a single one is
 * printed as it goes.
 *
 *     rig_simulator [FIRST_SEED [COUNT]]
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/simulator/rig/rig.h"

static uint64_t first_seed = 1;
static uint64_t count = 100;
static struct totals totals;

static void the_stage_stays_lit_in_every_history(void **state)
{
    uint64_t failures = 0;

    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        const char *failure = history_run(seed, count == 1, &totals);

        if (failure) {
            printf("seed %" PRIu64 ": %s\n", seed, failure);
            fflush(stdout);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
    assert_true(totals.cues > 0);
    assert_true(totals.long_darknesses > 0 || count < 100);
}

/* In these a gateway starts while its sibling is stalled, which is rare in a random draw. */
static void a_start_during_a_stall_is_no_loop(void **state)
{
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(50272, false, &unused));
    assert_null(history_run(51368, false, &unused));
}

static void a_return_during_a_stall_repeats_no_frame(void **state)
{
    static const uint64_t draws[] = {205, 349, 388, 495, 607, 656, 890, 933};
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(99007, false, &unused));
    for (size_t i = 0; i < sizeof draws / sizeof *draws; i++)
        assert_null(history_run(RETURN_IN_STALL_SEEDS + draws[i], false, &unused));
}

/* In this the desk hands over just as a stage comes back from a long stall. */
static void a_desk_that_stands_by_vouches_for_nobody(void **state)
{
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(1529, false, &unused));
}

/* In this a desk that has restarted first hears of a dark stage from its standby. */
static void a_standby_that_has_just_linked_vouches_for_nobody(void **state)
{
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(2341, false, &unused));
}

/* In these a desk links or forwards again, and a dark stage's last levels are from before that. */
static void old_levels_vouch_for_nobody(void **state)
{
    static const uint64_t seeds[] = {13358, 23632, 25912, 30848, 32675, 38713, 47858, 69036};
    struct totals unused = {0};

    (void)state;
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++)
        assert_null(history_run(seeds[i], false, &unused));
}

/* In this a desk's standby comes back from a stall, and alone reaches both stages. */
static void a_stall_is_not_taken_for_a_slow_link(void **state)
{
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(42851, false, &unused));
}

/* In this a desk restarts and takes over from a sibling that has itself heard no node yet. */
static void far_gear_is_passed_on_at_each_takeover(void **state)
{
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(53059, false, &unused));
}

/* In this a desk restarts and draws one node's unicast, which it sends to the other stage too. */
static void levels_for_another_node_light_no_stage(void **state)
{
    struct totals unused = {0};

    (void)state;
    assert_null(history_run(49323, false, &unused));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stage_stays_lit_in_every_history),
        cmocka_unit_test(a_start_during_a_stall_is_no_loop),
        cmocka_unit_test(a_return_during_a_stall_repeats_no_frame),
        cmocka_unit_test(a_stall_is_not_taken_for_a_slow_link),
        cmocka_unit_test(far_gear_is_passed_on_at_each_takeover),
        cmocka_unit_test(old_levels_vouch_for_nobody),
        cmocka_unit_test(levels_for_another_node_light_no_stage),
        cmocka_unit_test(a_desk_that_stands_by_vouches_for_nobody),
        cmocka_unit_test(a_standby_that_has_just_linked_vouches_for_nobody)};

    if (argc > 1)
        first_seed = strtoull(argv[1], NULL, 10);
    if (argc > 2)
        count = strtoull(argv[2], NULL, 10);

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    printf("%" PRIu64 " histories, %" PRIu64 " faults, %" PRIu64 " simulated seconds, %" PRIu64
           " cues; longest darkness with no allowance %" PRIu64 " ms\n",
           totals.histories, totals.faults, totals.simulated_ms / 1000, totals.cues,
           totals.longest_dark_ms);
    printf("%" PRIu64
           " times a desk's stage was dark for 3 s; longest darkness under an ok verdict %" PRIu64
           " ms\n",
           totals.long_darknesses, totals.longest_green_in_dark_ms);
    return failures;
}
