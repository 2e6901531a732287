/* P12: what a holder of the show key, or of a device key, cannot do about changing keys. */
#include "link/links.h"
#include "tests/support/keyed_rig.h"

static struct keyed_rig rig;
static struct keyed *desk, *thief, *node, *other;
static dmxseal_key old_show;
static unsigned without_thief;

static struct keyed_datagram recording[8192];
static size_t recorded;

static bool record(struct keyed_rig *unused, struct keyed_datagram *datagram)
{
    (void)unused;
    assert_true(recorded < DXS_COUNT(recording));
    recording[recorded++] = *datagram;
    return true;
}

static int start(void **state)
{
    (void)state;
    keyed_rig_start(&rig, 2);
    old_show = rig.show;
    desk = keyed_add(&rig, &rig.show);
    thief = keyed_add(&rig, &rig.show);
    node = keyed_add_device(&rig);
    other = keyed_add_device(&rig);
    without_thief = 1U << thief->number;
    recorded = 0;
    keyed_run(&rig, 1500);
    return 0;
}

static const uint8_t *identity_of(const struct keyed *member)
{
    return member->ring->identity.public_key;
}

static dmxseal_key successor(const struct keyed *device, const dmxseal_key *show,
                             uint32_t generation)
{
    dmxseal_rights rights = {.size = sizeof rights};
    dmxseal_key key;

    assert_true(dmxseal_key_rights(&device->given, &rights));
    rights.generation = generation;
    rights.credential.read.ranges[0].last = 99;
    assert_true(dmxseal_key_issue_rights(&key, show, &rights));
    return key;
}

static dmxseal_key show_of(const dmxseal_owner_key *owner)
{
    uint8_t random[32];
    dmxseal_key show;

    seeded_fill(&rig.random, random, sizeof random);
    dmxseal_key_create(&show, random);
    assert_true(dmxseal_key_set_owner(&show, owner));
    return show;
}

static void tell(const struct keyed *from, const struct keyed *to, uint8_t type, const void *body,
                 size_t size)
{
    assert_int_equal(
        dmxseal_member_send_record(from->member, rig.now, keyed_link(from, to), type, body, size),
        DMXSEAL_OK);
    keyed_run(&rig, 100);
}

static void assert_refuses(struct keyed *member, struct dxs_key_envelope envelope)
{
    const struct dxs_key_version before = member->ring->version;

    tell(thief, member, DXS_RECORD_ENVELOPE, envelope.bytes, envelope.size);
    assert_memory_equal(&member->ring->version, &before, sizeof before);
}

static void only_the_owner_changes_the_show(void **state)
{
    const dmxseal_owner_key false_owner = {.secret = {5}, .generation = 9};
    dmxseal_key show = show_of(&false_owner);

    (void)state;
    for (int claims_the_owner = 0; claims_the_owner < 2; claims_the_owner++) {
        const dmxseal_key key = successor(node, &show, 2);

        assert_refuses(desk, keyed_seal(&rig, &show, identity_of(desk), &false_owner, NULL, 0));
        assert_refuses(desk, keyed_seal(&rig, &show, identity_of(desk), NULL, &old_show, 0));
        assert_refuses(node, keyed_seal(&rig, &key, identity_of(node), &false_owner, NULL, 0));
        assert_refuses(node, keyed_seal(&rig, &key, identity_of(node), NULL, &old_show, 0));
        memcpy(show.credential + DXS_KEY_OWNER_AT, old_show.credential + DXS_KEY_OWNER_AT, 32);
    }
}

/* An envelope from the thief whose label is that of one key, and whose content is another. */
static struct dxs_key_envelope mislabelled(const dmxseal_key *label, const dmxseal_key *content)
{
    struct dxs_key_envelope envelope;
    struct dxs_key_pair sender;
    const uint8_t ephemeral[32] = {3};
    const struct dxs_key_version version = dxs_key_version_of(label);
    const struct dxs_envelope_terms terms = {DXS_RIGHTS_FROM_DESK, 0, &sender, identity_of(node),
                                             ephemeral};

    dxs_key_static(sender.secret, &old_show);
    memcpy(sender.public_key, old_show.show_public, sizeof sender.public_key);
    assert_true(dxs_key_envelope_seal_as(&envelope, content, &version, &terms));
    return envelope;
}

