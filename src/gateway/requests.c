#include "gateway/requests.h"

#include <string.h>

#include "platform/clock.h"
#include "text/id.h"
#include "text/universes.h"

enum { SUMMARY_ROWS = 512 };

static void *take_report(void *context)
{
    const struct requests *requests = context;

    return requests->take_report(requests->context);
}

static void write_reply(struct report *report, size_t rows_max, struct json_text *text)
{
    json_text_add(text, "{\"ok\":true,\"status\":");
    report_finish(report, rows_max, text);
    json_text_add(text, "}");
}

static void write_status(void *copy, struct json_text *text) { write_reply(copy, SIZE_MAX, text); }

static void write_summary(void *copy, struct json_text *text)
{
    write_reply(copy, SUMMARY_ROWS, text);
}

static void write_folded(void *copy, struct json_text *text)
{
    report_fold(copy);
    write_status(copy, text);
}

static const struct control_report status = {take_report, write_status},
                                   folded = {take_report, write_folded},
                                   summary = {take_report, write_summary};

static void report_levels(const struct requests *requests, struct control_client *client,
                          const char *text)
{
    dmxseal_range universe;
    uint8_t levels[DMXSEAL_SLOTS_MAX];

    if (!text || !universe_parse(text, &universe)) {
        control_refuse(client, "levels needs one \"universe\", such as sacn:1 or artnet:0");
        return;
    }

    const size_t count = dxs_switch_levels(requests->core->sw, (dmxseal_protocol)universe.protocol,
                                           universe.first, levels);
    json_t *slots = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(slots, json_integer(levels[i]));
    control_reply(client, json_pack("{sbso}", "ok", true, "slots", slots));
}

static void report_page(const struct requests *requests, struct control_client *client,
                        json_t *(*build)(void *))
{
    if (requests->page->failure.text[0])
        control_refuse(client, requests->page->failure.text);
    else if (!requests->page->web)
        control_refuse(client, "this gateway serves no page; start it with --http ADDR:PORT");
    else
        control_reply_built(client, build, requests->page->web);
}

static void set_lock(const struct requests *requests, struct control_client *client, bool locked)
{
    control_reply_later(client, core_set_lock(requests->core, locked),
                        json_pack("{sbsb}", "ok", true, "locked", locked));
}

static bool complete_revoke(void *context, json_t *reply, uint64_t waited_ms)
{
    const struct requests *requests = context;

    return revoking_complete_reply(requests->revoking, reply, waited_ms);
}

static void revoke_device(const struct requests *requests, struct control_client *client,
                          const char *text)
{
    uint8_t id[DMXSEAL_ID_SIZE];
    struct problem problem;

    if (!text || !id_parse(text, id)) {
        control_refuse(client, "revoke needs an \"id\" of 16 hex digits");
        return;
    }

    const bool cancelled = invitations_cancel(requests->invitations, id);
    json_t *reply = revoking_order(requests->revoking, id, &problem);

    if (!reply) {
        control_refuse(client, problem.text);
        return;
    }
    json_object_set_new(reply, "cancelled", json_boolean(cancelled));
    control_reply_when_complete(client, store_save_revocations(requests->store), reply,
                                complete_revoke);
}

static bool complete_stored(void *context, json_t *reply, uint64_t waited_ms)
{
    (void)waited_ms;
    return membership_complete_reply(((const struct requests *)context)->membership, reply);
}

static void retire_member(const struct requests *requests, struct control_client *client,
                          const json_t *request)
{
    const char *word = json_string_value(json_object_get(request, "member"));
    struct problem problem = {.text = "retire needs a \"member\", or \"missing\": true"};
    json_t *reply = (word != NULL) != json_is_true(json_object_get(request, "missing"))
                        ? membership_retire(requests->membership, word, &problem)
                        : NULL;

    if (reply)
        control_reply_once_complete(client, reply, complete_stored);
    else
        control_refuse(client, problem.text);
}

static bool complete_update(void *context, json_t *reply, uint64_t waited_ms)
{
    return updates_complete_reply(((const struct requests *)context)->updates, reply, waited_ms);
}

static void pass_update(const struct requests *requests, struct control_client *client,
                        const json_t *request)
{
    struct problem problem;
    json_t *reply = updates_request(requests->updates, request, &problem);

    if (reply)
        control_reply_once_complete(client, reply, complete_update);
    else
        control_refuse(client, problem.text);
}

void requests_handle(void *context, struct control_client *client, const json_t *request)
{
    const struct requests *requests = context;
    const char *command = json_string_value(json_object_get(request, "command"));

    requests->core->now = clock_now();
    if (!command)
        control_refuse(client, "a request needs a \"command\"");
    else if (strcmp(command, "status") == 0)
        control_reply_report(client,
                             json_is_true(json_object_get(request, "fold")) ? &folded : &status);
    else if (strcmp(command, "summary") == 0)
        control_reply_report(client, &summary);
    else if (strcmp(command, "levels") == 0)
        report_levels(requests, client, json_string_value(json_object_get(request, "universe")));
    else if (strcmp(command, "page") == 0)
        report_page(requests, client, web_describe);
    else if (strcmp(command, "new-token") == 0)
        report_page(requests, client, web_renew_token);
    else if (strcmp(command, "lock") == 0 || strcmp(command, "unlock") == 0)
        set_lock(requests, client, command[0] == 'l');
    else if (strcmp(command, "revoke") == 0)
        revoke_device(requests, client, json_string_value(json_object_get(request, "id")));
    else if (strcmp(command, "retire") == 0)
        retire_member(requests, client, request);
    else if (strcmp(command, "flush") == 0)
        control_reply_once_complete(client, membership_flush(requests->membership),
                                    complete_stored);
    else if (strcmp(command, "invite") == 0)
        invitations_request(requests->invitations, client, request);
    else if (strcmp(command, "invitations") == 0)
        invitations_list(requests->invitations, client);
    else if (strcmp(command, "update") == 0)
        pass_update(requests, client, request);
    else if (strcmp(command, "save") == 0)
        control_reply_later(client, store_save_revocations(requests->store),
                            json_pack("{sb}", "ok", true));
    else if (!keys_handle(requests->keys, client, command, request))
        control_refuse(client,
                       "unknown command; there are status, summary, levels, page, new-token, "
                       "lock, unlock, invite, invitations, revoke, retire, flush, save, keys, "
                       "rights, accept, envelope, rotate and update");
}
