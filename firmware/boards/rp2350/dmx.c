#include "dmx.h"

#include "alarm.h"
#include "base/bytes.h"
#include "board.h"
#include "wiring.h"

/* What a controller must keep to under E1.20, which is narrower than E1.11, is in brackets. */
enum {
    BAUD = 250000,
    SLOT_US = 44,
    BREAK_US = 200,      /* [176 to 352] */
    MARK_US = 40,        /* [12 to 88] */
    GAP_US = 180,        /* [176 or more] After any packet, ours or a responder's. */
    SILENCE_US = 3000,   /* [3,000 or more] Before an answer counts as lost. */
    DISCOVERY_US = 5800, /* [5,800 or more] */
    ANSWER_US = 36000,   /* The longest legal answer, begun late. A babbler gets no more. */

    REFILL_US = (UART_FIFO_SIZE - 8) * SLOT_US,
    LAST_SLOT_POLL_US = 11, /* [The line is released within 88.] */
    LISTEN_POLL_US = 250,
    IDLE_POLL_US = 1000
};

enum { RDM_LENGTH_AT = 2, RDM_CHECKSUM_SIZE = 2 };

enum phase { IDLE, BREAK, SLOTS, DRAIN, LISTEN, RETAKE };
enum request { NO_REQUEST, WAITING, ON_LINE, FINISHED };

struct port {
    uint32_t uart;
    unsigned drive_pin;

    /* The alarm's own. */
    enum phase phase;
    const uint8_t *next, *end;
    bool levels_owed; /* The last packet was RDM. */
    uint32_t released_us, heard_us;

    /* The alarm sends frames[front], and changes sides only while `fresh` says that the other is
     * complete. Byte 0 is the start code. */
    volatile bool running, fresh;
    volatile uint8_t front;
    uint8_t frames[2][1 + BOARD_SLOTS];

    /* The rest belongs to the alarm while the request is WAITING or ON_LINE. */
    volatile enum request request;
    board_rdm_kind kind;
    size_t rdm_size;
    uint8_t rdm[BOARD_RDM_MAX]; /* The request, and then its answer. */
};

static struct port ports[BOARD_PORTS];
static volatile bool news;

/* Keeps the compiler from moving a buffer's use across the flag that guards it. */
static ALWAYS_INLINE void barrier(void) { __asm__ volatile("" ::: "memory"); }

/* Each phase's step returns the microseconds until the next. */

IN_RAM static uint32_t begin_packet(struct port *port)
{
    if (port->request == WAITING && !(port->running && port->levels_owed)) {
        port->request = ON_LINE;
        port->next = port->rdm;
        port->end = port->next + port->rdm_size;
    } else if (port->running) {
        if (port->fresh)
            port->front = !port->front;
        port->fresh = false;
        port->next = port->frames[port->front];
        port->end = port->next + sizeof port->frames[0];
    } else {
        return IDLE_POLL_US;
    }
    port->levels_owed = port->request == ON_LINE;
    *reg(port->uart + UART_LCR_H) = UART_LCR_8N2 | UART_LCR_BREAK;
    port->phase = BREAK;
    return BREAK_US;
}

IN_RAM static uint32_t end_break(struct port *port)
{
    *reg(port->uart + UART_LCR_H) = UART_LCR_8N2;
    port->phase = SLOTS;
    return MARK_US;
}

IN_RAM static uint32_t refill(struct port *port)
{
    const uint32_t uart = port->uart;
    const uint8_t *const first = port->next;
    const uint8_t *const stop =
        port->end - first > UART_FIFO_SIZE ? first + UART_FIFO_SIZE : port->end;
    const uint8_t *next = first;

    while (next < stop && !(*reg(uart + UART_FR) & UART_FR_TX_FULL))
        *reg(uart + UART_DR) = *next++;
    port->next = next;
    if (next < port->end)
        return REFILL_US;
    port->phase = DRAIN;
    return (uint32_t)(next - first) * SLOT_US;
}

IN_RAM static void finish_request(struct port *port)
{
    port->request = FINISHED;
    news = true;
}

IN_RAM static uint32_t release_line(struct port *port)
{
    pin_write(port->drive_pin, false);
    for (int i = 0; i < UART_FIFO_SIZE && !(*reg(port->uart + UART_FR) & UART_FR_RX_EMPTY); i++)
        (void)*reg(port->uart + UART_DR); /* Our own echo, if the receiver is always on. */
    port->released_us = port->heard_us = chip_short_time_us();
    port->phase = LISTEN;
    return LISTEN_POLL_US;
}