static void new_rights_change_neither_the_show_nor_the_device_nor_the_owner(void **state)
{
    const dmxseal_owner_key false_owner = {.secret = {5}, .generation = UINT32_MAX};
    const dmxseal_key show = show_of(&false_owner), next = successor(node, &old_show, 2);
    const dmxseal_key foreign = successor(node, &show, 2), others = successor(other, &old_show, 2);
    dmxseal_key taken_over = old_show;

    (void)state;
    assert_refuses(node, mislabelled(&next, &foreign));
    assert_refuses(node, mislabelled(&next, &old_show));
    assert_refuses(node, mislabelled(&others, &others));
    assert_true(dmxseal_key_set_owner(&taken_over, &false_owner));

    const dmxseal_key key = successor(node, &taken_over, 2);
    const struct dxs_key_envelope envelope = mislabelled(&key, &key);

    tell(thief, node, DXS_RECORD_ENVELOPE, envelope.bytes, envelope.size);
    assert_int_equal(keyed_reads_to(node), 99);
    assert_memory_equal(node->ring->keys[0].credential + DXS_KEY_OWNER_AT,
                        old_show.credential + DXS_KEY_OWNER_AT, DXS_KEY_OWNER_SIZE);
}

static void a_forgery_never_waits_to_be_opened(void **state)
{
    const dmxseal_key key = successor(node, &old_show, 2);
    struct dxs_key_envelope envelope =
        keyed_seal(&rig, &key, identity_of(node), NULL, &old_show, 0);
    uint8_t call[DXS_ASK_SIZE] = {DXS_DELIVERY, DXS_WIRE_VERSION};

    (void)state;
    for (size_t at = 0; at < envelope.size; at++) {
        envelope.bytes[at] ^= 4;
        dxs_keyring_offer(node->ring, envelope.bytes, envelope.size);
        memcpy(call + DXS_MESSAGE_HEAD_SIZE, envelope.bytes, DXS_ENVELOPE_LABEL_SIZE);
        if (at < DXS_ENVELOPE_LABEL_SIZE)
            keyed_deliver(node, thief, call, sizeof call);
        assert_true(node->ring->waiting.size == 0 && !node->ring->called);
        envelope.bytes[at] ^= 4;
    }
    keyed_deliver(node, thief, call, sizeof call);
    assert_true(node->ring->called);
    assert_int_equal(dxs_keyring_offer(node->ring, envelope.bytes, envelope.size), DMXSEAL_OK);
    assert_int_equal(node->ring->waiting.size, envelope.size);
}

static void a_recording_holds_no_key_and_undoes_nothing(void **state)
{
    (void)state;
    keyed_cut_power(other);
    keyed_run(&rig, 3000);
    rig.meddle = record;
    keyed_rotate(desk, false, without_thief);
    keyed_run(&rig, 1000);
    keyed_switch_on(other);
    keyed_run(&rig, 1000);
    rig.meddle = NULL;
    keyed_run(&rig, DXS_MOVE_GRACE_MS);

    const dmxseal_key between = rig.show;

    keyed_rotate(desk, false, without_thief);
    keyed_run(&rig, 1000);
    for (const struct keyed_datagram *one = recording; one < recording + recorded; one++) {
        assert_null(memmem(one->bytes, one->size, between.secret, sizeof between.secret));
        for (struct keyed *to = rig.members; one->bytes[0] == DXS_DELIVERY && to <= other; to++)
            keyed_deliver(to, desk, one->bytes, one->size);
    }
    keyed_run(&rig, 1000);
    assert_true(keyed_has_show(thief, &old_show) && keyed_has_show(other, &rig.show));
    assert_true(keyed_is_lit_by(other, desk) && !keyed_is_lit_by(other, thief));
}

