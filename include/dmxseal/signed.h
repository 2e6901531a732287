/* What Sig-Net (signet.h) and Pathway Secure DMX (pathway.h) have in common. Both sign levels and
 * neither encrypts them. Firmware that does not call these parts links none of their code.
 *
 * Nothing here has a socket, clock, heap or storage. Times are monotonic milliseconds. */
#ifndef DMXSEAL_SIGNED_H
#define DMXSEAL_SIGNED_H

#include "dmxseal/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What became of a received packet. Only the first changes a checker. */
typedef enum {
    DMXSEAL_CHECK_OK = 0,
    DMXSEAL_CHECK_FOREIGN,     /* Another protocol or version. */
    DMXSEAL_CHECK_IGNORED,     /* An unwanted universe, or a message that we do not handle. */
    DMXSEAL_CHECK_MALFORMED,   /* Sizes or fields that cannot be right. */
    DMXSEAL_CHECK_UNSIGNED,    /* Sig-Net's Open Mode, or plain sACN data. */
    DMXSEAL_CHECK_WRONG_SCOPE, /* Sig-Net only. */
    DMXSEAL_CHECK_WRONG_KEY,   /* Another passphrase. For Sig-Net also forged or damaged. */
    DMXSEAL_CHECK_ALTERED,     /* Pathway only: it names our key, but is forged or damaged. */
    DMXSEAL_CHECK_REPLAY,      /* Genuine, but no newer than one accepted before. */
    DMXSEAL_CHECK_WRONG_TIME,  /* Pathway only: genuine, but too far from our clock. */
    DMXSEAL_CHECK_FULL,        /* Genuine, but there is no room for another stream. */
    DMXSEAL_CHECK_VERDICTS     /* How many there are. */
} dmxseal_check;

/* What became of a packet to be sent. Only the first uses up a sequence number. */
typedef enum {
    DMXSEAL_SIGN_OK = 0,
    DMXSEAL_SIGN_INVALID, /* The protocol cannot carry it. */
    DMXSEAL_SIGN_SPENT,   /* Store a higher session or boot count, start with it, and try again. */
    DMXSEAL_SIGN_TOO_FAST /* Pathway's time sequence would be 0.5 s ahead of the clock. */
} dmxseal_sign;

/* Says whether a universe is patched. Others cost no hashing and take no room. */
typedef bool dmxseal_universe_filter(void *context, uint16_t universe);

/* A lower-case name for counters and logs, such as "wrong_key". */
DMXSEAL_API const char *dmxseal_check_name(dmxseal_check verdict);

#ifdef __cplusplus
}
#endif
#endif
