/* The rig list of full members that link, restart, share names and merge their lists. */
#include "base/bytes.h"
#include "gateway/rig/roster_wire.h"
#include "platform/folder.h"
#include "tests/support/membership_fixture.h"

static struct problem problem;

static struct site *start_desk(struct show *show, const char *name)
{
    return site_start(site_add(show, &show->key, name));
}

static struct player *start_device(struct show *show, const char *name)
{
    const dmxseal_key key = show_issue(show, &show->key, name);

    return show_join(show, &key);
}

/* A full member that tells no id, like a gateway of release 0.1.0. */
static void start_released(struct player *player, const char *name)
{
    dmxseal_profile profile = {0};

    snprintf(profile.name, sizeof profile.name, "%s", name);
    player_start(player);
    assert_true(dmxseal_member_set_profile(player->member, &profile));
}

static struct roster_member *named(const struct site *site, const char *name)
{
    struct roster_member *member = roster_look_up(site->roster, name, &problem);

    if (!member)
        fail_msg("%s", problem.text);
    return member;
}

#define assert_rig(site, expected, heard)                                                          \
    do {                                                                                           \
        assert_int_equal(count_expected(site, false), expected);                                   \
        assert_int_equal(count_expected(site, true), heard);                                       \
    } while (0)

static size_t count_expected(const struct site *site, bool only_heard)
{
    size_t count = 0;

    for (const struct roster_member *member = NULL; (member = roster_next(site->roster, member));)
        count += member->standing == STANDING_EXPECTED &&
                 (!only_heard || roster_member_is_heard(member));
    return count;
}

static void retire(const struct site *site, const char *name)
{
    json_t *reply = membership_retire(site->membership, name, &problem);

    assert_non_null(reply);
    json_decref(reply);
}

static void drop_a_third(struct show *show, struct datagram *datagram)
{
    if (seeded_next(&show->random) % 3 == 0)
        datagram->due = SHOW_NEVER;
}

static void a_member_is_remembered_whole_after_its_link_and_the_desk_have_gone(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk");
    dmxseal_rights rights = {.size = sizeof rights,
                             .credential = {.salt = {1}, .name = "guest", .send = {1, {{2, 7, 9}}}},
                             .lifetime_s = 60,
                             .timecode = true};
    dmxseal_key key;

    assert_true(dmxseal_key_issue_rights(&key, &show->key, &rights) &&
                dmxseal_key_rights(&key, &rights));

    struct player *guest = show_join(show, &key), *truss = start_device(show, "truss");

    sites_run(show, 500);
    named(desk, "truss")->pin = (struct roster_pin){.pinned = true, .identity = {7}};
    roster_changed(desk->roster, named(desk, "truss"));
    player_stop(guest);
    player_stop(truss);
    sites_run(show, 40000);

    const struct roster_member before = *named(desk, "truss");

    site_stop(desk);
    site_start(desk);
    assert_rig(desk, 1, 0);

    const struct roster_member *after = named(desk, "TRUSS");

    assert_true(after->device && after->first_seen_ms == before.first_seen_ms &&
                after->last_seen_ms == before.last_seen_ms && after->first_seen_ms > 0);
    assert_memory_equal(after->id, truss->device_id, DMXSEAL_ID_SIZE);
    assert_memory_equal(&after->rights, &before.rights, sizeof rights);
    assert_memory_equal(&after->pin, &before.pin, sizeof before.pin);
    assert_ptr_equal(roster_last_at(desk->roster, &truss->address), after);
    assert_string_equal(after->version, dmxseal_version());
    assert_int_equal(named(desk, "guest")->standing, STANDING_GUEST);
    assert_memory_equal(&named(desk, "guest")->rights, &rights, sizeof rights);
}

/* The show's clock races ahead of the time of day, so a date that is worked out anew differs. */
static void a_missing_member_keeps_the_time_at_which_it_was_last_seen(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk");
    struct player *truss = start_device(show, "truss");

    sites_run(show, 500);
    truss->unplugged = true;
    sites_run(show, 3000);

    const uint64_t last_seen_ms = named(desk, "truss")->last_seen_ms;

    assert_true(last_seen_ms > 0);
    for (int second = 0; second < 40; second++) {
        sites_run(show, 1000);
        assert_int_equal(named(desk, "truss")->last_seen_ms, last_seen_ms);
    }
    assert_int_equal(named(desk, "truss")->link, DMXSEAL_NO_LINK);
}

