/* Wires the parts together, starts them in order, runs the loop, and stops them. No other file
 * knows them all. */
#include "gateway/gateway.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "common/memory.h"
#include "control/state_folder.h"
#include "gateway/datapath.h"
#include "gateway/guests/guests.h"
#include "gateway/invitations.h"
#include "gateway/keys/keys.h"
#include "gateway/old_desks.h"
#include "gateway/refusals.h"
#include "gateway/reload.h"
#include "gateway/requests.h"
#include "gateway/status/traffic.h"
#include "gateway/status/verdict.h"
#include "platform/advice.h"
#include "platform/clock.h"
#include "platform/reverse_path.h"
#include "platform/sandbox.h"
#include "platform/secret_memory.h"
#include "service/service.h"

enum { PERIODIC_MS = DXS_WATCH_TICK_MS };

struct gateway {
    struct datapath datapath; /* First, so that one context serves its callbacks and ours. */
    /* What every turn of the loop reads lies together, up to the first fields of `ports`. */
    struct service service;
    struct event *deadline;
    uint64_t started_ms, deadline_ms; /* The second is what `deadline` is set for, or 0. */
    uint64_t keys_due_ms;
    struct invitations invitations;
    struct core core;
    struct ports ports;

    struct links links;
    struct guests guests;
    struct refusals refusals;
    struct store *store;
    struct revoking revoking;
    struct membership *membership;
    struct roster *roster;
    struct keys keys;
    struct updates updates;
    struct reload reload;
    struct requests requests;
    struct control *control;
    struct state_folder *folder;
    struct page page;
    struct alarms alarms;
    struct health health;
    struct judgement judgement;
    struct verdict verdict;
    struct traffic_log traffic_log;
};

_Static_assert(offsetof(struct gateway, datapath) == 0,
               "the member and the switch take one context");

static void update_alarms(struct gateway *gateway)
{
    struct alarms *alarms = &gateway->alarms;

    alarms_clear(alarms);
    core_check(&gateway->core, alarms);
    ports_check(&gateway->ports, gateway->core.now, gateway->core.keys, alarms);
    links_check(&gateway->links, alarms);
    old_desks_check(&gateway->links, alarms);
    judgement_check(&gateway->judgement, alarms);
    guests_check(&gateway->guests, alarms);
    pacing_check(&gateway->datapath.pacing, &gateway->links, alarms);
    refusals_check(&gateway->refusals, alarms);
    store_check(gateway->store, state_folder_failure(gateway->folder), alarms);
    membership_check(gateway->membership, alarms);
    keys_check(&gateway->keys, alarms);
    reload_check(&gateway->reload, alarms);
    page_check(&gateway->page, alarms);
    alarms_log(alarms, gateway->core.now - gateway->started_ms);
    verdict_update(&gateway->verdict, alarms, &gateway->judgement, gateway->core.now);
}

static struct report *take_report(void *context)
{
    struct gateway *gateway = context;

    update_alarms(gateway);

    struct report *report = report_open(gateway->core.now, gateway->started_ms);

    alarms_report(&gateway->alarms, report);
    core_report(&gateway->core, report);
    ports_report(&gateway->ports, report);
    links_report(&gateway->links, report);
    pacing_report(&gateway->datapath.pacing, report);
    refusals_report(&gateway->refusals, report);
    store_report(gateway->store, report);
    membership_report(gateway->membership, report);
    keys_report(&gateway->keys, report);
    judgement_report(&gateway->judgement, report);
    verdict_report(&gateway->verdict, report);
    return report;
}

static void on_member_event(void *context, const dmxseal_event *event)
{
    struct gateway *gateway = context;

    pacing_on_event(&gateway->datapath.pacing, event);
    health_on_event(&gateway->health, event);
    if (event->kind == DMXSEAL_EVENT_REVOKED)
        revoking_on_event(&gateway->revoking, event);
    else if (event->kind == DMXSEAL_EVENT_REFUSED || event->kind == DMXSEAL_EVENT_TURNED_AWAY)
        refusals_note(&gateway->refusals, gateway->core.now, event);
    else if (event->link != DMXSEAL_NO_LINK)
        links_on_event(&gateway->links, event);
    if (event->link != DMXSEAL_NO_LINK)
        membership_on_event(gateway->membership, event);
    keys_on_event(&gateway->keys, event);
    guests_on_event(&gateway->guests, event);
}

