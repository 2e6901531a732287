/* The status page's server. It has a thread and a loop of its own, and learns about the gateway
 * through the control socket like any other client, so no browser can hold up a frame.
 *
 *   web.c     the thread          door.c     limits on connections
 *   site.c    what each path gives, and to whom       metrics.c  Prometheus text
 *   page/     the files that the browser runs */
#ifndef GATEWAY_WEB_WEB_H
#define GATEWAY_WEB_WEB_H

#include "dmxseal/base.h"
#include "gateway/problem.h"

struct web;

/* Takes the port. `state` is the gateway's state folder, and must stay in place. */
struct web *web_open(const dmxseal_address *address, const char *state, struct problem *problem);

/* Starts the thread, so privileges are dropped before this. */
bool web_start(struct web *web, struct problem *problem);

/* Close the control socket first: the thread may be waiting for it. */
void web_close(struct web *web);

#endif