static void the_owner_reaches_a_device_that_the_thief_has_taken_over(void **state)
{
    (void)state;
    for (uint32_t generation = UINT32_MAX - 2; generation != 0; generation++) {
        const dmxseal_key key = successor(node, &old_show, generation);
        const struct dxs_key_envelope envelope = mislabelled(&key, &key);

        tell(thief, node, DXS_RECORD_ENVELOPE, envelope.bytes, envelope.size);
        keyed_run(&rig, 500);
    }
    assert_true(keyed_pin(desk, node)->changed);
    assert_int_equal(dmxseal_member_revoke(thief->member, other->id), DMXSEAL_OK);
    desk->deaf_to = 1U << node->number;
    keyed_run(&rig, 3000);
    keyed_rotate(desk, true, without_thief);
    keyed_run(&rig, DXS_MOVE_GRACE_MS + 100);
    desk->deaf_to = 0;
    keyed_run(&rig, DXS_ASK_LINKED_MS + 1000);
    assert_true(keyed_is_lit_by(node, desk) && !keyed_is_lit_by(node, thief));
    assert_true(keyed_is_lit_by(other, desk));
    assert_int_equal(keyed_reads_to(node), 4);
}

static void the_thiefs_links_do_not_stop_a_device_from_asking(void **state)
{
    (void)state;
    desk->deaf_to = node->deaf_to = 1U << node->number | 1U << desk->number;
    keyed_run(&rig, 3000);
    keyed_rotate(desk, false, without_thief);
    keyed_run(&rig, 3000);
    assert_int_equal(desk->ring->count, 1);
    desk->deaf_to = node->deaf_to = 0;
    keyed_run(&rig, DXS_ASK_LINKED_MS + DXS_MOVE_GRACE_MS + 1000);
    assert_true(keyed_is_lit_by(node, desk) && !keyed_is_lit_by(node, thief));
}

static void new_rights_cannot_push_the_owners_envelope_aside(void **state)
{
    const dmxseal_key rights = successor(node, &old_show, 2);

    (void)state;
    rig.owner.generation++;

    const dmxseal_key show = show_of(&rig.owner), key = successor(node, &show, 1);
    const struct dxs_key_envelope owners =
        keyed_seal(&rig, &key, identity_of(node), &rig.owner, NULL, 0);
    const struct dxs_key_envelope thiefs = mislabelled(&rights, &rights);

    dxs_keyring_offer(node->ring, owners.bytes, owners.size);
    dxs_keyring_offer(node->ring, thiefs.bytes, thiefs.size);
    keyed_run(&rig, KEYED_STEP_MS);
    assert_true(keyed_has_show(node, &show));
}

static bool block_new_handshakes(struct keyed_rig *unused, struct keyed_datagram *datagram)
{
    (void)unused;
    return datagram->bytes[0] != DXS_OFFER;
}

static void a_stolen_key_goes_although_no_new_link_is_let_through(void **state)
{
    (void)state;
    rig.meddle = block_new_handshakes;
    keyed_rotate(desk, true, without_thief);
    keyed_run(&rig, 1000);
    assert_false(keyed_is_lit_by(node, thief));
    keyed_cut_power(desk);
    keyed_switch_on(desk);
    assert_true(keyed_has_show(desk, &rig.show) && desk->ring->count == 1);
}

static void a_desk_that_is_retired_meanwhile_gets_no_envelope(void **state)
{
    (void)state;
    keyed_cut_power(thief);
    keyed_run(&rig, 3000);
    keyed_rotate(desk, false, 0);
    keyed_run(&rig, 1000);
    dxs_issuer_withhold(desk->issuer, keyed_pin(desk, thief), true);
    keyed_switch_on(thief);
    keyed_run(&rig, 3000);
    assert_true(keyed_has_show(thief, &old_show));
    dxs_issuer_withhold(desk->issuer, keyed_pin(desk, thief), false);
    keyed_run(&rig, 1000);
    assert_true(keyed_has_show(thief, &rig.show));
}

static void another_identity_under_a_devices_id_gets_nothing(void **state)
{
    (void)state;
    keyed_cut_power(node);
    keyed_run(&rig, 1000);

    const struct keyed *copy = keyed_add(&rig, &node->given);

    keyed_run(&rig, 2000);
    assert_true(keyed_is_lit_by(copy, desk) && keyed_pin(desk, node)->changed);
    keyed_rotate(desk, false, without_thief);
    keyed_run(&rig, 3000);
    keyed_switch_on(node);
    keyed_run(&rig, 2000);
    assert_true(keyed_has_show(copy, &old_show) && keyed_is_lit_by(node, desk));
    assert_false(keyed_pin(desk, node)->changed);
}