static dmxseal_verdict on_record(void *context, int link, const dmxseal_record *record)
{
    struct gateway *gateway = context;

    if (record->type == DXS_RECORD_HEALTH || record->type == DXS_RECORD_TALLY)
        return health_on_record(&gateway->health, link, record);
    if (record->type >= DXS_RECORD_RELAY_OFFER && record->type <= DXS_RECORD_RELAY_NAMES)
        return dxs_switch_record(gateway->core.sw, gateway->core.now, link, record);
    if (record->type == DXS_RECORD_RUNNING_TIME || record->type == DXS_RECORD_EXPIRY)
        return guests_on_record(&gateway->guests, link, record);
    if (record->type >= DXS_RECORD_QUERY && record->type <= DXS_RECORD_ORDER_ACK)
        return keys_on_record(&gateway->keys, link, record);
    if (record->type == DXS_RECORD_UPDATE_STATUS)
        return updates_on_status(&gateway->updates, link, record);
    if (record->type >= MEMBERSHIP_RECORD_FIRST && record->type <= MEMBERSHIP_RECORD_LAST)
        return membership_on_record(gateway->membership, link, record);
    return DMXSEAL_OK;
}

static void on_datagram(void *context, uint64_t now, const dmxseal_address *from, uint8_t *datagram,
                        size_t size)
{
    struct gateway *gateway = context;

    if (!invitations_take(&gateway->invitations, now, gateway->ports.outside->socket, from,
                          (dmxseal_span){datagram, size}))
        datapath_from_outside(&gateway->datapath, now, from, datagram, size);
}

static uint32_t lowest_generation(void *context, size_t key_index,
                                  const uint8_t id[DMXSEAL_ID_SIZE])
{
    return dxs_issuer_lowest_generation(((struct gateway *)context)->core.issuer, key_index, id);
}

static void on_sibling_lock(void *context, const uint8_t *record, size_t size)
{
    core_merge_lock(&((struct gateway *)context)->core, record, size);
}

static void on_ports_change(void *context)
{
    struct gateway *gateway = context;

    gateway->core.now = clock_now();
    dxs_switch_port(gateway->core.sw, gateway->core.now, gateway->ports.inside_state.up);
    links_follow_outside(&gateway->links, gateway->ports.outside_state.up);
}

static void on_new_address(void *context)
{
    dmxseal_member_seek(((struct gateway *)context)->core.member);
}

static void on_options(void *context, const struct config_live *live)
{
    struct gateway *gateway = context;

    core_configure(&gateway->core, live);
    ports_configure(&gateway->ports, live);
    membership_on_options(gateway->membership);
}

/* Sends the replies that waited for the disk. */
static void on_written(void *context, uint64_t ticket, const struct key_lists *revoked,
                       const char *error)
{
    struct gateway *gateway = context;
    struct problem problem;

    if (revoked)
        revoking_stored(&gateway->revoking, revoked);
    if (error)
        problem_set(&problem, "it is in force, but would not survive a restart: %s", error);
    control_release(gateway->control, ticket, error ? problem.text : NULL);
}

static void on_reload(void *context) { reload_start(&((struct gateway *)context)->reload); }
static void on_deadline(void *context) { ((struct gateway *)context)->deadline_ms = 0; }

static void on_periodic(void *context)
{
    struct gateway *gateway = context;

    gateway->core.now = clock_now();
    ports_poll(&gateway->ports, gateway->core.now);
    invitations_poll(&gateway->invitations);
    guests_poll(&gateway->guests);
    keys_follow_roster(&gateway->keys);
    traffic_log_changes(&gateway->traffic_log, gateway->core.sw, gateway->core.now);
    update_alarms(gateway);
    health_tell(&gateway->health, &gateway->alarms);
    verdict_record(&gateway->verdict, gateway->core.now);
}

/* A reload reads the revocations again. */
static void on_folder_recovered(void *context, bool unread)
{
    struct gateway *gateway = context;

    store_recover(gateway->store, unread);
    keys_recover(&gateway->keys);
    membership_recover(gateway->membership, unread);
    if (unread)
        reload_start(&gateway->reload);
}

/* The socket comes before the list is read: `dmxseal revoke` then reaches one or the other. */
static bool open_state(struct gateway *gateway, const char *path, struct problem *problem)
{
    gateway->control = control_open(gateway->service.loop, requests_handle, &gateway->requests);

    const struct state_folder_options options = {path, "gateway", gateway->control,
                                                 on_folder_recovered, gateway};

    gateway->folder = state_folder_open(gateway->service.loop, &options, problem);
    if (!gateway->folder)
        return false;
    gateway->store = store_open(gateway->service.loop, path, on_written, gateway);
    gateway->revoking = (struct revoking){&gateway->core, &gateway->links, gateway->store};
    gateway->requests = (struct requests){.core = &gateway->core,
                                          .store = gateway->store,
                                          .revoking = &gateway->revoking,
                                          .invitations = &gateway->invitations,
                                          .keys = &gateway->keys,
                                          .updates = &gateway->updates,
                                          .page = &gateway->page,
                                          .take_report = take_report,
                                          .context = gateway};
    return true;
}

