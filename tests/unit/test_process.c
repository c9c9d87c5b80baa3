#include "drarbac/base/process.h"
#include "support.h"

#include <signal.h>

static struct process shell(struct arena *arena, const char *script)
{
    struct process process = {.path = "/bin/sh", .output_limit = 1 << 20};
    strings_add(arena, &process.arguments, "sh");
    strings_add(arena, &process.arguments, "-c");
    strings_add(arena, &process.arguments, script);
    return process;
}

/* The output, or the error. */
static const char *run(struct arena *arena, struct process process)
{
    struct buf output = {0};
    struct error error;
    if (process_run(&process, &output, &error))
        return buf_take(&output, arena);
    assert_null(output.data);
    return arena_printf(arena, "error: %s", error.message);
}

static void variables_replace_inherited_ones(void **state)
{
    struct process process = {.path = "/usr/bin/env", .output_limit = 1 << 20};
    strings_add(*state, &process.arguments, "env");
    strings_add(*state, &process.variables, "PROBE=first");
    strings_add(*state, &process.variables, "PROBE=last");
    setenv("PROBE", "inherited", 1);
    setenv("PROBE_TOO", "kept", 1);

    const char *output = run(*state, process);
    assert_holds(output, "PROBE=last\n");
    assert_holds(output, "PROBE_TOO=kept\n");
    assert_null(strstr(output, "PROBE=first"));
    assert_null(strstr(output, "PROBE=inherited"));
    assert_string_equal(getenv("PROBE"), "inherited");
}

static void output_larger_than_a_pipe_comes_whole(void **state)
{
    assert_int_equal(strlen(run(*state, shell(*state, "printf %0500000d 1"))), 500000);
}

static void failures_are_told_apart(void **state)
{
    struct process slow = shell(*state, "trap '' TERM; exec sleep 600");
    slow.timeout_ms = 50;
    assert_string_equal(run(*state, slow), "error: did not finish within 0.05s");
    assert_string_equal(run(*state, shell(*state, "echo a; exit 7")),
                        "error: exited with status 7");
    assert_holds(run(*state, shell(*state, "exec yes")), "limit of 1 MiB");
}

static void an_ignored_sigpipe_is_not_inherited(void **state)
{
    assert_true(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    assert_holds(run(*state, shell(*state, "kill -PIPE $$")), "ended by signal");
}

static void an_ignored_sigchld_loses_no_exit_status(void **state)
{
    assert_true(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    assert_string_equal(run(*state, shell(*state, "exit 7")), "error: exited with status 7");
    assert_true(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    assert_string_equal(run(*state, shell(*state, "echo a")), "a\n");
}

static void a_lost_exit_status_is_no_success(void **state)
{
    struct sigaction discard = {.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT};
    struct sigaction before;
    assert_int_equal(sigaction(SIGCHLD, &discard, &before), 0);
    const char *result = run(*state, shell(*state, "echo a; exit 7"));
    assert_int_equal(sigaction(SIGCHLD, &before, NULL), 0);
    assert_string_equal(result, "error: ended, but its exit status was lost");
}

static void input_larger_than_a_pipe_may_be_read_or_left(void **state)
{
    struct process reader = shell(*state, "cat");
    struct process deaf = shell(*state, "echo done");
    assert_true(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    reader.input = deaf.input = arena_printf(*state, "%0500000d", 1);
    assert_string_equal(run(*state, reader), reader.input);
    assert_string_equal(run(*state, deaf), "done\n");
}

static void the_start_of_stderr_is_captured_also_on_failure(void **state)
{
    struct buf errors = {0};
    struct process process = shell(*state, "printf why%0500000d 1 >&2; exit 1");
    process.errors = &errors;
    assert_string_equal(run(*state, process), "error: exited with status 1");
    assert_int_equal(errors.length, 64 << 10);
    assert_true(text_starts_with(buf_take(&errors, *state), "why0"));
}

static void only_executable_files_are_found(void **state)
{
    const char *path = arena_strdup(*state, getenv("PATH"));
    setenv("PATH", "/nowhere::/bin/", 1);
    assert_string_equal(process_find(*state, "sh"), "/bin/sh");
    assert_string_equal(process_find(*state, "/bin/sh"), "/bin/sh");
    assert_null(process_find(*state, "no-such-program"));
    assert_null(process_find(*state, "/bin"));
    assert_null(process_find(*state, ""));
    setenv("PATH", path, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(variables_replace_inherited_ones),
        ARENA_TEST(output_larger_than_a_pipe_comes_whole),
        ARENA_TEST(failures_are_told_apart),
        ARENA_TEST(an_ignored_sigpipe_is_not_inherited),
        ARENA_TEST(an_ignored_sigchld_loses_no_exit_status),
        ARENA_TEST(a_lost_exit_status_is_no_success),
        ARENA_TEST(input_larger_than_a_pipe_may_be_read_or_left),
        ARENA_TEST(the_start_of_stderr_is_captured_also_on_failure),
        ARENA_TEST(only_executable_files_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