static void a_key_that_waits_for_an_invited_device_goes_to_no_other_identity(void **state)
{
    struct keyed *copy = keyed_add_device(&rig);
    dmxseal_rights rights = {.size = sizeof rights};

    (void)state;
    assert_true(dmxseal_key_rights(&copy->given, &rights));
    dxs_issuer_pin_invited(desk->issuer, &rights, identity_of(other));
    keyed_cut_power(thief); /* Another desk would seal the order for its own pin. */
    keyed_order_rights(desk, copy, 9);
    keyed_run(&rig, 3000);
    assert_true(keyed_pin(desk, copy)->changed);
    assert_int_equal(keyed_reads_to(copy), 4);
}

static void an_invited_device_may_show_another_identity_only_at_its_first_link(void **state)
{
    struct keyed *first = keyed_add_device(&rig);
    dmxseal_rights rights = {.size = sizeof rights};

    (void)state;
    assert_true(dmxseal_key_rights(&first->given, &rights));
    dxs_issuer_pin_invited(desk->issuer, &rights, identity_of(other));
    keyed_run(&rig, 1500);
    assert_false(keyed_pin(desk, first)->changed);
    keyed_cut_power(first);
    keyed_add(&rig, &first->given);
    keyed_run(&rig, 5000);
    assert_true(keyed_pin(desk, first)->changed);
    assert_memory_equal(keyed_pin(desk, first)->identity, identity_of(first), DXS_PUBLIC_SIZE);
}

/* `rotate --since` goes by that time, so a thief must not inherit the time of the joining. */
static void another_identity_than_joined_is_first_seen_at_its_link(void **state)
{
    struct keyed *late = keyed_add_device(&rig);
    dmxseal_rights rights = {.size = sizeof rights};

    (void)state;
    assert_true(dmxseal_key_rights(&late->given, &rights));
    dxs_issuer_pin_invited(desk->issuer, &rights, identity_of(other));
    desk->issuer->wall_s += 3600;
    keyed_run(&rig, 1500);
    assert_memory_equal(keyed_pin(desk, late)->identity, identity_of(late), DXS_PUBLIC_SIZE);
    assert_int_equal(keyed_pin(desk, late)->first_seen_s, desk->issuer->wall_s);
}

static void the_former_show_key_cannot_take_the_pin_of_a_device_invited_since(void **state)
{
    dmxseal_rights rights = {.size = sizeof rights};
    dmxseal_key forged;

    (void)state;
    thief->disk_fails = true; /* So the desk waits for it, and keeps the former key. */
    keyed_rotate(desk, false, 0);
    keyed_run(&rig, 500);
    assert_true(keyed_has_show(desk, &rig.show));
    assert_true(dmxseal_key_rights(&node->given, &rights));
    rights.id[0] ^= 1;
    dxs_issuer_pin_invited(desk->issuer, &rights, identity_of(other));
    assert_true(dmxseal_key_issue_rights(&forged, &old_show, &rights));

    struct keyed *posing = keyed_add(&rig, &forged);

    keyed_run(&rig, 1500);
    keyed_order_rights(desk, posing, 9);
    keyed_run(&rig, 1500);
    assert_memory_equal(keyed_pin(desk, posing)->identity, identity_of(other), DXS_PUBLIC_SIZE);
    assert_true(keyed_pin(desk, posing)->changed);
    assert_false(keyed_has_show(posing, &rig.show));
}

static void an_identity_is_pinned_only_with_a_proof_made_on_that_session(void **state)
{
    struct keyed *posing = keyed_add(&rig, &old_show);
    uint8_t statement[DXS_STATEMENT_PROOF_AT + 32] = {0};
    uint8_t shared[32];

    (void)state;
    posing->disk_fails = true; /* So it gives no proof of its own. */
    keyed_run(&rig, 1000);
    assert_null(keyed_pin(desk, posing));
    memcpy(statement + DXS_STATEMENT_SIZE, identity_of(node), DXS_PUBLIC_SIZE);
    assert_true(dmxseal_crypto_x25519(shared, node->ring->identity.secret,
                                      desk->issuer->challenge.public_key));

    /* First what the node would answer if the challenge were passed on to it. */
    for (const struct keyed *prover = node;; prover = posing) {
        const struct keyed *peer = prover == node ? posing : desk;

        dxs_identity_proof(
            statement + DXS_STATEMENT_PROOF_AT, shared,
            dxs_link_if_up(prover->member, keyed_link(prover, peer))->sending->send_key, statement);
        tell(posing, desk, DXS_RECORD_STATEMENT, statement, DXS_STATEMENT_PROVED_SIZE);
        assert_true((keyed_pin(desk, posing) != NULL) == (prover == posing));
        if (prover == posing)
            return;
        keyed_run(&rig, 300);
    }
}

