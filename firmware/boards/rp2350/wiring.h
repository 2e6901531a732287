/* Which GPIO does what on the W5500-EVB-Pico2. docs/rp2350.md shows the circuit. */
#ifndef RP2350_WIRING_H
#define RP2350_WIRING_H

enum {
    PIN_DMX1_TX = 0, /* UART0, which is also where the bench image prints. */
    PIN_DMX1_RX = 1,
    PIN_DMX1_DRIVE = 2, /* High to send: the transceiver's DE and /RE, joined. */
    PIN_DMX2_TX = 4,    /* UART1. */
    PIN_DMX2_RX = 5,
    PIN_DMX2_DRIVE = 6,

    /* The rest are wired on the board. */
    PIN_W5500_MISO = 16,
    PIN_W5500_SELECT = 17,
    PIN_W5500_CLOCK = 18,
    PIN_W5500_MOSI = 19,
    PIN_W5500_RESET = 20,
    PIN_W5500_INTERRUPT = 21,
    PIN_LED = 25
};

#endif
