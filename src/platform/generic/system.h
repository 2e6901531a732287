/* What the generic sources need of each system. A function that can fail sets errno. */
#ifndef PLATFORM_GENERIC_SYSTEM_H
#define PLATFORM_GENERIC_SYSTEM_H

#include "platform/net.h"
#include "platform/udp.h"

/* A socket that does not block and is not inherited, or -1. */
evutil_socket_t net_open(int family, int type);

/* Binds a socket alone, or beside others that share. A port that is taken gives EADDRINUSE. */
bool net_bind_port(evutil_socket_t socket, int family, const dmxseal_address *address, bool shared);

/* Whether a socket can be bound to a group's address. */
extern const bool net_binds_groups;

void net_forbid_fragments(evutil_socket_t socket, int family);

/* Sends unicast and broadcasts out of that interface, or any for 0. Returns false if the system
 * does not let us choose, or has no such interface. */
bool net_send_by(evutil_socket_t socket, int family, int interface);

/* Has net_receive() find out `to`, `interface` and `ttl`. */
bool net_ask_arrival(evutil_socket_t socket, int family);

/* Lets other programs on this machine know what a socket on that port sends to IPv4's groups, if
 * the system has a way. Give the result, which may be NULL, to net_unmark() as the socket closes.
 */
struct net_mark *net_mark_groups(evutil_socket_t socket, uint16_t port);
void net_unmark(struct net_mark *mark);

/* Reads a datagram into `bytes`, which has `size` bytes of room. It sets `size`, `truncated`,
 * `from`, `to` and `interface`, and `marked` for that mark. Returns false if none waits. */
bool net_receive(evutil_socket_t socket, struct udp_datagram *datagram, int *ttl);

/* Returns whether one of the sockets, of which any may be -1, is ready within that time. */
enum { NET_WAIT_MAX = 4 };
bool net_wait(const evutil_socket_t *sockets, size_t count, bool to_send, int timeout_ms);

/* Lists the interfaces of a host that is zeroed, and gives each address to host_add_address(). */
bool host_list(struct host *host);
bool host_is_named(const struct interface *interface, const char *name);

/* The rest are generic themselves. */

void host_add_address(struct host *host, struct interface *interface,
                      const struct sockaddr *address, unsigned prefix_bits);

/* An IPv4 address that the interface had at the last host_look_up(), in network order, or 0. */
uint32_t host_last_ipv4(int interface);

/* The broadcast address of that address's network, or 0. */
uint32_t host_last_broadcast(int interface);

/* The interface that had this IPv4 address then, or 0. */
int host_last_holder(const uint8_t ip[16]);

#endif