static bool open_ports(struct gateway *gateway, const struct config_ports *config,
                       struct problem *problem)
{
    gateway->ports.config = config;
    gateway->ports.listener = (struct ports_listener){.traffic = &gateway->datapath,
                                                      .from_inside = datapath_from_inside,
                                                      .from_outside = on_datagram,
                                                      .after_outside_batch = datapath_flush,
                                                      .context = gateway,
                                                      .on_change = on_ports_change,
                                                      .on_new_address = on_new_address};
    return ports_open(&gateway->ports, gateway->service.loop, gateway->core.full_member, problem);
}

static bool start_core(struct gateway *gateway, const struct config *config,
                       struct problem *problem)
{
    const dmxseal_member_config member = {
        .max_datagram = ports_largest_datagram(&gateway->ports),
        .max_packet = INSIDE_PACKET_MAX,
        .context = gateway,
        .reserve = datapath_reserve,
        .transmit = datapath_transmit,
        .on_packet = datapath_from_link,
        .on_receipt = datapath_on_receipt,
        .on_event = on_member_event,
        .on_record = on_record,
        .lowest_generation = lowest_generation,
        .abilities = DMXSEAL_ABLE_SEALED_KEYS | DMXSEAL_ABLE_HEALTH | DMXSEAL_ABLE_RELAY |
                     DMXSEAL_ABLE_REVOCATIONS |
                     (gateway->core.full_member ? DMXSEAL_ABLE_ROSTER : 0)};
    const dxs_switch_config sw = {.ethernet = gateway->ports.inside_state.name[0] != '\0',
                                  .context = gateway,
                                  .emit = datapath_from_switch,
                                  .on_sibling_lock = on_sibling_lock,
                                  .relay = datapath_relay,
                                  .send_record = datapath_send_record,
                                  .discard_waiting = datapath_discard_waiting};

    gateway->started_ms = gateway->core.now = clock_now();
    if (!core_start(&gateway->core, config, gateway->store, member, sw, problem))
        return false;
    datapath_start(&gateway->datapath, &gateway->core, &gateway->ports);
    gateway->membership = membership_open(gateway->service.loop, &gateway->revoking);
    gateway->requests.membership = gateway->membership;
    gateway->roster = membership_roster(gateway->membership);
    links_start(&gateway->links, &gateway->core, gateway->store, gateway->roster);
    refusals_start(&gateway->refusals, gateway->service.loop, &gateway->links);
    health_start(&gateway->health, &gateway->links);
    judgement_start(&gateway->judgement, &gateway->health, gateway->roster, &gateway->refusals);
    gateway->datapath.health = &gateway->health;
    gateway->keys = (struct keys){.loop = gateway->service.loop,
                                  .core = &gateway->core,
                                  .revoking = &gateway->revoking,
                                  .roster = gateway->roster};
    keys_open(&gateway->keys);
    gateway->updates = (struct updates){.core = &gateway->core, .roster = gateway->roster};
    guests_start(&gateway->guests, gateway->service.loop, &gateway->links);
    return invitations_start(&gateway->invitations, &gateway->core, gateway->roster, problem) &&
           revoking_start(&gateway->revoking, problem);
}

static bool drop_privileges(const struct config *config, struct problem *problem)
{
    const char *const inputs[] = {config->file, config->live.key_paths[0],
                                  config->live.key_paths[1]};
    const char *outside = config->ports.outside;
    const struct privileges_needed needed = {.rebind = outside[0] != '\0',
                                             .routes =
                                                 outside[0] && reverse_path_is_checked(outside),
                                             .inputs = inputs,
                                             .input_count = DXS_COUNT(inputs),
                                             .state = config->ports.state};

    return privileges_drop(&needed, problem);
}

static bool start(struct gateway *gateway, const struct config *config, struct problem *problem)
{
    if (!core_load_keys(&gateway->core, config, problem) ||
        !open_state(gateway, config->ports.state, problem) ||
        !open_ports(gateway, &config->ports, problem))
        return false;
    page_open(&gateway->page, &config->ports);
    if (!start_core(gateway, config, problem) || !drop_privileges(config, problem))
        return false;
    if (!secret_memory_all_locked())
        log_as(SEVERITY_WARNING, LOG_GATEWAY,
               "warning: keys may be written to swap; raise " ADVICE_LOCKED_MEMORY_LIMIT
               " or lower --max-links");
    gateway->deadline = loop_timer(gateway->service.loop, on_deadline, gateway);
    on_options(gateway, &config->live);
    on_ports_change(gateway);
    page_start(&gateway->page, &config->ports);
    ports_poll(&gateway->ports, gateway->core.now);
    log_line(LOG_GATEWAY, "dmxseal %s has started as the %s '%s'%s", dmxseal_version(),
             gateway->core.full_member ? "full member" : "device",
             escape(gateway->core.profile.name).text,
             store_lock(gateway->store)->locked ? ", locked" : "");
    return true;
}

