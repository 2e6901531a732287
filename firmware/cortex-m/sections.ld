/* The layout that start.c expects. A board's script defines FLASH and RAM, then includes this. */
ENTRY(reset_handler)

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        KEEP(*(.vectors.interrupts))
        KEEP(*(.image_header)) /* For a boot ROM that looks for one near the start. */
        *(.text .text.*)
        *(.rodata .rodata.*)
        . = ALIGN(4);
    } > FLASH

    .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > FLASH

    .data : ALIGN(4) {
        data_start = .;
        *(.ram_code .ram_code.*) /* Functions that must run while flash is being written. */
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(8);
        bss_end = .;
    } > RAM

    stack_limit = bss_end;
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
