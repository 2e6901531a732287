/* An upper bound on a peer's clock, from which the greatest possible age of a stamp follows.
 *
 * Delay on the network only ever raises the bound, so it can get a packet refused but never
 * accepted. All clocks are milliseconds modulo 2^32. */
#ifndef DXS_LINK_FRESHNESS_H
#define DXS_LINK_FRESHNESS_H

#include <stdint.h>

enum { DXS_PROOFS_KEPT = 4 };

/* A challenge that first left at our time `asked` was answered with the peer's clock. */
struct dxs_proof {
    uint32_t asked, peer_clock;
};

struct dxs_freshness {
    struct dxs_proof proofs[DXS_PROOFS_KEPT]; /* Oldest first. */
    uint8_t count;
};

void dxs_freshness_add(struct dxs_freshness *freshness, struct dxs_proof proof, uint32_t clock);

/* The most that the peer's clock can be past `stamp`. Negative if the stamp is above the bound.
 * With no proof, everything is as old as can be. */
int32_t dxs_freshness_age(const struct dxs_freshness *freshness, uint32_t stamp, uint32_t clock);

/* How far `a` is past `b`, for clocks that are less than 24 days apart. */
static inline int32_t dxs_clock_past(uint32_t a, uint32_t b)
{
    return a - b <= INT32_MAX ? (int32_t)(a - b) : -(int32_t)(b - a - 1) - 1;
}

#endif
