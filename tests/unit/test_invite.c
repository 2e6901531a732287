/* Invitations: the code, what a stranger can get from either end, and a bad network. */
#include "dmxseal/address.h"
#include "invite/messages.h"
#include "keys/kdf.h"
#include "tests/support/fake_network.h"

typedef struct dxs_invite_datagram message;

static const dmxseal_address desk_address = DMXSEAL_IPV4(192, 0, 2, 1, DMXSEAL_PORT);
static const dmxseal_address stage_address = DMXSEAL_IPV4(192, 0, 2, 2, DMXSEAL_PORT);
static const dmxseal_address elsewhere = DMXSEAL_IPV4(192, 0, 2, 66, DMXSEAL_PORT);
static const dmxseal_rights truss = {
    .size = sizeof truss,
    .credential = {.name = "truss", .read = {1, {{DMXSEAL_SACN, 1, 4}}}},
    .id = {1, 2, 3}};

static struct show *show;
static struct dxs_inviter inviter, before;
static uint8_t secret[DXS_INVITE_SECRET_SIZE];
static dxs_inviter_result result; /* Of the last ask(). */

static bool invite(void)
{
    char code[DXS_INVITE_CODE_TEXT_SIZE];

    return dxs_inviter_open(&inviter, show->now, &truss, code) &&
           dxs_invite_code_parse(secret, code) == DXS_CODE_OK;
}

static void start_desk(void)
{
    uint8_t seed[32];

    seeded_fill(&show->random, seed, sizeof seed);
    memset(&inviter, 0, sizeof inviter);
    dxs_inviter_start(&inviter, seed);
    assert_true(invite());
}

static int setup(void **state)
{
    const int failed = show_setup(state);

    show = *state;
    start_desk();
    return failed;
}

#define invite_test(function) cmocka_unit_test_setup_teardown(function, setup, show_teardown)

static struct dxs_joiner joiner_of(uint8_t identity)
{
    struct dxs_joiner joiner;
    uint8_t seed[32];

    seeded_fill(&show->random, seed, sizeof seed);
    dxs_joiner_start(&joiner, secret, (const uint8_t[32]){0, identity}, seed);
    joiner.paced = false;
    return joiner;
}

static dmxseal_span span_of(const message *sent) { return (dmxseal_span){sent->bytes, sent->size}; }

static message ask_from(const dmxseal_address *from, const message *question)
{
    const struct dxs_invitation *concerned;
    message answer;

    result = dxs_inviter_receive(&inviter, show->now, &show->key, from, span_of(question), &answer,
                                 &concerned);
    assert_true(answer.size <= question->size);
    return answer;
}

static message ask(const message *question) { return ask_from(&stage_address, question); }

static message next_of(struct dxs_joiner *joiner)
{
    message sent;

    dxs_joiner_tick(joiner, show->now, &sent);
    return sent;
}

static void tell(struct dxs_joiner *joiner, message answer)
{
    dxs_joiner_receive(joiner, show->now, &desk_address, span_of(&answer));
}

static message init_of(struct dxs_joiner *joiner)
{
    const message seek = next_of(joiner);

    tell(joiner, ask(&seek));
    return next_of(joiner);
}

static dxs_join_state join(struct dxs_joiner *joiner)
{
    const message init = init_of(joiner);

    tell(joiner, ask(&init));
    show->now += DXS_HANDSHAKE_GAP_MS;
    return joiner->state;
}

/* A handshake draws from the pool, so this also shows that there was no X25519. */
static message ask_and_expect_no_change(const dmxseal_address *from, const message *question)
{
    memcpy(&before.invitations[0], &inviter.invitations[0], sizeof before.invitations[0]);
    memcpy(before.pool, inviter.pool, sizeof before.pool);

    const message answer = ask_from(from, question);

    assert_memory_equal(before.pool, inviter.pool, sizeof before.pool);
    assert_memory_equal(&before.invitations[0], &inviter.invitations[0],
                        sizeof before.invitations[0]);
    return answer;
}

