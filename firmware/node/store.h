/* What consoles have changed, kept in flash so that a power cut leaves the old patch or the new.
 *
 * Each change takes the next blank page of one sector. When that is full the other is erased and
 * takes over, so the newest record is never touched. A record holds:
 *
 *   0  "DXP"    3  version    4  sequence    8  the provisioning record's serial    12  the patch
 *
 * and then a check like that of the provisioning record. */
#ifndef FIRMWARE_NODE_STORE_H
#define FIRMWARE_NODE_STORE_H

#include "node/provision.h"

/* Returns false, leaving `patch` alone, if nothing has been saved since this provisioning. */
bool patch_load(node_patch *patch, uint32_t serial);

/* Writes nothing if that is saved already. Returns false if the flash is worn out. */
bool patch_save(const node_patch *patch, uint32_t serial);

#endif
