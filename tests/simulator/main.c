/* The deterministic simulator. The same seed always gives the same run.
 *
 *     simulator [FIRST_SEED [COUNT [DAYS]]]
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/simulator/scenario.h"

static uint64_t first_seed = 1;
static uint64_t count = 200;
static uint32_t days;
static struct totals totals;

static void promises_hold_in_every_scenario(void **state)
{
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++)
        scenario_run(seed, days, &totals);
    assert_true(totals.cues > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(promises_hold_in_every_scenario)};

    if (argc > 1)
        first_seed = strtoull(argv[1], NULL, 10);
    if (argc > 2)
        count = strtoull(argv[2], NULL, 10);
    if (argc > 3)
        days = (uint32_t)strtoul(argv[3], NULL, 10);

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    printf("%" PRIu64 " scenarios, %" PRIu64 " simulated seconds, %" PRIu64 " cues, %" PRIu64
           " rekeys, %" PRIu64 " refusals\n",
           totals.scenarios, totals.simulated_ms / 1000, totals.cues, totals.rekeys,
           totals.refusals);
    return failures;
}
