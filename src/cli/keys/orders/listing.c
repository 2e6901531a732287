#include "cli/keys/orders/listing.h"

#include <sodium.h>
#include <stdio.h>
#include <strings.h>

#include "platform/clock.h"
#include "text/id.h"
#include "text/rights.h"

enum { POLL_MS = 20, NEWCOMER_WAIT_MS = 4000 };

static json_t *ask(const char *state, bool brief, struct problem *problem)
{
    json_t *reply = control_call(state, json_pack("{sssb}", "command", "keys", "brief", brief),
                                 CONTROL_TIMEOUT_MS, problem);

    if (!reply && strncmp(problem->text, "unknown command", strlen("unknown command")) == 0)
        problem_set(problem,
                    "the gateway in %s is too old to change keys; update dmxseal there, and "
                    "restart the gateway",
                    state);
    return reply;
}

static bool has_newcomer(const json_t *listing)
{
    const json_t *member = NULL;
    size_t i = 0;

    json_array_foreach(
        listing_members(listing), i,
        member) if (status_flag(member, "linked") &&
                    (!status_flag(member, "introduced") ||
                     (status_flag(member, "able") && !status_flag(member, "proved")))) return true;
    return status_number(listing, "unlisted") > 0;
}

json_t *listing_fetch(const char *state, struct problem *problem)
{
    for (const uint64_t until = clock_now() + NEWCOMER_WAIT_MS;; clock_sleep(5 * POLL_MS)) {
        json_t *listing = ask(state, false, problem);

        if (!listing || !has_newcomer(listing) || clock_now() >= until)
            return listing;
        json_decref(listing);
    }
}

static bool is_under_way(const json_t *listing, const json_t *ids)
{
    const json_t *member = NULL;
    size_t i = 0;

    json_array_foreach(
        listing_members(listing), i,
        member) if (status_is(member, "progress", "moving") && !status_flag(member, "withheld") &&
                    (!ids || json_object_get(ids, status_text(member, "id")))) return true;
    return !ids && !status_is(listing, "rotation", "none");
}

json_t *listing_await(const char *state, const json_t *ids, unsigned limit_ms,
                      struct problem *problem)
{
    long long final_revision = -1;

    for (const uint64_t until = clock_now() + limit_ms;; clock_sleep(POLL_MS)) {
        json_t *listing = ask(state, true, problem);

        if (listing && *status_text(listing, "failure")) {
            problem_set(problem, "the order waits until the desk can store it: %s",
                        status_text(listing, "failure"));
            json_decref(listing);
            return NULL;
        }
        if (final_revision < 0 && !is_under_way(listing, ids))
            final_revision = status_number(listing, "revision");
        if (!listing || clock_now() >= until ||
            (final_revision >= 0 && status_number(listing, "revision_stored") >= final_revision))
            return listing;
        clock_sleep((unsigned)json_array_size(listing_members(listing)) / 4);
        json_decref(listing);
    }
}

bool listing_order(const char *state, json_t *request, struct problem *problem)
{
    json_t *reply = control_call(state, request, CONTROL_TIMEOUT_MS, problem);
    const bool taken = reply != NULL;

    json_decref(reply);
    return taken;
}

bool member_is_called(const json_t *member, const char *word)
{
    uint8_t id[DMXSEAL_ID_SIZE];
    char text[ID_TEXT_MAX];

    return strcasecmp(status_text(member, "name"), escape(word).text) == 0 ||
           (id_parse(word, id) && status_is(member, "id", id_format(id, text)));
}

static bool is_gone(const json_t *member)
{
    return status_is(member, "standing", "retired") || status_is(member, "standing", "revoked");
}

