/* What every assembly file begins with. */
#include "target.inc"

.syntax unified
.thumb
.text

.macro function name
    .global \name
    .hidden \name
    .type \name, %function
    .balign 4
\name:
.endm

.macro end_function name
    .size \name, . - \name
.endm