/* Whoever can work out a device's key can renew its session, from its address. */
static void a_session_that_takes_over_a_devices_link_must_prove_the_identity_again(void **state)
{
    const struct dxs_pin before = *keyed_pin(desk, node);
    const uint8_t no_owner[DXS_STATEMENT_SIZE] = {0};
    struct dxs_link *link = dxs_link_if_up(node->member, keyed_link(node, desk));

    (void)state;
    node->ring->identity = thief->ring->identity;
    link->rekey_at = rig.now;
    while (link->rekeys == 0)
        keyed_run(&rig, 100);
    tell(node, desk, DXS_RECORD_STATEMENT, no_owner, sizeof no_owner);
    assert_memory_equal(keyed_pin(desk, node)->owner, before.owner, DMXSEAL_ID_SIZE);
    assert_true(keyed_pin(desk, node)->changed);
}

static void tell_floor(const struct keyed *from, const struct keyed *device)
{
    uint8_t order[DXS_ORDER_HEAD_SIZE + 4] = {[DXS_ORDER_KIND_AT] = DXS_ORDER_FLOOR};

    memcpy(order + DXS_ORDER_ID_AT, device->id, DMXSEAL_ID_SIZE);
    store_be32(order + DXS_ORDER_HEAD_SIZE, 50);
    tell(from, desk, DXS_RECORD_ORDER, order, sizeof order);
}

static void a_device_can_order_nothing(void **state)
{
    (void)state;
    tell_floor(node, other);
    assert_int_equal(keyed_pin(desk, other)->floors[0], 1);
    tell(node, desk, DXS_RECORD_QUERY, identity_of(node), DXS_PUBLIC_SIZE);
    assert_int_equal(dmxseal_member_drops(desk->member, DMXSEAL_DROP_BAD_RECORD), 2);
    tell_floor(thief, other);
    assert_int_equal(keyed_pin(desk, other)->floors[0], 50);
}

static void the_former_key_orders_nothing_and_is_told_nothing(void **state)
{
    (void)state;
    rig.meddle = block_new_handshakes;
    keyed_rotate(desk, false, without_thief);
    keyed_run(&rig, 500);
    assert_int_equal(desk->ring->count, 2);
    tell_floor(thief, other);
    assert_int_equal(keyed_pin(desk, other)->floors[0], 0);
    assert_int_equal(keyed_pin(thief, node)->offered.size, 0);
    assert_int_equal(dmxseal_member_drops(thief->member, DMXSEAL_DROP_BAD_RECORD), 0);
}

static void rights_that_a_thief_has_ordered_are_not_passed_on_as_ours(void **state)
{
    (void)state;
    keyed_order_rights(thief, node, 99);
    keyed_run(&rig, 1000);
    keyed_cut_power(thief);
    keyed_cut_power(node);

    const struct keyed *late = keyed_add(&rig, &old_show);

    keyed_run(&rig, 2000);
    assert_memory_equal(keyed_pin(desk, node)->author, thief->id, DMXSEAL_ID_SIZE);
    assert_int_equal(dxs_pin_find(late->issuer, node->id)->offered.size, 0);
}

static void an_ask_never_draws_more_than_its_own_size(void **state)
{
    uint8_t ask[DXS_ASK_PADDED_SIZE] = {DXS_ASK, DXS_WIRE_VERSION};

    (void)state;
    keyed_cut_power(node);
    keyed_run(&rig, 3000);
    keyed_rotate(desk, false, without_thief);
    keyed_run(&rig, 1000);
    memcpy(ask + DXS_ASK_ID_AT, node->id, DMXSEAL_ID_SIZE);
    memcpy(ask + DXS_ASK_RECIPIENT_AT, node->ring->recipient, DMXSEAL_ID_SIZE);
    rig.meddle = record;
    for (size_t size = 0; size <= sizeof ask; size++) {
        recorded = rig.in_flight = 0;
        keyed_deliver(desk, thief, ask, size);
        assert_int_equal(recorded, size >= DXS_ASK_SIZE);
        assert_true(recorded == 0 || recording[0].size <= size);
    }
    assert_true(recording[0].size > DXS_ASK_SIZE);
}

