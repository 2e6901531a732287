/* Which desk relays each origin to us.
 *
 * A desk relays only what was captured after our choice reached it. So a packet can come twice or
 * out of order only if we take one from the old desk after we have chosen the new. We therefore
 * choose anew only once the old desk has confirmed that it has stopped, or, if it is silent, once
 * we have shut it out. Relayed packets bear no mark, so that means all its packets. */
#include "base/bytes.h"
#include "relay/relay.h"

enum { FREE, UNSERVED, SERVED, LEAVING };
enum { NO_DESK = DXS_DESKS_MAX };
enum { REVIEW_MS = 25, RETRY_MS = 50, REPEAT_MS = 500, STALL_MS = 250 };

typedef struct dxs_chooser_desk desk_row;
typedef struct dxs_chooser_origin origin_row;

static size_t desk_on(const dxs_chooser *chooser, int link)
{
    size_t index = chooser->desk_count > 0 ? 0 : NO_DESK;

    while (index < NO_DESK && !(chooser->desks[index].used && chooser->desks[index].link == link))
        index++;
    return index;
}

/* Ask this only as the offer arrives: it says nothing of choices that are made after it. */
static bool confirms(const dxs_relay_offer *offer, uint32_t serial)
{
    return offer->serial - serial <= INT32_MAX;
}

static bool is_silent(const desk_row *desk, uint64_t now)
{
    return now - desk->heard_ms >= DXS_RELAY_SILENT_MS;
}

static uint32_t change_choice(dxs_chooser *chooser, desk_row *desk)
{
    desk->send_ms = 0;
    desk->confirmed = false;
    desk->serial = ++chooser->last_serial;
    return desk->serial;
}

/* Nothing more that it has relayed can arrive, and it knows of no choice. */
static void start_afresh(dxs_chooser *chooser, size_t index)
{
    chooser->desks[index].shut_out = false;
    for (origin_row *origin = chooser->origins; origin < chooser->origins + DXS_ORIGINS_MAX;
         origin++) {
        origin->ranks[index] = DXS_RANK_NONE;
        if (origin->state >= SERVED && origin->desk == index)
            origin->state = UNSERVED;
    }
    chooser->due_ms = 0;
}

void dxs_chooser_forget(dxs_chooser *chooser, int link)
{
    const size_t index = desk_on(chooser, link);

    if (index == NO_DESK)
        return;
    start_afresh(chooser, index);
    chooser->desks[index].used = false;
    chooser->desk_count--;
}

static size_t add_desk(dxs_chooser *chooser, int link, const dxs_relay_offer *offer)
{
    for (size_t index = 0; index < NO_DESK; index++) {
        desk_row *desk = &chooser->desks[index];

        if (desk->used)
            continue;
        *desk = (desk_row){.used = true, .link = (uint16_t)link, .term = offer->term};
        /* The desk may remember an earlier link of ours, whose serials must not pass for new. */
        if (offer->serial - chooser->last_serial <= INT32_MAX)
            chooser->last_serial = offer->serial;
        change_choice(chooser, desk);
        chooser->desk_count++;
        return index;
    }
    return NO_DESK;
}

/* Returns NULL if the origin is new and there is no room. */
static origin_row *row_for(dxs_chooser *chooser, const uint8_t id[DMXSEAL_ID_SIZE])
{
    origin_row *spare = NULL;

    for (origin_row *origin = chooser->origins; origin < chooser->origins + DXS_ORIGINS_MAX;
         origin++) {
        if (origin->state == FREE)
            spare = origin;
        else if (memcmp(origin->id, id, DMXSEAL_ID_SIZE) == 0)
            return origin;
    }
    if (spare != NULL) {
        spare->state = UNSERVED;
        memcpy(spare->id, id, DMXSEAL_ID_SIZE);
        memset(spare->ranks, DXS_RANK_NONE, sizeof spare->ranks);
    }
    return spare;
}

void dxs_chooser_take_offer(dxs_chooser *chooser, uint64_t now, int link,
                            const dxs_relay_offer *offer)
{
    size_t index = desk_on(chooser, link);

    if (index == NO_DESK)
        index = add_desk(chooser, link, offer);
    if (index == NO_DESK)
        return;

    desk_row *desk = &chooser->desks[index];

    if (offer->term != desk->term) {
        start_afresh(chooser, index);
        change_choice(chooser, desk);
    }
    desk->term = offer->term;
    desk->confirmed = confirms(offer, desk->serial);
    desk->flags = offer->flags;
    desk->heard_ms = now;
    if (confirms(offer, desk->shut_out_until))
        desk->shut_out = false;
    for (origin_row *origin = chooser->origins; origin < chooser->origins + DXS_ORIGINS_MAX;
         origin++) {
        origin->ranks[index] = DXS_RANK_NONE;
        if (origin->state == LEAVING && origin->desk == index && confirms(offer, origin->left_in))
            origin->state = UNSERVED;
    }
    for (size_t i = 0; i < offer->count; i++) {
        origin_row *origin = row_for(chooser, offer->origins[i].id);

        if (origin != NULL)
            origin->ranks[index] = offer->origins[i].rank;
    }
    chooser->due_ms = 0;
}

