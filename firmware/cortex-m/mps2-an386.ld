/* QEMU's Cortex-M4 board. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 2M
}
INCLUDE sections.ld
