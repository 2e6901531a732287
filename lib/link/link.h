/* What the gateway needs of a member beyond the public API. */
#ifndef DXS_LINK_LINK_H
#define DXS_LINK_LINK_H

#include "dmxseal/member.h"

/* For a caller that parses frames itself: on_packet() gets them with no payload or addresses. */
void dxs_member_leave_frames_unread(dmxseal_member *member);

/* After a pause, asks for the memory that a packet to or from that link will need. */
void dxs_member_prefetch(const dmxseal_member *member, int link);

#endif
