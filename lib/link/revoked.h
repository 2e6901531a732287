/* The grow-only list of revoked device ids, and its merging between full members.
 *
 * Ids are only appended, so what a peer still lacks is a tail of the list. A new link starts from
 * the top, which is how a member that was offline, or lost its list, catches up. */
#ifndef DXS_LINK_REVOKED_H
#define DXS_LINK_REVOKED_H

#include "link/state.h"

bool dxs_is_revoked(const dmxseal_member *member, const uint8_t id[DMXSEAL_ID_SIZE]);

/* Whether the peer has yet to acknowledge some of our list. */
bool dxs_revoked_pending(const dmxseal_member *member, struct dxs_link *link);

/* Sends the next of those ids, if there are any. */
void dxs_revoked_send(dmxseal_member *member, struct dxs_link *link);
void dxs_revoked_acked(dmxseal_member *member, struct dxs_link *link, uint32_t count);

/* Takes the body of a REVOKED record. */
dmxseal_verdict dxs_revoked_receive(dmxseal_member *member, const struct dxs_link *link,
                                    const uint8_t *body, size_t size);

#endif