static void a_desk_that_stops_before_a_link_is_lost_keeps_when_it_was_last_heard(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk");
    struct player *truss = start_device(show, "truss");

    sites_run(show, 500);
    truss->unplugged = true;
    sites_run(show, 1200);
    assert_true(roster_member_is_heard(named(desk, "truss")));

    /* The time of day has hardly moved, so put the date back as the show's clock would have. */
    const uint64_t last_seen_ms = named(desk, "truss")->last_seen_ms -= 1200;

    site_stop(desk);
    site_start(desk);
    assert_int_equal(named(desk, "truss")->last_seen_ms, last_seen_ms);
}

static void a_retired_member_is_expected_again_only_when_it_links_again(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk"), *spare = start_desk(show, "spare");
    struct player *truss = start_device(show, "truss");

    sites_run(show, 1000);
    retire(desk, "truss");
    sites_run(show, 5000);
    assert_int_equal(named(desk, "truss")->standing, STANDING_RETIRED);
    assert_int_equal(named(spare, "truss")->standing, STANDING_RETIRED);
    truss->unplugged = true;
    sites_run(show, 3000);
    truss->unplugged = false;
    sites_run(show, 2000);
    assert_rig(desk, 2, 2);
    assert_rig(spare, 2, 2);
    assert_true(named(spare, "truss")->pin.was_retired);

    site_revoke(desk, truss->device_id);
    sites_run(show, 2000);
    assert_int_equal(named(spare, "truss")->standing, STANDING_REVOKED);
    assert_null(membership_retire(desk->membership, "truss", &problem));
}

static void an_old_list_cannot_undo_a_retirement_but_a_later_link_can(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk"), *spare = start_desk(show, "spare");
    struct player *gone = start_device(show, "gone"), *back = start_device(show, "back");

    sites_run(show, 1000);
    site_stop(spare);
    player_stop(gone);
    player_stop(back);
    sites_run(show, 3000);
    retire(desk, NULL);
    site_stop(desk);
    site_start(spare);
    player_start(back);
    sites_run(show, 1000);
    back->unplugged = true; /* So that only the spare has heard it when the lists meet. */
    site_start(desk);
    sites_run(show, 1500);
    for (struct site *site = desk; site <= spare; site++) {
        assert_int_equal(named(site, "gone")->standing, STANDING_RETIRED);
        assert_int_equal(named(site, "back")->standing, STANDING_EXPECTED);
    }
}

static void a_spare_learns_a_large_rig_and_the_lock_over_a_bad_link(void **state)
{
    enum { MEMBERS = 2000 };
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk");
    uint8_t id[DMXSEAL_ID_SIZE];

    for (uint64_t number = 1; number <= MEMBERS; number++) {
        store_be64(id, number);

        struct roster_member *member = roster_add(desk->roster, id, false);

        member->device = true;
        member->first_seen_ms = member->last_seen_ms = 1000;
        snprintf(member->name, sizeof member->name, "node %u", (unsigned)number);
        roster_changed(desk->roster, member);
    }
    core_set_lock(&desk->core, true);
    show->meddle = drop_a_third;

    struct site *spare = start_desk(show, "spare");

    sites_run(show, 120000);
    assert_int_equal(count_expected(spare, false), MEMBERS + 1);
    assert_int_equal(named(spare, "node 2000")->first_seen_ms, 0);
    assert_true(store_lock(spare->core.store)->locked);
    core_set_lock(&spare->core, false);
    sites_run(show, 5000);
    assert_false(store_lock(desk->core.store)->locked);

    const uint64_t revisions = desk->roster->revision + spare->roster->revision;

    show->meddle = NULL;
    sites_run(show, 5000);
    assert_int_equal(desk->roster->revision + spare->roster->revision, revisions);
}

static void cut_off_the_last_two(struct show *show, struct datagram *datagram)
{
    if (datagram->from.ip[15] != show->players[0].address.ip[15] &&
        datagram->to.ip[15] != show->players[0].address.ip[15])
        datagram->due = SHOW_NEVER;
}

static void a_member_beyond_a_router_is_heard_elsewhere_until_it_dies(void **state)
{
    struct show *show = *state;

    show->meddle = cut_off_the_last_two;
    start_desk(show, "desk");

    struct site *left = start_desk(show, "left"), *right = start_desk(show, "right");

    sites_run(show, 1000);
    assert_rig(left, 2, 1);
    assert_true(roster_is_heard_elsewhere(left->roster, named(left, "right")));
    site_stop(right);
    sites_run(show, 3000);
    assert_false(roster_is_heard_elsewhere(left->roster, named(left, "right")));
}

