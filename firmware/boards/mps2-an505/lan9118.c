/* The machine's Ethernet controller, polled. */
#include "machine.h"

enum {
    RX_DATA = 0x52000000,
    TX_DATA = 0x52000020,
    RX_STATUS = 0x52000040,
    TX_STATUS = 0x52000048,
    TX_CONFIG = 0x52000070,
    RX_QUEUE = 0x5200007c,
    TX_QUEUE = 0x52000080,
    MAC_COMMAND = 0x520000a4,
    MAC_DATA = 0x520000a8
};
enum { MAC_CONTROL = 1, MAC_ADDRESS_HIGH = 2, MAC_ADDRESS_LOW = 3, PHY_COMMAND = 6, PHY_DATA = 7 };
enum { MAC_RUN = 0x0c, MAC_READ = 0x40000000, TX_RUN = 2, TX_WHOLE_FRAME = 0x3000, CRC_SIZE = 4 };
enum { PHY_READ_STATUS = 0x0841, PHY_LINK = 0x04 };

static const uint32_t mac_busy = 0x80000000;

static void mac_command(uint32_t command)
{
    *word_at(MAC_COMMAND) = mac_busy | command;
    while (*word_at(MAC_COMMAND) & mac_busy)
        continue;
}

static uint32_t mac_read(uint32_t index)
{
    mac_command(MAC_READ | index);
    return *word_at(MAC_DATA);
}

static void mac_write(uint32_t index, uint32_t value)
{
    *word_at(MAC_DATA) = value;
    mac_command(index);
}

static unsigned statuses_in(uintptr_t queue) { return *word_at(queue) >> 16 & 0xff; }

/* The address from QEMU's mac= option, which the controller holds until board_net_start(). */
void board_id(uint8_t id[BOARD_ID_SIZE])
{
    store_le32(id, mac_read(MAC_ADDRESS_LOW));
    store_le32(id + 4, mac_read(MAC_ADDRESS_HIGH));
}

void board_net_start(const uint8_t mac[6])
{
    mac_write(MAC_ADDRESS_LOW, load_le32(mac));
    mac_write(MAC_ADDRESS_HIGH, load_le16(mac + 4));
    mac_write(MAC_CONTROL, MAC_RUN);
    *word_at(TX_CONFIG) = TX_RUN;
}

bool board_net_link(void)
{
    mac_write(PHY_COMMAND, PHY_READ_STATUS);
    return (mac_read(PHY_DATA) & PHY_LINK) != 0;
}

size_t board_net_receive(uint8_t *frame)
{
    if (statuses_in(RX_QUEUE) == 0)
        return 0;

    const size_t length = *word_at(RX_STATUS) >> 16 & 0x3fff;
    for (size_t at = 0; at < length; at += 4) {
        const uint32_t word = *word_at(RX_DATA);
        if (at < BOARD_FRAME_MAX)
            store_le32(frame + at, word);
    }
    return length < CRC_SIZE || length - CRC_SIZE > BOARD_FRAME_MAX ? 0 : length - CRC_SIZE;
}

void board_net_send(const uint8_t *frame, size_t size)
{
    *word_at(TX_DATA) = TX_WHOLE_FRAME | size;
    *word_at(TX_DATA) = size;
    for (size_t at = 0; at < size; at += 4) {
        uint8_t word[4] = {0};
        memcpy(word, frame + at, size - at < 4 ? size - at : 4);
        *word_at(TX_DATA) = load_le32(word);
    }
    while (statuses_in(TX_QUEUE) != 0)
        (void)*word_at(TX_STATUS);
}
