/* Reading levels out of Art-Net and sACN packets. */
#ifndef DMXSEAL_LIGHTING_H
#define DMXSEAL_LIGHTING_H

#include "dmxseal/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DMXSEAL_ARTNET_PORT = 6454,
    DMXSEAL_SACN_PORT = 5568,
    DMXSEAL_SLOTS_MAX = 512,
    DMXSEAL_CID_SIZE = 16,
    DMXSEAL_PRIORITY_DEFAULT = 100,
    DMXSEAL_PRIORITY_MAX = 200
};

enum {
    DMXSEAL_START_LEVELS = 0x00,
    DMXSEAL_START_PRIORITIES = 0xdd /* ETC's priority for each address. */
};

/* Bits of dmxseal_levels.options. */
enum {
    DMXSEAL_OPTION_PREVIEW = 0x80,    /* For visualisers, not for the stage. */
    DMXSEAL_OPTION_TERMINATED = 0x40, /* The source is leaving; ignore the slots. */
    DMXSEAL_OPTION_FORCE_SYNC = 0x20  /* Run on unsynchronised if sync packets stop. */
};

/* One universe from one source. The pointers lead into the payload that was parsed. */
typedef struct {
    const uint8_t *slots; /* They are levels only if start_code is DMXSEAL_START_LEVELS. */
    const uint8_t *cid;   /* sACN: the source's identity. NULL for Art-Net. */
    dmxseal_protocol protocol;
    uint16_t universe;
    uint16_t slot_count;   /* From 0 to DMXSEAL_SLOTS_MAX. */
    uint16_t sync_address; /* sACN: 0 for none. */
    uint8_t start_code;
    uint8_t sequence; /* Art-Net sources that do not count send 0. */
    uint8_t priority; /* As sent, so perhaps above the maximum. The default for Art-Net. */
    uint8_t options;
    uint8_t physical; /* ArtDmx: the sender's input port, a part of the source's identity. */
} dmxseal_levels;

/* Reads the UDP payload of ArtDmx, ArtNzs, sACN data or draft sACN data. Returns false for anything
 * else, leaving `levels` as it was. Real senders get length fields wrong, so a slot count is cut to
 * what the payload holds and the other lengths are ignored. */
DMXSEAL_API DMXSEAL_MUST_USE bool dmxseal_levels_parse(dmxseal_levels *levels,
                                                       const uint8_t *payload, size_t size);

#ifdef __cplusplus
}
#endif
#endif