static void namesakes_are_told_apart_and_a_restart_adds_nobody(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "pi"), *twin = start_desk(show, "pi");
    struct player *first = show_add(show, &show->key), *second = show_add(show, &show->key);

    start_released(first, "old");
    start_released(second, "old");
    sites_run(show, 5000);
    assert_rig(desk, 3, 3);
    assert_rig(twin, 3, 3);
    assert_null(roster_look_up(desk->roster, "old", &problem));
    assert_non_null(strstr(problem.text, "ambiguous"));

    /* At new ports, while the links that they leave behind still seem alive. */
    site_stop(twin);
    twin->player->address.port++;
    twin->name = "renamed";
    site_start(twin);
    second->address.port++;
    start_released(second, "old");
    sites_run(show, 5000);
    assert_rig(desk, 3, 3);
    assert_rig(twin, 3, 3);
    assert_non_null(named(desk, "renamed"));
    player_stop(first);
    sites_run(show, 3000);
    assert_rig(desk, 3, 2);
}

static void copies_of_one_state_folder_are_two_members(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk"), *one = start_desk(show, "stage");
    struct site *copy = site_add(show, &show->key, "stage");

    copy->player->unplugged = true;
    memcpy(site_start(copy)->roster->own_id, one->roster->own_id, DMXSEAL_ID_SIZE);
    copy->player->unplugged = false;
    sites_run(show, 5000);
    for (struct site *site = desk; site <= copy; site++)
        assert_rig(site, 2, 2);
    site_stop(copy);
    sites_run(show, 3000);
    assert_rig(desk, 2, 1);
}

static void a_gateway_that_is_upgraded_or_can_store_nothing_stays_one_member(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk"), *stage = site_add(show, &show->key, "stage");
    const dmxseal_member_config upgraded = stage->player->config;

    stage->player->config.abilities = 0;
    stage->player->config.on_event = NULL;
    stage->player->config.on_record = NULL;
    start_released(stage->player, "stage");
    sites_run(show, 1000);
    stage->player->config = upgraded;
    for (int starts = 0; starts < 2; starts++) {
        site_start(stage);
        sites_run(show, 3000);
        assert_rig(desk, 1, 1);
        assert_rig(stage, 1, 1);
        site_stop(stage);
        folder_remove(stage->folder);
        assert_true(folder_make(stage->folder, &problem));
    }
}

static void use_keys(struct site *site, const dmxseal_key *first, const dmxseal_key *second)
{
    site->player->keys[0] = *first;
    site->player->keys[1] = second ? *second : *first;
    site->player->config.key_count = second ? 2 : 1;
    site_reload(site);
}

static void the_list_follows_a_change_of_key_but_not_a_change_of_show(void **state)
{
    struct show *show = *state;
    const dmxseal_key new = show_new_key(show), other = show_new_key(show);
    struct site *desk = start_desk(show, "desk");
    struct player *moved = start_device(show, "moved"), *off = start_device(show, "off");

    sites_run(show, 1000);
    player_stop(off);
    use_keys(desk, &new, &show->key);
    moved->keys[0] = show_issue(show, &new, "moved");
    player_start(moved);
    sites_run(show, 5000);
    use_keys(desk, &new, NULL);
    assert_rig(desk, 2, 1);
    assert_memory_not_equal(named(desk, "off")->show_id, desk->roster->show_ids[0],
                            DMXSEAL_ID_SIZE);
    player_stop(moved);
    use_keys(desk, &other, NULL);
    assert_rig(desk, 0, 0);
    site_stop(desk);
    desk->player->keys[0] = new;
    site_start(desk);
    assert_rig(desk, 2, 0);
}

static void the_list_outlasts_a_change_of_key_that_is_given_up(void **state)
{
    struct show *show = *state;
    const dmxseal_key new = show_new_key(show);
    struct site *desk = start_desk(show, "desk");
    struct player *off = start_device(show, "off");

    start_device(show, "on");
    sites_run(show, 1000);
    player_stop(off);
    sites_run(show, 3000);
    use_keys(desk, &new, &show->key);
    use_keys(desk, &show->key, NULL);
    assert_rig(desk, 2, 1);
    use_keys(desk, &new, &show->key);
    site_stop(desk);
    desk->player->keys[0] = show->key;
    desk->player->config.key_count = 1;
    assert_int_equal(count_expected(site_start(desk), false), 2);
}

