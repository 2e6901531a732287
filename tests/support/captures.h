/* Real Art-Net and sACN traffic, read in place from ../shared/captures beside the checkout. */
#ifndef TESTS_SUPPORT_CAPTURES_H
#define TESTS_SUPPORT_CAPTURES_H

#include "dmxseal/base.h"

/* `packet` has its frame, and its payload and addresses if it is one datagram. `time_ms` counts
 * from the first packet of the file. */
typedef void capture_visitor(void *context, const dmxseal_packet *packet, uint64_t time_ms);

/* Visits each packet of a capture such as "ola-rdm.pcap", and returns their number. If the folder
 * is absent, the running cmocka test ends here as skipped. */
size_t capture_replay(const char *name, capture_visitor *visit, void *context);

/* The same for every capture in turn. */
size_t capture_replay_all(capture_visitor *visit, void *context);

#endif