static void only_what_a_person_here_has_revoked_outlasts_the_key_unseen(void **state)
{
    (void)state;
    dxs_issuer_note_revoked(desk->issuer, node->id, true);
    dxs_issuer_note_revoked(desk->issuer, other->id, false);
    assert_true(dxs_issuer_keeps_revoked(desk->issuer, node->id));
    assert_false(dxs_issuer_keeps_revoked(desk->issuer, other->id));
}

static void a_desk_takes_no_rights_and_an_old_label_calls_nobody(void **state)
{
    const dmxseal_key next = successor(node, &old_show, 2);
    struct dxs_key_envelope envelope =
        keyed_seal(&rig, &next, identity_of(desk), NULL, &old_show, 0);
    uint8_t call[DXS_ASK_SIZE] = {DXS_DELIVERY, DXS_WIRE_VERSION};

    (void)state;
    assert_int_equal(dxs_keyring_offer(desk->ring, envelope.bytes, envelope.size),
                     DMXSEAL_DROP_BAD_MAC);
    envelope = mislabelled(&node->given, &node->given);
    memcpy(call + DXS_MESSAGE_HEAD_SIZE, envelope.bytes, DXS_ENVELOPE_LABEL_SIZE);
    keyed_deliver(node, thief, call, sizeof call);
    assert_false(node->ring->called);
}

static void a_replaced_key_is_nowhere_in_the_keyring(void **state)
{
    (void)state;
    keyed_order_rights(desk, node, 9);
    keyed_run(&rig, 1000);

    const dmxseal_key replaced = node->ring->keys[0];

    assert_null(memmem(&node->ring->waiting, sizeof node->ring->waiting, replaced.secret,
                       sizeof replaced.secret));
    keyed_rotate(desk, true, without_thief);
    while (!keyed_has_show(desk, &rig.show))
        keyed_run(&rig, KEYED_STEP_MS);
    assert_int_equal(desk->ring->count, 2);
    assert_null(memmem(desk->writing.ring, desk->writing.ring_size, old_show.secret,
                       sizeof old_show.secret));
    keyed_run(&rig, 1000);
    assert_null(memmem(node->ring, sizeof *node->ring, replaced.secret, sizeof replaced.secret));
}

static void floods_of_rights_and_challenges_are_rationed(void **state)
{
    const dmxseal_record query = {.type = DXS_RECORD_QUERY,
                                  .from_full_member = true,
                                  .body = identity_of(thief),
                                  .size = DXS_PUBLIC_SIZE};
    unsigned opened = 0, proofs = 0;

    (void)state;
    node->deaf_to = ~0U;
    for (uint32_t generation = 2; generation < 22; generation++) {
        const dmxseal_key key = successor(node, &old_show, generation);
        const struct dxs_key_envelope envelope = mislabelled(&key, &key);

        dxs_keyring_offer(node->ring, envelope.bytes, envelope.size);
        keyed_run(&rig, KEYED_STEP_MS);
        opened += node->ring->waiting.size == 0;
    }
    assert_in_range(opened, 1, 20 * KEYED_STEP_MS / DXS_RIGHTS_GAP_MS);
    rig.meddle = record;
    other->member->paced = false; /* As a gateway, which could afford them all. */
    for (int i = 0; i < 20; i++) {
        keyed_take_record(other, keyed_link(other, thief), &query);
        proofs += recording[recorded - 1].size > DXS_STATEMENT_PROVED_SIZE + DXS_TAG_SIZE;
    }
    assert_int_equal(proofs, DXS_PROOF_BURST);
}

