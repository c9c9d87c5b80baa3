#include "support.h"

#include "drarbac/base/interrupt.h"

#include <signal.h>
#include <unistd.h>

static void a_signal_before_the_wait_is_not_lost(void **state)
{
    int ends[2];
    char byte = 'x';

    (void)state;
    assert_int_equal(pipe(ends), 0);
    interrupt_catch();
    assert_int_equal(write(ends[1], &byte, 1), 1);
    assert_true(interrupt_await_input(ends[0]));
    assert_int_equal(read(ends[0], &byte, 1), 1);

    assert_int_equal(raise(SIGTERM), 0);
    assert_false(interrupt_await_input(ends[0]));
    assert_int_equal(interrupt_signal(), SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_signal_before_the_wait_is_not_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
