/* A console, a desk's pacing and a stage, with a narrow, long or lossy path between the two
 * members, on the pretend network. */
#ifndef TESTS_SUPPORT_SLOW_PATH_H
#define TESTS_SUPPORT_SLOW_PATH_H

#include "gateway/overload/pacing.h"
#include "tests/support/fake_network.h"

enum { SLOW_PATH_UNIVERSES_MAX = 200, SLOW_PATH_QUEUE_MAX = 8192 };
enum { SLOW_PATH_WIDE = 1000000, SLOW_PATH_DEEP = 16 << 20 }; /* A rate and a buffer. */

/* What happened during one slow_path_play(). */
struct slow_path_result {
    unsigned least_percent; /* Of its frames, for the universe that got fewest. */
    uint64_t darkest_ms;    /* The longest that any universe went without a frame. */
    uint64_t held_back;     /* Frames that the desk did not send. */
    bool overloaded;        /* The alarm was raised. */
};

struct slow_path {
    /* These may be changed between plays. Datagrams towards the stage pass a narrow place. */
    unsigned universes;
    uint64_t kbit_per_s, buffer_bytes;
    unsigned loss_percent; /* At random, in both directions. */

    struct show *show;
    struct player *desk, *stage;
    struct core core;
    struct pacing pacing;
    uint64_t next_frame_us;
    struct datagram queue[SLOW_PATH_QUEUE_MAX]; /* A ring, before the narrow place. */
    uint64_t queued, passed, queued_bytes, credit_bits;
    struct {
        unsigned frames;
        uint64_t lit_ms;
    } seen[SLOW_PATH_UNIVERSES_MAX];
};

/* Links the two over a path with this delay each way, which is at first wide and loses nothing.
 * Only one can be open at a time. */
struct slow_path *slow_path_open(uint64_t seed, uint32_t delay_ms);
void slow_path_close(struct slow_path *path);

/* The console sends every universe 44 times a second. */
struct slow_path_result slow_path_play(struct slow_path *path, uint32_t ms);

#endif