/* The UART has no interrupt for its last stop bit, so it is watched. */
IN_RAM static uint32_t drain(struct port *port)
{
    const uint32_t flags = *reg(port->uart + UART_FR);

    if (flags & UART_FR_BUSY)
        return flags & UART_FR_TX_EMPTY ? LAST_SLOT_POLL_US : SLOT_US;
    if (port->request == ON_LINE) {
        port->rdm_size = 0;
        if (port->kind != BOARD_RDM_NO_ANSWER)
            return release_line(port);
        finish_request(port);
    }
    port->phase = IDLE;
    return GAP_US;
}

static ALWAYS_INLINE bool answer_whole(const struct port *port)
{
    return port->kind == BOARD_RDM_ANSWER && port->rdm_size > RDM_LENGTH_AT &&
           port->rdm_size >= (size_t)port->rdm[RDM_LENGTH_AT] + RDM_CHECKSUM_SIZE;
}

IN_RAM static uint32_t listen(struct port *port)
{
    const uint32_t now = chip_short_time_us();

    while (!answer_whole(port) && !(*reg(port->uart + UART_FR) & UART_FR_RX_EMPTY)) {
        const uint32_t data = *reg(port->uart + UART_DR);
        port->heard_us = now;
        /* What came before an answer's break was the line turning round. */
        if (data & UART_DR_BREAK && port->kind == BOARD_RDM_ANSWER)
            port->rdm_size = 0;
        else if (port->rdm_size < BOARD_RDM_MAX)
            port->rdm[port->rdm_size++] = (uint8_t)data;
    }

    const uint32_t waited = now - port->released_us;
    const bool over = port->kind == BOARD_RDM_DISCOVERY
                          ? waited > DISCOVERY_US
                          : answer_whole(port) || now - port->heard_us > SILENCE_US;
    if (!over && waited < ANSWER_US)
        return LISTEN_POLL_US;
    finish_request(port);
    port->phase = RETAKE;
    return GAP_US;
}

IN_RAM static uint32_t retake_line(struct port *port)
{
    pin_write(port->drive_pin, true);
    port->phase = IDLE;
    return MARK_US;
}

IN_RAM static uint32_t step(enum alarm alarm)
{
    struct port *port = &ports[alarm - ALARM_DMX1];

    switch (port->phase) {
    case BREAK:
        return end_break(port);
    case SLOTS:
        return refill(port);
    case DRAIN:
        return drain(port);
    case LISTEN:
        return listen(port);
    case RETAKE:
        return retake_line(port);
    default:
        return begin_packet(port);
    }
}

static void start_port(unsigned index, uint32_t uart, unsigned tx, unsigned rx, unsigned drive)
{
    ports[index].uart = uart;
    ports[index].drive_pin = drive;
    uart_start(uart, BAUD, UART_LCR_8N2);
    pin_connect(tx, FUNCTION_UART, 0);
    pin_connect(rx, FUNCTION_UART, PAD_PULL_UP); /* A driving transceiver leaves it floating. */
    pin_make_output(drive, true);
    alarm_start((enum alarm)(ALARM_DMX1 + index), step);
}

void dmx_start(void)
{
    start_port(0, UART0, PIN_DMX1_TX, PIN_DMX1_RX, PIN_DMX1_DRIVE);
    start_port(1, UART1, PIN_DMX2_TX, PIN_DMX2_RX, PIN_DMX2_DRIVE);
}

bool dmx_take_news(void)
{
    if (!news)
        return false;
    news = false;
    return true;
}

void board_dmx_send(unsigned port, const uint8_t *slots)
{
    struct port *own = &ports[port];

    if (slots) {
        own->fresh = false;
        barrier();
        memcpy(own->frames[!own->front] + 1, slots, BOARD_SLOTS);
        barrier();
        own->fresh = true;
    }
    own->running = slots != NULL;
}

void board_rdm_start(unsigned port, const uint8_t *request, size_t size, board_rdm_kind kind)
{
    struct port *own = &ports[port];
    const bool sendable = size > 0 && size <= BOARD_RDM_MAX;

    own->kind = kind;
    own->rdm_size = sendable ? size : 0;
    memcpy(own->rdm, request, own->rdm_size);
    barrier();
    own->request = sendable ? WAITING : FINISHED;
}

bool board_rdm_finished(unsigned port, uint8_t answer[BOARD_RDM_MAX], size_t *size)
{
    const struct port *own = &ports[port];

    if (own->request != FINISHED)
        return false;
    barrier();
    *size = own->rdm_size;
    memcpy(answer, own->rdm, *size);
    return true;
}