bool dxs_chooser_admits(dxs_chooser *chooser, uint64_t now, int link)
{
    const size_t index = desk_on(chooser, link);

    if (index == NO_DESK)
        return true;
    chooser->desks[index].heard_ms = now;
    return !chooser->desks[index].shut_out;
}

bool dxs_chooser_only_relays(const dxs_chooser *chooser, int link)
{
    const size_t index = desk_on(chooser, link);

    return index != NO_DESK && !(chooser->desks[index].flags & DXS_OFFER_OWN_LEVELS);
}

static size_t best_desk(const dxs_chooser *chooser, uint64_t now, const origin_row *origin)
{
    size_t best = NO_DESK;
    uint8_t rank = DXS_RANK_NONE;

    for (size_t index = 0; index < NO_DESK; index++) {
        const desk_row *desk = &chooser->desks[index];

        if (origin->ranks[index] < rank && !desk->shut_out && !is_silent(desk, now)) {
            best = index;
            rank = origin->ranks[index];
        }
    }
    return best;
}

/* A change loses the packets of a round trip or two, so a desk that is as good as any is kept. */
static void consider_leaving(dxs_chooser *chooser, uint64_t now, origin_row *origin, size_t best)
{
    desk_row *desk = &chooser->desks[origin->desk];
    const uint8_t rank = origin->ranks[origin->desk];
    const bool replaceable = best != NO_DESK && is_silent(desk, now);

    if (origin->state == SERVED &&
        (rank == DXS_RANK_NONE || replaceable || (best != NO_DESK && origin->ranks[best] < rank))) {
        origin->state = LEAVING;
        origin->left_in = change_choice(chooser, desk);
    }
    if (origin->state == LEAVING && replaceable) {
        origin->state = UNSERVED;
        desk->shut_out = true;
        desk->shut_out_until = desk->serial;
    }
}

static bool is_offered(const origin_row *origin)
{
    for (size_t index = 0; index < NO_DESK; index++)
        if (origin->ranks[index] != DXS_RANK_NONE)
            return true;
    return false;
}

static void review(dxs_chooser *chooser, uint64_t now, origin_row *origin)
{
    const size_t best = best_desk(chooser, now, origin);

    if (origin->state >= SERVED)
        consider_leaving(chooser, now, origin, best);
    if (origin->state != UNSERVED)
        return;
    if (best != NO_DESK) {
        origin->state = SERVED;
        origin->desk = (uint8_t)best;
        change_choice(chooser, &chooser->desks[best]);
    } else if (!is_offered(origin)) {
        origin->state = FREE;
    }
}

static void send_choice(dxs_chooser *chooser, uint64_t now, size_t index, dxs_record_sender *send,
                        void *context)
{
    desk_row *desk = &chooser->desks[index];
    dxs_relay_choice choice = {.term = desk->term, .serial = desk->serial};
    uint8_t body[DXS_RELAY_CHOICE_SIZE_MAX];

    for (const origin_row *origin = chooser->origins; origin < chooser->origins + DXS_ORIGINS_MAX;
         origin++)
        if (origin->state == SERVED && origin->desk == index)
            memcpy(choice.ids[choice.count++], origin->id, DMXSEAL_ID_SIZE);
    if (desk->confirmed && choice.count == 0)
        return;
    desk->send_ms = now + (desk->confirmed || is_silent(desk, now) ? REPEAT_MS : RETRY_MS);
    send(context, desk->link, DXS_RECORD_RELAY_CHOICE, body, dxs_relay_choice_write(body, &choice));
}

void dxs_chooser_tick(dxs_chooser *chooser, uint64_t now, dxs_record_sender *send, void *context)
{
    if (now < dxs_chooser_deadline(chooser))
        return;

    /* While we were stopped ourselves, no desk was silent. */
    const uint64_t away_ms = now - chooser->ticked_ms >= STALL_MS ? now - chooser->ticked_ms : 0;

    for (desk_row *desk = chooser->desks; desk < chooser->desks + NO_DESK; desk++)
        desk->heard_ms = now - desk->heard_ms > away_ms ? desk->heard_ms + away_ms : now;
    chooser->ticked_ms = now;
    chooser->due_ms = now + REVIEW_MS;
    for (size_t i = 0; i < DXS_ORIGINS_MAX; i++)
        if (chooser->origins[i].state != FREE)
            review(chooser, now, &chooser->origins[i]);
    for (size_t index = 0; index < NO_DESK; index++)
        if (chooser->desks[index].used && now >= chooser->desks[index].send_ms)
            send_choice(chooser, now, index, send, context);
}
