/* The image ends below the sectors of layout.h, so an update leaves key and settings alone. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 1M
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 520K
}
INCLUDE sections.ld
