/* What all unit tests share. */
#ifndef DRARBAC_TESTS_SUPPORT_H
#define DRARBAC_TESTS_SUPPORT_H

#include "drarbac/base/arena.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define assert_holds(text, part)                             \
    do {                                                     \
        if (!strstr((text), (part)))                         \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part)); \
    } while (0)

/* A test whose `*state` is an arena of its own. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)

static inline int open_arena(void **state)
{
    *state = must_allocate(calloc(1, sizeof(struct arena)));
    return 0;
}

static inline int close_arena(void **state)
{
    arena_free(*state);
    free(*state);
    return 0;
}

#endif