static void tell_order(enum dxs_order kind, const uint8_t *id, const void *content, size_t size)
{
    uint8_t order[DMXSEAL_RECORD_MAX] = {[DXS_ORDER_KIND_AT] = (uint8_t)kind};

    memcpy(order + DXS_ORDER_ID_AT, id, DMXSEAL_ID_SIZE);
    memcpy(order + DXS_ORDER_HEAD_SIZE, content, size);
    tell(thief, desk, DXS_RECORD_ORDER, order, DXS_ORDER_HEAD_SIZE + size);
}

static void another_desk_cannot_spoil_the_owners_envelope(void **state)
{
    (void)state;
    keyed_cut_power(node);
    keyed_run(&rig, 3000);
    keyed_rotate(desk, false, 0);
    keyed_run(&rig, 1000);

    struct dxs_key_envelope spoilt = keyed_pin(desk, node)->from_owner;

    spoilt.bytes[DXS_ENVELOPE_HEAD_SIZE] ^= 1;
    tell_order(DXS_ORDER_ENVELOPE, node->id, spoilt.bytes, spoilt.size);
    keyed_switch_on(node);
    keyed_run(&rig, 1000);
    assert_true(keyed_is_lit_by(node, desk));
}

static void a_flood_of_newcomers_costs_no_member_its_pin(void **state)
{
    (void)state;
    keyed_cut_power(node);
    keyed_run(&rig, 60000);
    assert_int_equal(keyed_pin(desk, node)->links, 0);
    for (int id = 1; id <= 2 * KEYED_PINS; id++)
        tell_order(DXS_ORDER_FLOOR, (const uint8_t[DMXSEAL_ID_SIZE]){(uint8_t)id}, "\0\0\0\2", 4);
    assert_true(desk->issuer->table_full);
    assert_non_null(keyed_pin(desk, node));
}

static void rights_are_refused_while_a_rotation_waits_to_be_stored(void **state)
{
    const dmxseal_rights rights = {.size = sizeof rights, .credential = {.name = "truss"}};

    (void)state;
    keyed_rotate(desk, false, without_thief);
    assert_int_equal(dxs_issuer_order_rights(desk->issuer, keyed_pin(desk, node), &rights),
                     DXS_ORDER_BUSY);
}

int main(void)
{
#define TEST(function) cmocka_unit_test_setup(function, start)
    const struct CMUnitTest tests[] = {
        TEST(only_the_owner_changes_the_show),
        TEST(new_rights_change_neither_the_show_nor_the_device_nor_the_owner),
        TEST(a_forgery_never_waits_to_be_opened),
        TEST(a_recording_holds_no_key_and_undoes_nothing),
        TEST(the_owner_reaches_a_device_that_the_thief_has_taken_over),
        TEST(the_thiefs_links_do_not_stop_a_device_from_asking),
        TEST(new_rights_cannot_push_the_owners_envelope_aside),
        TEST(a_stolen_key_goes_although_no_new_link_is_let_through),
        TEST(a_desk_that_is_retired_meanwhile_gets_no_envelope),
        TEST(another_identity_under_a_devices_id_gets_nothing),
        TEST(a_key_that_waits_for_an_invited_device_goes_to_no_other_identity),
        TEST(an_invited_device_may_show_another_identity_only_at_its_first_link),
        TEST(another_identity_than_joined_is_first_seen_at_its_link),
        TEST(the_former_show_key_cannot_take_the_pin_of_a_device_invited_since),
        TEST(an_identity_is_pinned_only_with_a_proof_made_on_that_session),
        TEST(a_session_that_takes_over_a_devices_link_must_prove_the_identity_again),
        TEST(a_device_can_order_nothing),
        TEST(a_desk_takes_no_rights_and_an_old_label_calls_nobody),
        TEST(a_replaced_key_is_nowhere_in_the_keyring),
        TEST(floods_of_rights_and_challenges_are_rationed),
        TEST(another_desk_cannot_spoil_the_owners_envelope),
        TEST(a_flood_of_newcomers_costs_no_member_its_pin),
        TEST(rights_are_refused_while_a_rotation_waits_to_be_stored),
        TEST(the_former_key_orders_nothing_and_is_told_nothing),
        TEST(rights_that_a_thief_has_ordered_are_not_passed_on_as_ours),
        TEST(an_ask_never_draws_more_than_its_own_size),
        TEST(only_what_a_person_here_has_revoked_outlasts_the_key_unseen)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