const json_t *listing_find(const json_t *listing, const char *word, struct problem *problem)
{
    const json_t *member = NULL, *found = NULL;
    uint8_t id[DMXSEAL_ID_SIZE];
    char text[ID_TEXT_MAX];
    size_t i = 0;

    /* A member can call itself by another's id. */
    if (id_parse(word, id) && (member = listing_find_id(listing, id_format(id, text))))
        return member;
    json_array_foreach(listing_members(listing), i, member)
    {
        if (!member_is_called(member, word) || (found && is_gone(member)))
            continue;
        if (found && !is_gone(found)) {
            problem_set(problem, "several members are called '%s'; give an id, such as %s or %s",
                        escape(word).text, status_text(found, "id"), status_text(member, "id"));
            return NULL;
        }
        found = member;
    }
    if (!found)
        problem_set(problem, "no member called '%s' has linked to this desk; see 'dmxseal status'",
                    escape(word).text);
    return found;
}

const json_t *listing_find_id(const json_t *listing, const char *id)
{
    const json_t *member = NULL;
    size_t i = 0;

    json_array_foreach(listing_members(listing), i,
                       member) if (status_is(member, "id", id)) return member;
    return NULL;
}

bool member_has_other_identity(const json_t *member)
{
    return json_object_get(member, "other_identity") &&
           !status_is(member, "identity", status_text(member, "other_identity"));
}

static size_t read_hex(const json_t *member, const char *key, uint8_t *bytes, size_t room)
{
    const char *text = status_text(member, key);
    size_t size = 0;

    return sodium_hex2bin(bytes, room, text, strlen(text), NULL, &size, NULL) == 0 ? size : 0;
}

bool member_identity(const json_t *member, const char *key, uint8_t identity[DXS_PUBLIC_SIZE])
{
    return read_hex(member, key, identity, DXS_PUBLIC_SIZE) == DXS_PUBLIC_SIZE;
}

bool member_rights(const json_t *member, const char *key, dmxseal_rights *rights)
{
    uint8_t bytes[DMXSEAL_CREDENTIAL_MAX];

    return dxs_rights_decode(rights, bytes, read_hex(member, key, bytes, sizeof bytes));
}

struct escaped member_identity_text(const json_t *member, const char *key)
{
    uint8_t identity[DXS_PUBLIC_SIZE] = {0}, id[DMXSEAL_ID_SIZE];
    struct escaped text;

    member_identity(member, key, identity);
    dxs_public_id(id, identity);
    id_format(id, text.text);
    return text;
}

bool member_is_out_of_reach(const json_t *member, struct problem *why)
{
    const char *name = status_text(member, "name"), *version = status_text(member, "version");

    if (!status_flag(member, "able") && (*version || status_flag(member, "linked")))
        problem_set(why,
                    "'%s' is too old to be sent a key (version %s); update its software or "
                    "firmware, or carry a new key file to it",
                    name, *version ? version : "unknown");
    else if (!member_is_pinned(member) && status_flag(member, "linked"))
        problem_set(why, "'%s' has shown no identity; check that it can write to its disk or flash",
                    name);
    else if (!member_is_pinned(member))
        problem_set(why,
                    "'%s' has never shown this desk an identity; switch it on, and update its "
                    "software or firmware if it is old, or run this at the desk that invited it",
                    name);
    else
        return false;
    return true;
}

size_t rights_print_changes(FILE *out, const dmxseal_rights *before, const dmxseal_rights *after)
{
    size_t count = 0;

    for (enum device_field field = 0; field < DEVICE_FIELDS; field++) {
        struct rights_text texts[] = {rights_format(before, field), rights_format(after, field)};

        if (strcmp(texts[0].text, texts[1].text) == 0)
            continue;
        count++;
        if (out && field == DEVICE_NAME)
            fprintf(out, "  name: '%s' -> '%s'\n", escape(texts[0].text).text,
                    escape(texts[1].text).text);
        else if (out)
            fprintf(out, "  %s: %s -> %s\n", rights_field_key(field), texts[0].text, texts[1].text);
    }
    return count;
}

bool person_agrees(const char *question)
{
    char answer[64];

    printf("%s [y/N] ", question);
    fflush(stdout);
    if (fgets(answer, sizeof answer, stdin))
        return answer[0] == 'y' || answer[0] == 'Y';
    putchar('\n');
    return false;
}
