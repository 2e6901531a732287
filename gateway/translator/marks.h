/* The last non-volatile number of each Pathway stream, kept on the disk so that a restart does not
 * let recordings in. */
#ifndef GATEWAY_TRANSLATOR_MARKS_H
#define GATEWAY_TRANSLATOR_MARKS_H

#include "dmxseal/pathway.h"
#include "gateway/os/loop.h"
#include "gateway/problem.h"

struct marks;

/* Gives the checker what `folder` holds for this key, and from then on stores its marks twice a
 * minute. It has room for `streams`. Returns NULL if the file must not be replaced. */
struct marks *marks_open(struct event_base *loop, const char *folder,
                         dmxseal_pathway_checker *checker, size_t streams,
                         const dmxseal_pathway_key *key, struct problem *problem);

/* Stores them once more, waiting for the disk. */
void marks_close(struct marks *marks);

#endif
