/* The layout of an RDM message (ANSI E1.20). Offsets count from its start code. */
#ifndef DXS_LIGHTING_RDM_H
#define DXS_LIGHTING_RDM_H

#include "lighting/artnet.h"

enum {
    RDM_START_CODE = 0xcc,
    RDM_SUB_START_CODE = 0x01,
    RDM_UID_SIZE = 6,
    RDM_SUB_START_CODE_AT = 1,
    RDM_LENGTH_AT = 2, /* Of all but the checksum. */
    RDM_DESTINATION_AT = 3,
    RDM_SOURCE_AT = 9,
    RDM_TRANSACTION_AT = 15,
    RDM_PORT_AT = 16, /* In a response, its type. */
    RDM_CLASS_AT = 20,
    RDM_PARAMETER_AT = 21,
    RDM_DATA_LENGTH_AT = 23,
    RDM_DATA_AT = 24,
    RDM_CHECKSUM_SIZE = 2,
    RDM_IN_ARTNET = ART_RDM_MESSAGE_AT - 1 /* Add it to find a field in an ArtRdm packet. */
};

/* Command classes. A response is its request plus RDM_RESPONSE. */
enum { RDM_DISCOVER = 0x10, RDM_GET = 0x20, RDM_SET = 0x30, RDM_RESPONSE = 0x01 };

/* The sum of `size` bytes. Over a message with no start code, add RDM_START_CODE. */
static inline uint16_t dxs_rdm_checksum(const uint8_t *bytes, size_t size)
{
    unsigned sum = 0;

    for (size_t i = 0; i < size; i++)
        sum += bytes[i];
    return (uint16_t)sum;
}

#endif
