#include "link/freshness.h"

#include <stddef.h>

/* Each clock is cut to whole milliseconds, and the peer's may run one part in 1,000 fast. */
enum { ROUNDING_MS = 2, DRIFT_DIVISOR = 1000 };

static int32_t age_by(struct dxs_proof proof, uint32_t stamp, uint32_t clock)
{
    const uint32_t elapsed = clock - proof.asked;
    const uint32_t drift = (elapsed + DRIFT_DIVISOR - 1) / DRIFT_DIVISOR;

    return dxs_clock_past(proof.peer_clock + ROUNDING_MS + elapsed + drift, stamp);
}

void dxs_freshness_add(struct dxs_freshness *freshness, struct dxs_proof proof, uint32_t clock)
{
    uint8_t kept = 0;

    /* A bound that the peer's clock has already passed is wrong: our own clock must have paused. */
    for (size_t i = freshness->count == DXS_PROOFS_KEPT; i < freshness->count; i++)
        if (age_by(freshness->proofs[i], proof.peer_clock, clock) >= 0)
            freshness->proofs[kept++] = freshness->proofs[i];
    freshness->proofs[kept] = proof;
    freshness->count = kept + 1U;
}

int32_t dxs_freshness_age(const struct dxs_freshness *freshness, uint32_t stamp, uint32_t clock)
{
    int32_t least = INT32_MAX;

    for (size_t i = 0; i < freshness->count; i++) {
        const int32_t age = age_by(freshness->proofs[i], stamp, clock);

        if (age < least)
            least = age;
    }
    return least;
}