static void the_code_reads_back_however_it_is_typed(void **state)
{
    static const uint8_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const char *const forms[] = {"000G-40R4-0M30-E209-185G-R38E-1X6W",
                                        " ooOg40r4 0m30\te2O9--l85g\xe2\x80\x93r38e Ix6w\n"};
    char code[DXS_INVITE_CODE_TEXT_SIZE];

    (void)state;
    dxs_invite_code_format(code, counting);
    assert_string_equal(code, forms[0]);
    for (size_t i = 0; i < DXS_COUNT(forms); i++) {
        assert_int_equal(dxs_invite_code_parse(secret, forms[i]), DXS_CODE_OK);
        assert_memory_equal(secret, counting, sizeof counting);
    }
    assert_int_equal(dxs_invite_code_parse(secret, forms[0] + 1), DXS_CODE_SHORT);
    assert_int_equal(dxs_invite_code_parse(secret, "0000000000000000000000000000"),
                     DXS_CODE_MISTYPED);
    assert_int_equal(dxs_invite_code_parse(secret, "00000000000000000000000000000"), DXS_CODE_LONG);
}

static void every_mistake_in_one_or_two_neighbouring_symbols_is_found(void **state)
{
    static const char symbols[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZU";
    static const char right[] = "000G40R40M30E209185GR38E1X6W";

    (void)state;
    for (size_t at = 0; at + 1 < DXS_INVITE_CODE_SYMBOLS; at++) {
        for (size_t pair = 0; pair < (size_t)33 * 33; pair++) {
            char typed[sizeof right];

            memcpy(typed, right, sizeof right);
            typed[at] = symbols[pair / 33];
            typed[at + 1] = symbols[pair % 33];
            assert_int_equal(dxs_invite_code_parse(secret, typed),
                             strcmp(typed, right) == 0 ? DXS_CODE_OK : DXS_CODE_MISTYPED);
        }
    }
}

static void the_key_has_the_desks_rights_and_owner_and_gets_a_link(void **state)
{
    struct dxs_joiner joiner = joiner_of(1);
    dmxseal_key expected;

    (void)state;
    assert_true(dmxseal_key_set_owner(&show->key, &(dmxseal_owner_key){{5}, 1}));
    assert_int_equal(join(&joiner), DXS_JOIN_DONE);
    assert_int_equal(result, DXS_INVITER_JOINED);
    assert_true(dmxseal_key_issue_rights(&expected, &show->key, &truss));
    assert_memory_equal(&joiner.key, &expected, sizeof expected);
    assert_memory_equal(joiner.ephemeral, (const uint8_t[32]){0}, sizeof joiner.ephemeral);

    struct player *desk = show_join(show, &show->key);

    show_expect_light(show, desk, show_join(show, &joiner.key), 100);
}

static void a_code_serves_one_identity_as_often_as_it_asks(void **state)
{
    struct dxs_joiner first = joiner_of(1), second = joiner_of(2), again = joiner_of(1);

    (void)state;
    assert_int_equal(join(&first), DXS_JOIN_DONE);
    assert_int_equal(join(&second), DXS_JOIN_USED);
    assert_int_equal(result, DXS_INVITER_REUSED);
    assert_int_equal(second.key.credential_size, 0);
    assert_int_equal(join(&again), DXS_JOIN_DONE);
    assert_int_equal(result, DXS_INVITER_ANSWERED);
    assert_memory_equal(&again.key, &first.key, sizeof first.key);
}

/* Otherwise a device that a rotation has left out could follow it with its code. */
static void a_used_code_gives_no_key_of_a_later_show(void **state)
{
    struct dxs_joiner first = joiner_of(1), again = joiner_of(1);

    (void)state;
    show->key = show_new_key(show);
    assert_int_equal(join(&first), DXS_JOIN_DONE);
    show->key = show_new_key(show);
    assert_int_equal(join(&again), DXS_JOIN_ENDED);
    assert_int_equal(again.key.credential_size, 0);
}

static void a_code_lasts_ten_minutes(void **state)
{
    struct dxs_joiner early = joiner_of(1), late = joiner_of(1);

    (void)state;
    show->now += DXS_INVITE_LIFE_MS - 1;
    assert_null(dxs_inviter_expire(&inviter, show->now));

    const message init = init_of(&early);

    assert_int_equal(early.state, DXS_JOIN_OFFERED);
    show->now++;
    tell(&early, ask_and_expect_no_change(&stage_address, &init));
    assert_int_equal(early.state, DXS_JOIN_ENDED);
    assert_ptr_equal(dxs_inviter_expire(&inviter, show->now), &inviter.invitations[0]);
    assert_null(dxs_inviter_expire(&inviter, show->now));
    assert_memory_equal(inviter.invitations[0].keys.psk, (const uint8_t[32]){0}, 32);
    assert_int_equal(init_of(&late).size, 0);
    assert_int_equal(late.state, DXS_JOIN_ENDED);
}

static void a_cancelled_code_gives_no_key_even_halfway_through(void **state)
{
    struct dxs_joiner early = joiner_of(1), late = joiner_of(2);
    const message init = init_of(&early);

    (void)state;
    assert_null(dxs_inviter_cancel(&inviter, (const uint8_t[DMXSEAL_ID_SIZE]){1, 2, 4}));
    assert_ptr_equal(dxs_inviter_cancel(&inviter, truss.id), &inviter.invitations[0]);
    tell(&early, ask_and_expect_no_change(&stage_address, &init));
    assert_int_equal(early.state, DXS_JOIN_ENDED);
    assert_int_equal(init_of(&late).size, 0);
    assert_int_equal(late.state, DXS_JOIN_ENDED);
    assert_null(dxs_inviter_cancel(&inviter, truss.id));
}

static void a_full_table_gives_up_only_an_invitation_that_is_used_or_over(void **state)
{
    struct dxs_joiner first = joiner_of(1);

    (void)state;
    for (size_t i = 1; i < DXS_INVITATIONS_MAX; i++)
        assert_true(invite());
    assert_false(invite());
    assert_int_equal(join(&first), DXS_JOIN_DONE);
    assert_true(invite());
    assert_false(invite());

    struct dxs_joiner last = joiner_of(2);

    assert_int_equal(join(&last), DXS_JOIN_DONE);
    show->now += DXS_INVITE_LIFE_MS;
    for (size_t i = 0; i < DXS_INVITATIONS_MAX; i++)
        assert_true(invite());
}

static void no_altered_question_changes_the_desk_or_gets_more_than_a_notice(void **state)
{
    struct dxs_joiner joiner = joiner_of(1), seeker = joiner_of(1);
    message questions[] = {next_of(&seeker), init_of(&joiner)};
    size_t notices = 0;

    (void)state;
    for (message *question = questions; question < questions + 2; question++) {
        for (size_t at = 0; at < question->size; at++) {
            message altered = *question;

            altered.bytes[at] ^= 0x10;
            notices += ask_and_expect_no_change(&stage_address, &altered).size > 0;
            assert_int_equal(result, DXS_INVITER_REFUSED);

            /* Nor may a question be shorter than its answer, even with a right MAC. */
            altered = *question;
            altered.size = at < DXS_INVITE_REFUSAL_SIZE ? DXS_INVITE_REFUSAL_SIZE : at;
            dxs_invite_sign(&altered, &joiner.keys);
            assert_int_equal(ask_and_expect_no_change(&stage_address, &altered).size, 0);
        }
    }
    assert_int_equal(notices, 1); /* Of the eight with another id, by the limit on their rate. */
    tell(&joiner, ask(&questions[1]));
    assert_int_equal(joiner.state, DXS_JOIN_DONE);
}

static void a_recorded_init_costs_no_handshake(void **state)
{
    struct dxs_joiner first = joiner_of(1), second = joiner_of(1), third = joiner_of(1);
    const message init = init_of(&first);

    (void)state;
    assert_int_equal(ask_and_expect_no_change(&elsewhere, &init).size, 0);

    const message accept = ask(&init), again = ask_and_expect_no_change(&stage_address, &init);

    assert_int_equal(again.size, DXS_INVITE_ACCEPT_SIZE);
    assert_memory_equal(accept.bytes, again.bytes, again.size);

    /* Even the code's holder gets a handshake only every so often. */
    show->now += DXS_HANDSHAKE_GAP_MS - 1;

    const message hasty = init_of(&second);

    assert_int_equal(ask_and_expect_no_change(&stage_address, &hasty).size, 0);
    show->now++;

    const message later = init_of(&third);

    assert_int_equal(ask(&later).size, DXS_INVITE_ACCEPT_SIZE);
    assert_int_equal(ask_and_expect_no_change(&stage_address, &init).size, 0);
    show->now += DXS_COOKIE_LIFE_MS + 1;
    assert_int_equal(ask_and_expect_no_change(&stage_address, &later).size, 0);
}

/* Puts the first joiner's identity into an INIT, without holding its secret. */
static void forge_init(message *init, const struct dxs_joiner *thief, const uint8_t *identity)
{
    static const uint8_t nonce[12] = {0};
    const dmxseal_span name = DXS_LABEL("Noise_IKpsk0_25519_ChaChaPoly_SHA256");
    uint8_t *ephemeral = init->bytes + DXS_INVITE_COOKIE_END, *sealed = ephemeral + 32;
    struct dxs_noise noise;
    uint8_t key[32];

    dmxseal_crypto_sha256(noise.chain, &name, 1);
    memcpy(noise.hash, noise.chain, sizeof noise.hash);
    dxs_noise_mix_hash(&noise, init->bytes, DXS_INVITE_COOKIE_END);
    dxs_noise_mix_hash(&noise, thief->show_public, 32);
    dxs_noise_mix_key(&noise, key, thief->keys.psk);
    dxs_noise_mix_hash(&noise, key, 32);
    dxs_noise_mix_hash(&noise, ephemeral, 32);
    dxs_noise_mix_key(&noise, key, ephemeral);
    assert_true(dmxseal_crypto_x25519(key, thief->ephemeral, thief->show_public));
    dxs_noise_mix_key(&noise, key, key);
    memcpy(sealed, identity, 32);
    dmxseal_crypto_seal(sealed, 32, sealed + 32, noise.hash, 32, nonce, key);
    dxs_invite_sign(init, &thief->keys);
}

static void the_code_and_a_public_identity_are_not_enough_to_be_served_again(void **state)
{
    struct dxs_joiner first = joiner_of(1), thief = joiner_of(2);
    uint8_t own[32];

    (void)state;
    assert_int_equal(join(&first), DXS_JOIN_DONE);

    const message honest = init_of(&thief);
    message forged = honest;

    dxs_x25519_public(own, thief.identity);
    forge_init(&forged, &thief, own);
    assert_memory_equal(forged.bytes, honest.bytes, honest.size);
    forge_init(&forged, &thief, inviter.invitations[0].identity);
    assert_int_equal(ask(&forged).size, 0);
}

static void the_psk_and_not_only_the_mac_binds_the_handshake_to_the_code(void **state)
{
    struct dxs_joiner joiner = joiner_of(1);

    (void)state;
    joiner.keys.psk[0] ^= 1;
    assert_int_equal(join(&joiner), DXS_JOIN_OFFERED);
    assert_false(inviter.invitations[0].served);
}

static void no_altered_or_old_answer_moves_the_joiner(void **state)
{
    struct dxs_joiner joiner = joiner_of(1), other = joiner_of(2);
    const message seek = next_of(&joiner), other_seek = next_of(&other), offer = ask(&seek);

    (void)state;
    tell(&joiner, ask(&other_seek));
    for (size_t at = 0; at < offer.size; at++) {
        message altered = offer;

        altered.bytes[at] ^= 0x10;
        tell(&joiner, altered);
    }
    for (uint8_t reason = DXS_INVITE_USED; reason > 0; reason--) {
        message refusal = offer;

        assert_int_equal(joiner.state, DXS_JOIN_SILENCE);
        refusal.size = DXS_INVITE_REFUSAL_SIZE;
        refusal.bytes[DXS_DETAIL_AT] = reason;
        tell(&joiner, refusal);
    }
    assert_int_equal(joiner.state, DXS_JOIN_UNKNOWN); /* Which does not stop it. */
    tell(&joiner, offer);

    const message init = next_of(&joiner), accept = ask(&init);

    for (size_t at = DXS_INVITE_HEAD_SIZE; at < accept.size - DXS_MAC_SIZE; at += 7) {
        message altered = accept;

        altered.bytes[at] ^= 0x10;
        dxs_invite_sign(&altered, &joiner.keys);
        tell(&joiner, altered);
        assert_int_equal(joiner.state, DXS_JOIN_OFFERED);
    }
    tell(&joiner, accept);
    assert_int_equal(joiner.state, DXS_JOIN_DONE);
}

/* What a desk that holds the code and the show key, but breaks the rules, would answer. */
static message accept_with(const struct dxs_joiner *joiner, const message *init,
                           const dmxseal_key *key)
{
    uint8_t show_secret[32], identity[32];
    struct dxs_noise noise;
    const struct dxs_invite_party party = {&noise, joiner->keys.psk, show->key.show_public,
                                           show_secret, (const uint8_t[32]){0, 9}};
    message accept;

    dxs_key_static(show_secret, &show->key);
    dxs_invite_begin(&accept, DXS_INVITE_ACCEPT, DXS_INVITE_ACCEPT_SIZE, joiner->keys.id,
                     init->bytes + DXS_INVITE_NONCE_AT);
    assert_true(dxs_invite_read_init(&party, init->bytes, identity));
    assert_true(dxs_invite_write_accept(&party, init->bytes, identity, key, accept.bytes));
    dxs_invite_sign(&accept, &joiner->keys);
    return accept;
}

static void the_joiner_takes_no_show_key_and_no_key_of_another_show(void **state)
{
    const dmxseal_key other_show = show_new_key(show);
    const dmxseal_key keys[] = {show->key, show_issue(show, &other_show, "truss"),
                                show_issue(show, &show->key, "truss")};
    struct dxs_joiner joiner = joiner_of(1);
    const message init = init_of(&joiner);

    (void)state;
    for (size_t i = 0; i < DXS_COUNT(keys); i++) {
        assert_true(joiner.state == DXS_JOIN_OFFERED && joiner.key.credential_size == 0);
        tell(&joiner, accept_with(&joiner, &init, &keys[i]));
    }
    assert_int_equal(joiner.state, DXS_JOIN_DONE);
}

static void a_path_that_carries_only_seeks_gives_way_to_another(void **state)
{
    struct dxs_joiner joiner = joiner_of(1);
    const uint64_t start = show->now;

    (void)state;
    for (; dxs_joiner_is_trying(&joiner); show->now += 10) {
        message sent;
        const dmxseal_address *to = dxs_joiner_tick(&joiner, show->now, &sent);
        const message answer = ask(&sent);

        if (!to)
            dxs_joiner_receive(&joiner, show->now, &elsewhere, span_of(&answer));
        if (!to || dmxseal_address_equal(to, &desk_address))
            tell(&joiner, answer);
        assert_true(show->now - start < DXS_COOKIE_LIFE_MS + DXS_SEEK_MS);
    }
    assert_int_equal(joiner.state, DXS_JOIN_DONE);
}

/* A network that loses, repeats and reorders, and on which two machines hold one code. */
enum { FLIGHTS_MAX = 256, STEP_MS = 20, RUNS = 150 };

static struct flight {
    uint64_t due; /* 0 for none. */
    bool to_desk;
    size_t joiner;
    message sent;
} flights[FLIGHTS_MAX];

static void post(const message *sent, bool to_desk, size_t joiner, unsigned loss_percent)
{
    for (size_t copy = 0; sent->size > 0 && copy < 2; copy++) {
        const uint64_t dice = seeded_next(&show->random);
        const uint64_t delay = copy == 0 ? dice % 300 : dice % 5000;

        if ((dice >> 32) % 100 >= (copy == 0 ? loss_percent : 70))
            flights[(dice >> 16) % FLIGHTS_MAX] =
                (struct flight){show->now + 1 + delay, to_desk, joiner, *sent};
    }
}

static unsigned run_step(struct dxs_joiner joiners[2], unsigned loss_percent)
{
    unsigned joined = 0;

    for (struct flight *flight = flights; flight < flights + FLIGHTS_MAX; flight++) {
        if (flight->due == 0 || flight->due > show->now)
            continue;
        flight->due = 0;
        if (flight->to_desk) {
            const message answer =
                ask_from(flight->joiner ? &elsewhere : &stage_address, &flight->sent);

            joined += result == DXS_INVITER_JOINED;
            post(&answer, false, flight->joiner, loss_percent);
        } else {
            tell(&joiners[flight->joiner], flight->sent);
        }
    }
    for (size_t i = 0; i < 2; i++) {
        const message sent = next_of(&joiners[i]);

        post(&sent, true, i, loss_percent);
    }
    return joined;
}

static void a_slow_joiner_does_one_x25519_in_each_call(void **state)
{
    struct dxs_joiner joiner = joiner_of(1);
    const struct dxs_joiner_tokens wiped = {0};

    (void)state;
    joiner.paced = true;
    assert_int_equal(init_of(&joiner).size, 0);
    assert_int_equal(next_of(&joiner).size, 0);

    const message init = next_of(&joiner); /* The fourth call since the OFFER, counting its own. */
    const message accept = ask(&init);

    assert_int_equal(result, DXS_INVITER_JOINED);
    tell(&joiner, accept);
    tell(&joiner, accept);
    assert_int_equal(joiner.state, DXS_JOIN_OFFERED);
    next_of(&joiner);
    assert_int_equal(joiner.state, DXS_JOIN_DONE);
    assert_memory_equal(&joiner.tokens, &wiped, sizeof wiped);
}

static void on_a_bad_network_exactly_one_of_two_machines_gets_the_key(void **state)
{
    unsigned wins[2] = {0};

    (void)state;
    for (unsigned run = 0; run < RUNS; run++) {
        start_desk();
        memset(flights, 0, sizeof flights);

        struct dxs_joiner joiners[] = {joiner_of(1), joiner_of(2)};
        unsigned joined = 0;

        joiners[1].paced = run % 4 >= 2;
        for (; dxs_joiner_is_trying(&joiners[0]) || dxs_joiner_is_trying(&joiners[1]);
             show->now += STEP_MS) {
            joined += run_step(joiners, run % 6 * 10);
            if (run % 2 && joiners[0].state == DXS_JOIN_OFFERED &&
                seeded_next(&show->random) % 100 == 0)
                joiners[0] = joiner_of(1); /* It is interrupted, and run again. */
        }

        const size_t winner = joiners[1].state == DXS_JOIN_DONE;

        assert_int_equal(joined, 1);
        assert_int_equal(joiners[winner].state, DXS_JOIN_DONE);
        assert_int_equal(joiners[!winner].state, DXS_JOIN_USED);
        wins[winner]++;
    }
    assert_true(wins[0] > 0 && wins[1] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_code_reads_back_however_it_is_typed),
        cmocka_unit_test(every_mistake_in_one_or_two_neighbouring_symbols_is_found),
        invite_test(the_key_has_the_desks_rights_and_owner_and_gets_a_link),
        invite_test(a_code_serves_one_identity_as_often_as_it_asks),
        invite_test(a_used_code_gives_no_key_of_a_later_show),
        invite_test(a_code_lasts_ten_minutes),
        invite_test(a_cancelled_code_gives_no_key_even_halfway_through),
        invite_test(a_full_table_gives_up_only_an_invitation_that_is_used_or_over),
        invite_test(no_altered_question_changes_the_desk_or_gets_more_than_a_notice),
        invite_test(a_recorded_init_costs_no_handshake),
        invite_test(the_code_and_a_public_identity_are_not_enough_to_be_served_again),
        invite_test(the_psk_and_not_only_the_mac_binds_the_handshake_to_the_code),
        invite_test(no_altered_or_old_answer_moves_the_joiner),
        invite_test(the_joiner_takes_no_show_key_and_no_key_of_another_show),
        invite_test(a_path_that_carries_only_seeks_gives_way_to_another),
        invite_test(a_slow_joiner_does_one_x25519_in_each_call),
        invite_test(on_a_bad_network_exactly_one_of_two_machines_gets_the_key)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