static unsigned listed_bytes;

static dmxseal_verdict count_listed(void *context, int link, const dmxseal_record *record)
{
    struct roster_head head;

    (void)context, (void)link;
    if (record->type == RECORD_ROSTER)
        listed_bytes +=
            (unsigned)(record->size - roster_head_read(&head, record->body, record->size) +
                       head.lock_size);
    return DMXSEAL_OK;
}

static void neither_a_device_nor_the_old_key_can_change_or_read_the_list(void **state)
{
    struct show *show = *state;
    const dmxseal_key new = show_new_key(show), device_key = show_issue(show, &new, "stolen");
    struct site *desk = start_desk(show, "desk");
    struct player *thieves[] = {show_add(show, &show->key), show_add(show, &device_key)};
    const struct show_lock lock = {.locked = true, .counter = 5};
    dxs_switch_settings described;
    uint8_t body[DMXSEAL_RECORD_MAX];

    use_keys(desk, &new, &show->key);
    show_lock_describe(&lock, &show->key, 1, &described);
    for (size_t i = 0; i < DXS_COUNT(thieves); i++) {
        thieves[i]->config.abilities = DMXSEAL_ABLE_ROSTER;
        thieves[i]->config.on_record = count_listed;
        player_start(thieves[i]);
    }
    sites_run(show, 2000);

    struct roster_member forged = *named(desk, "stolen");
    const struct roster_head head = {{9}, 1, described.lock_record, described.lock_record_size};
    size_t size = roster_head_write(body, &head);

    forged.order = (struct standing_order){.retired = true, .counter = 5};
    size += roster_entry_write(body + size, sizeof body - size, &forged, 0);
    forged.id[0] ^= 1;
    forged.order.retired = false;
    size += roster_entry_write(body + size, sizeof body - size, &forged, 0);
    for (size_t i = 0; i < DXS_COUNT(thieves); i++)
        assert_int_equal(dmxseal_member_send_record(thieves[i]->member, player_now(thieves[i]),
                                                    player_link(thieves[i], desk->player),
                                                    RECORD_ROSTER, body, size),
                         DMXSEAL_OK);
    sites_run(show, 1000);
    assert_rig(desk, 2, 2);
    assert_int_equal(named(desk, "stolen")->order.counter, 0);
    assert_false(store_lock(desk->core.store)->locked);
    assert_int_equal(listed_bytes, 0);
}

static void a_full_list_makes_room_only_for_a_member_that_links(void **state)
{
    struct show *show = *state;
    struct site *desk = start_desk(show, "desk");
    struct player *first = start_device(show, "first");
    uint8_t id[DMXSEAL_ID_SIZE];

    sites_run(show, 500);
    player_stop(first);
    sites_run(show, 40000);
    for (uint64_t number = 1; number <= ROSTER_MAX; number++) {
        store_be64(id, number);
        assert_int_equal(roster_add(desk->roster, id, false) != NULL, number < ROSTER_MAX);
    }
    start_device(show, "last");
    sites_run(show, 1000);
    assert_true(roster_member_is_heard(named(desk, "last")) && named(desk, "first"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sites_test(a_member_is_remembered_whole_after_its_link_and_the_desk_have_gone),
        sites_test(a_missing_member_keeps_the_time_at_which_it_was_last_seen),
        sites_test(a_desk_that_stops_before_a_link_is_lost_keeps_when_it_was_last_heard),
        sites_test(a_retired_member_is_expected_again_only_when_it_links_again),
        sites_test(an_old_list_cannot_undo_a_retirement_but_a_later_link_can),
        sites_test(a_spare_learns_a_large_rig_and_the_lock_over_a_bad_link),
        sites_test(a_member_beyond_a_router_is_heard_elsewhere_until_it_dies),
        sites_test(namesakes_are_told_apart_and_a_restart_adds_nobody),
        sites_test(copies_of_one_state_folder_are_two_members),
        sites_test(a_gateway_that_is_upgraded_or_can_store_nothing_stays_one_member),
        sites_test(the_list_follows_a_change_of_key_but_not_a_change_of_show),
        sites_test(the_list_outlasts_a_change_of_key_that_is_given_up),
        sites_test(neither_a_device_nor_the_old_key_can_change_or_read_the_list),
        sites_test(a_full_list_makes_room_only_for_a_member_that_links)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
