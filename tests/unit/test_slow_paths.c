/* What a stage sees when its path is narrow, long or lossy, on a pretend clock. */
#include "tests/support/slow_path.h"

enum { KBIT_A_UNIVERSE = 250 };

static const uint32_t delays_ms[] = {1, 20, 100};

static struct slow_path *open_path(unsigned seed, unsigned universes, unsigned loss_percent)
{
    struct slow_path *path = slow_path_open(seed, delays_ms[seed % 3]);

    path->universes = universes;
    path->loss_percent = loss_percent;
    return path;
}

static void loss_that_sending_less_does_not_cure_is_put_up_with(void **state)
{
    enum { SECONDS = 40 };

    (void)state;
    for (unsigned seed = 0; seed < 15; seed++) {
        const unsigned universes = 1U << seed / 3;
        struct slow_path *path = open_path(seed, universes, 5);
        const struct slow_path_result result = slow_path_play(path, 1000 * SECONDS);

        slow_path_close(path);
        assert_false(result.overloaded);
        assert_in_range(result.held_back, 0, universes <= 4 ? 0 : universes * SECONDS * 44 / 50);
    }
}

/* Without pacing, a shallow buffer drops the last universes of every frame. */
static void a_full_buffer_is_not_taken_for_the_paths_own_loss(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 24; seed++) {
        const unsigned universes = 8 + 2 * seed, percent_carried = 30 + seed * 7 % 50;
        struct slow_path *path = open_path(seed, universes, 3);

        path->kbit_per_s = (uint64_t)universes * KBIT_A_UNIVERSE * percent_carried / 100;
        path->buffer_bytes = 4000 + 3 * path->kbit_per_s;

        const struct slow_path_result result = slow_path_play(path, 8000);

        slow_path_close(path);
        assert_in_range(result.darkest_ms, 0, 1000);
        assert_true(result.overloaded);
    }
}

static void a_deep_buffer_is_drained_and_stays_so(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 3; seed++) {
        struct slow_path *path = open_path(seed, 32, 0);

        path->kbit_per_s = 8 * (uint64_t)KBIT_A_UNIVERSE;
        slow_path_play(path, 3000);

        const struct slow_path_result result = slow_path_play(path, 6000);

        slow_path_close(path);
        assert_in_range(result.darkest_ms, 0, 200);
        assert_true(result.overloaded);
    }
}

static void every_frame_flows_again_soon_after_a_fade(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 18; seed++) {
        struct slow_path *path = open_path(seed, 16, 0);

        slow_path_play(path, 300);
        path->kbit_per_s = 100;
        path->buffer_bytes = seed % 2 ? SLOW_PATH_DEEP : 8000;
        slow_path_play(path, 300 + 40 * seed);
        path->kbit_per_s = SLOW_PATH_WIDE;
        path->buffer_bytes = SLOW_PATH_DEEP;
        slow_path_play(path, 1000);

        const struct slow_path_result result = slow_path_play(path, 1000);

        slow_path_close(path);
        assert_int_equal(result.held_back, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loss_that_sending_less_does_not_cure_is_put_up_with),
        cmocka_unit_test(a_full_buffer_is_not_taken_for_the_paths_own_loss),
        cmocka_unit_test(a_deep_buffer_is_drained_and_stays_so),
        cmocka_unit_test(every_frame_flows_again_soon_after_a_fade)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