static uint64_t next_deadline(const struct gateway *gateway)
{
    const uint64_t core = core_deadline(&gateway->core), pacing = gateway->datapath.pacing.due_ms;
    const uint64_t link = core < pacing ? core : pacing;

    return gateway->keys_due_ms < link ? gateway->keys_due_ms : link;
}

/* libevent's clock moves in the kernel's ticks, which are mostly of 4 ms. A wait that ends between
 * two is followed by more, of 1 ms each. Long waits can afford to be whole ticks. */
static uint64_t in_whole_ticks(uint64_t ms)
{
    enum { TICK_MS = 4, LONG_MS = 20 };

    return ms < LONG_MS ? ms : (ms + TICK_MS - 1) / TICK_MS * TICK_MS;
}

static void wake_for_next_deadline(struct gateway *gateway)
{
    const uint64_t next = next_deadline(gateway);

    if (next == gateway->deadline_ms && next != 0)
        return;

    const uint64_t wait = next > gateway->core.now ? next - gateway->core.now : 0;

    gateway->deadline_ms = next;
    loop_after(gateway->deadline, in_whole_ticks(wait < PERIODIC_MS ? wait : PERIODIC_MS));
}

static void tend_parts(struct gateway *gateway)
{
    keys_poll(&gateway->keys);
    core_tick(&gateway->core);
    membership_poll(gateway->membership);
    pacing_tick(&gateway->datapath.pacing);
    datapath_flush(&gateway->datapath);
    store_poll(gateway->store, gateway->core.sw, gateway->core.now);
    control_poll(gateway->control);
    gateway->keys_due_ms = keys_deadline(&gateway->keys);
}

/* Any callback may have queued output or brought a deadline forward, so this follows them all. Most
 * turns at a desk bring only levels from the inside, which leave no work but by a deadline. */
static void end_turn(void *context)
{
    struct gateway *gateway = context;
    const struct turn turn = datapath_end_turn(&gateway->datapath);
    const bool one_callback = loop_ran_one_callback(gateway->service.loop);

    gateway->core.now = clock_now();
    dmxseal_member_backlog(gateway->core.member, gateway->core.now, turn.full);
    if (!one_callback || !turn.only_levels || gateway->core.now >= next_deadline(gateway))
        tend_parts(gateway);
    datapath_follow_groups(&gateway->datapath);
    datapath_flush(&gateway->datapath);
    wake_for_next_deadline(gateway);
}

static void on_stop(void *context)
{
    struct gateway *gateway = context;

    reload_finish(&gateway->reload);
    keys_finish(&gateway->keys);
    guests_finish(&gateway->guests);
    refusals_finish(&gateway->refusals);
    store_finish(gateway->store, gateway->core.sw, clock_now());
    membership_finish(gateway->membership);
}

static void release(struct gateway *gateway)
{
    ports_close(&gateway->ports);
    control_close(gateway->control);
    membership_close(gateway->membership);
    state_folder_close(gateway->folder);
    web_close(gateway->page.web);
    store_close(gateway->store);
    invitations_close(&gateway->invitations);
    keys_close(&gateway->keys);
    core_close(&gateway->core);
    guests_close(&gateway->guests);
    judgement_close(&gateway->judgement);
    health_close(&gateway->health);
    links_close(&gateway->links);
    datapath_close(&gateway->datapath);
    loop_cancel(&gateway->deadline);
    service_close(&gateway->service);
    free(gateway);
}

bool gateway_run(const struct config *config, int argc, char *const *argv, struct problem *problem)
{
    struct gateway *gateway = xcalloc(1, sizeof *gateway);
    const struct service_options options = {.context = gateway,
                                            .period_ms = PERIODIC_MS,
                                            .on_periodic = on_periodic,
                                            .end_turn = end_turn,
                                            .on_reload = on_reload,
                                            .on_stop = on_stop};
    const bool started =
        service_open(&gateway->service, &options, problem) && start(gateway, config, problem);

    gateway->reload = (struct reload){.loop = gateway->service.loop,
                                      .argc = argc,
                                      .argv = argv,
                                      .ports = &config->ports,
                                      .core = &gateway->core,
                                      .revoking = &gateway->revoking,
                                      .on_options = on_options,
                                      .context = gateway};
    if (started)
        service_run(&gateway->service);
    release(gateway);
    return started;
}
