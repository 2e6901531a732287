/* The invitations that a full member has open. They are only in memory, so a restart ends them. */
#ifndef GATEWAY_INVITATIONS_H
#define GATEWAY_INVITATIONS_H

#include "control/server.h"
#include "gateway/core.h"
#include "gateway/rig/roster.h"
#include "invite/invite.h"
#include "platform/udp.h"

struct invitations {
    struct core *core;
    struct roster *roster;
    struct dxs_inviter *inviter; /* In secret memory. NULL at a device. */
};

bool invitations_start(struct invitations *invitations, struct core *core, struct roster *roster,
                       struct problem *problem);
void invitations_close(struct invitations *invitations);

/* Answers the request "invite". */
void invitations_request(struct invitations *invitations, struct control_client *client,
                         const json_t *request);

/* Answers the request "invitations", with those that have not been used. */
void invitations_list(const struct invitations *invitations, struct control_client *client);

/* Ends the invitation for that device id. Returns whether there was one that had not been used. */
bool invitations_cancel(struct invitations *invitations, const uint8_t id[DMXSEAL_ID_SIZE]);

/* Takes a datagram from the outside, and queues any answer. Returns false if it belongs to no
 * invitation, which leaves it to the member to count. */
bool invitations_take(struct invitations *invitations, uint64_t now, struct udp_socket *socket,
                      const dmxseal_address *from, dmxseal_span datagram);

/* Ends those whose time is up. Call it a few times a second. */
void invitations_poll(struct invitations *invitations);

#endif
