/* Each function has a section of its own, so that the linker can drop it if it is unused. */
#include "target.inc"

.syntax unified
.thumb

.macro function name
    .section .text.\name, "ax", %progbits
    .global \name
    .hidden \name
    .type \name, %function
    .balign 4
\name:
.endm

.macro end_function name
    .size \name, . - \name
.endm
