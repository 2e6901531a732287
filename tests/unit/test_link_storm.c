/* Seeded storms: loss, delay, duplicates, replays, cuts and restarts while rekeys come fast.
 * No cue may arrive twice, out of order or late, and light must return within a second.
 * `test_link_storm FIRST COUNT` runs other seeds. */
#include <stdlib.h>

#include "tests/support/show.h"

enum { PLAYERS = 4, FULL_MEMBERS = 2, MAX_AGE_MS = 500 };

struct weather {
    uint64_t loss_percent, copy_percent, delay_ms;
};

static uint64_t first_seed = 1;
static uint64_t seed_count = 25;

static uint64_t below(struct show *show, uint64_t limit)
{
    return seeded_next(&show->random) % limit;
}

static void storm(struct show *show, struct datagram *datagram)
{
    const struct weather *weather = show->context;

    if (below(show, 100) < weather->copy_percent) {
        datagram->due = show->now + 1 + below(show, 1000);
        show_post(show, datagram);
    }
    datagram->due = show->now + 1 + below(show, weather->delay_ms);
    if (below(show, 100) < weather->loss_percent)
        datagram->due = SHOW_NEVER;
}

static void cue_everyone(struct show *show)
{
    for (size_t a = 0; a < PLAYERS; a++)
        for (size_t b = 0; b < PLAYERS; b++)
            if (a != b)
                player_cue(&show->players[a], &show->players[b]);
}

static void misfortune(struct show *show)
{
    struct player *player = &show->players[below(show, PLAYERS)];
    const uint64_t dice = below(show, 200);

    if (dice == 0)
        player_start(player);
    else if (dice < 3)
        player->unplugged = !player->unplugged;
    else if (show->logged > 0)
        show_deliver(show, &show->log[show->logged - 1 - below(show, show->logged) / (1 + dice)]);
}

static void expect_all_lit(struct show *show, uint64_t seed)
{
    for (size_t a = 0; a < PLAYERS; a++) {
        struct player *player = &show->players[a];
        const uint32_t before = player->cues_received;

        for (size_t b = 0; b < PLAYERS; b++)
            if (a != b)
                player_cue(&show->players[b], player);
        show_run(show, 1);
        if (player->cues_received - before != (a < FULL_MEMBERS ? PLAYERS - 1 : FULL_MEMBERS))
            fail_msg("seed %llu: player %zu is still dark", (unsigned long long)seed, a);
        if (player->disorders > 0 || player->oldest_cue_ms > MAX_AGE_MS)
            fail_msg("seed %llu: player %zu took %u cues out of order, the oldest after %llu ms",
                     (unsigned long long)seed, a, player->disorders,
                     (unsigned long long)player->oldest_cue_ms);
    }
}

static void run_storm(struct show *show, uint64_t seed)
{
    static const uint64_t delays[] = {1, 20, 200, 900};

    show->random = seed;

    struct weather weather = {below(show, 60), below(show, 30), delays[below(show, 4)]};

    for (size_t i = 0; i < PLAYERS; i++) {
        const dmxseal_key key = i < FULL_MEMBERS ? show->key : show_issue(show, &show->key, "node");
        struct player *player = show_add(show, &key);

        player->config.max_links = i < FULL_MEMBERS ? PLAYERS - 1 : FULL_MEMBERS;
        player->config.rekey_ms = 100 + (uint32_t)below(show, 2000);
        player_start(player);
    }
    show->meddle = storm;
    show->context = &weather;
    for (uint64_t left = 100 + below(show, 400); left > 0; left--) {
        cue_everyone(show);
        misfortune(show);
        show_run(show, 20);
    }
    show->meddle = NULL;
    for (size_t i = 0; i < PLAYERS; i++)
        show->players[i].unplugged = false;
    for (size_t i = 0; i < show->logged; i++)
        show->log[i].due = SHOW_NEVER; /* The faults stop now: nothing is still being held. */
    show_run(show, 1000);
    expect_all_lit(show, seed);
}

static void promises_hold_through_storms(void **state)
{
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        assert_int_equal(show_setup(state), 0);
        run_storm(*state, seed);
        show_teardown(state);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(promises_hold_through_storms)};

    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        seed_count = strtoull(argv[2], NULL, 10);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
