/* The box against libhydrogen's own answers. */
#include "tests/support/vectors.h"

#include <jansson.h>
#include <sodium.h>
#include <stdlib.h>

#include "dmxseal/box.h"

enum { ROOM = 600 };

struct vector {
    uint8_t key[32], random[20], message[ROOM], box[ROOM];
    char context[8];
    uint64_t id;
    size_t message_size, box_size;
};

static void for_each_vector(const char *kind, void (*check)(const struct vector *vector))
{
    json_t *file = vectors_load("hydrogen-secretbox.json", false);
    const json_t *entries = json_object_get(file, kind);

    assert_true(json_array_size(entries) > 0);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        struct vector v = {0};

        vector_hex(entry, "key", v.key, sizeof v.key);
        vector_hex(entry, "iv", v.random, sizeof v.random);
        vector_hex(entry, "context", v.context, sizeof v.context);
        v.message_size = vector_hex(entry, "plaintext", v.message, sizeof v.message);
        v.box_size = vector_hex(entry, "ciphertext", v.box, sizeof v.box);
        v.id = strtoull(json_string_value(json_object_get(entry, "msg_id")), NULL, 10);
        check(&v);
    }
    json_decref(file);
}

static void check_seals(const struct vector *v)
{
    uint8_t box[ROOM];

    assert_int_equal(
        dmxseal_box_seal(box, v->message, v->message_size, v->id, v->context, v->key, v->random),
        0);
    assert_memory_equal(box, v->box, v->box_size);
}

static void check_opens(const struct vector *v)
{
    uint8_t message[ROOM];

    assert_int_equal(dmxseal_box_open(message, v->box, v->box_size, v->id, v->context, v->key), 0);
    assert_memory_equal(message, v->message, v->message_size);
}

static void check_refused(const struct vector *v)
{
    uint8_t message[ROOM];

    memset(message, 0xaa, sizeof message);
    assert_int_equal(dmxseal_box_open(message, v->box, v->box_size, v->id, v->context, v->key), -1);
    for (size_t i = 0; i < sizeof message; i++)
        assert_int_equal(message[i], i + DMXSEAL_BOX_OVERHEAD < v->box_size ? 0 : 0xaa);
}

static void check_every_flip_refused(const struct vector *v)
{
    for (size_t at = 0; at < v->box_size; at++) {
        struct vector altered = *v;

        altered.box[at] ^= (uint8_t)(1U << at % 8);
        check_refused(&altered);
    }
}

static void check_every_overlap(const struct vector *v)
{
    enum { BOX_AT = 20 };
    uint8_t room[ROOM + 100];

    for (size_t message_at = 0; message_at < 80; message_at++) {
        uint8_t *const message = room + message_at;
        uint8_t *const box = room + BOX_AT;

        memcpy(message, v->message, v->message_size);
        assert_int_equal(
            dmxseal_box_seal(box, message, v->message_size, v->id, v->context, v->key, v->random),
            0);
        assert_memory_equal(box, v->box, v->box_size);
        assert_int_equal(dmxseal_box_open(message, box, v->box_size, v->id, v->context, v->key), 0);
        assert_memory_equal(message, v->message, v->message_size);
    }
}

static void seals_and_opens_as_libhydrogen_does(void **state)
{
    (void)state;
    for_each_vector("secretbox", check_seals);
    for_each_vector("secretbox", check_opens);
}

static void a_refused_box_leaves_no_plaintext(void **state)
{
    (void)state;
    for_each_vector("reject", check_refused);
    for_each_vector("secretbox", check_every_flip_refused);
}

static void ids_alias_in_their_lowest_byte_as_the_header_warns(void **state)
{
    (void)state;
    for_each_vector("id_alias", check_opens);
}

static void message_and_box_may_overlap(void **state)
{
    (void)state;
    for_each_vector("secretbox", check_every_overlap);
}

static void an_empty_message_needs_no_buffer_and_an_endless_one_is_refused(void **state)
{
    struct vector v = {0};

    (void)state;
    assert_int_equal(dmxseal_box_seal(v.box, NULL, 0, 0, v.context, v.key, v.random), 0);
    assert_int_equal(dmxseal_box_open(NULL, v.box, DMXSEAL_BOX_OVERHEAD, 0, v.context, v.key), 0);
    assert_int_equal(dmxseal_box_open(NULL, v.box, DMXSEAL_BOX_OVERHEAD, 1, v.context, v.key), -1);
    assert_int_equal(dmxseal_box_seal(v.box, v.message, SIZE_MAX, 0, v.context, v.key, v.random),
                     -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seals_and_opens_as_libhydrogen_does),
        cmocka_unit_test(a_refused_box_leaves_no_plaintext),
        cmocka_unit_test(ids_alias_in_their_lowest_byte_as_the_header_warns),
        cmocka_unit_test(message_and_box_may_overlap),
        cmocka_unit_test(an_empty_message_needs_no_buffer_and_an_endless_one_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
