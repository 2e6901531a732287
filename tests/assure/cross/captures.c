/* A cross build has no libpcap, so the tests that replay captures are skipped. */
#include "tests/support/captures.h"

#include "tests/support/unit.h"

size_t capture_replay_all(capture_visitor *visit, void *context)
{
    (void)visit, (void)context;
    print_message("skipped: captures need libpcap\n");
    skip();
}

size_t capture_replay(const char *name, capture_visitor *visit, void *context)
{
    (void)name;
    return capture_replay_all(visit, context);
}
