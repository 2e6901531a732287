/* Carries the reason for a failure up to whoever can tell a person. */
#ifndef GATEWAY_PROBLEM_H
#define GATEWAY_PROBLEM_H

#include <stdbool.h>

struct problem {
    char text[512]; /* What happened, to what, and what to try. No prefix or newline. */
};

/* Sets the text and returns false, so that a caller can `return problem_set(...)`. */
bool problem_set(struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
