#include "cmocka.h"

#include <setjmp.h>
#include <stdlib.h>

static jmp_buf skipped;

void cross_fail(const char *file, int line, const char *condition)
{
    printf("\n%s:%d: failed: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

void skip(void) { longjmp(skipped, 1); }

static void run_one(const struct CMUnitTest *test, void *group_state)
{
    static void *state;

    state = group_state;
    printf("%s\n", test->name);
    fflush(stdout);
    assert_true(!test->setup || test->setup(&state) == 0);
    if (setjmp(skipped) == 0)
        test->test(&state);
    assert_true(!test->teardown || test->teardown(&state) == 0);
}

int cross_run(const struct CMUnitTest *tests, size_t count, int (*setup)(void **state),
              int (*teardown)(void **state))
{
    void *state = NULL;

    assert_true(!setup || setup(&state) == 0);
    for (size_t i = 0; i < count; i++)
        run_one(&tests[i], state);
    return teardown ? teardown(&state) : 0;
}
