#include "dmxseal/base.h"

const char *dmxseal_version(void) { return DMXSEAL_VERSION; }
