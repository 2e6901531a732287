#include "spi.h"

#include "chip.h"
#include "wiring.h"

/* The W5500 is guaranteed to 33.3 MHz. 25 divides from either system clock. */
enum { SPI_MHZ = 25, PRESCALE = 2 };

void spi_start(void)
{
    chip_reset_blocks(RESET_SPI0);
    *reg(SPI0_CPSR) = PRESCALE;
    *reg(SPI0_CR0) =
        (RP2350_MHZ / PRESCALE / SPI_MHZ - 1) << SPI_CR0_SCR_SHIFT | SPI_CR0_8_BITS_MODE_0;
    *reg(SPI0_CR1) = SPI_CR1_ENABLE;
    pin_connect(PIN_W5500_CLOCK, FUNCTION_SPI, 0);
    pin_connect(PIN_W5500_MOSI, FUNCTION_SPI, 0);
    pin_connect(PIN_W5500_MISO, FUNCTION_SPI, PAD_PULL_UP);
}

void spi_exchange(const uint8_t *out, uint8_t *in, size_t size)
{
    size_t sent = 0;

    /* With no more in flight than a FIFO holds, neither overflows if we are interrupted. */
    for (size_t received = 0; received < size; received++) {
        for (; sent < size && sent < received + SPI_FIFO_SIZE; sent++)
            *reg(SPI0_DR) = out ? out[sent] : 0;
        while (!(*reg(SPI0_SR) & SPI_SR_RX_NOT_EMPTY)) {
        }
        const uint8_t byte = (uint8_t)*reg(SPI0_DR);
        if (in)
            in[received] = byte;
    }
    while (*reg(SPI0_SR) & SPI_SR_BUSY) {
    }
}
