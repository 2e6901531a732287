/* Requests come on standard input, and replies go to standard output. */
#include "tests/m33/runner/runner.h"

#include <stdio.h>
#include <stdlib.h>

bool take(void *bytes, size_t size) { return fread(bytes, 1, size, stdin) == size; }

void give(const void *bytes, size_t size)
{
    if (fwrite(bytes, 1, size, stdout) != size)
        abort();
}

uint32_t call_and_look(uint32_t operation, const struct argument *arguments,
                       uint32_t residue[RESIDUE_WORDS])
{
    (void)operation, (void)arguments, (void)residue;
    abort();
}
