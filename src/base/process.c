/* POSIX_SPAWN_SETSID is from POSIX.1-2024, so C libraries still keep it among their extensions. */
#define _GNU_SOURCE      /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "drarbac/base/process.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not on macOS */

enum { POLL_MS = 50, GRACE_MS = 300 };

struct child {
    pid_t id;
    int output; /* -1 once it is at its end */
    bool ended;
    int status;
    bool leads_group;
};

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *process_find(struct arena *arena, const char *command)
{
    if (strchr(command, '/'))
        return is_executable(command) ? command : NULL;

    struct strings folders = text_split(arena, text_or(getenv("PATH"), ""), ':');
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        const char *path =
            arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", command);
        if (*folder == '/' && is_executable(path))
            return path;
    }
    return NULL;
}

static bool is_set_from(const struct strings *variables, size_t first, const char *variable)
{
    size_t length = strcspn(variable, "=") + 1;
    for (size_t i = first; i < variables->count; i++)
        if (strncmp(variables->items[i], variable, length) == 0)
            return true;
    return false;
}

static char **environment_with(struct arena *arena, const struct strings *variables)
{
    struct strings all = {0};
    for (char **inherited = environ; inherited && *inherited; inherited++)
        if (!is_set_from(variables, 0, *inherited))
            strings_add(arena, &all, *inherited);
    for (size_t i = 0; i < variables->count; i++)
        if (!is_set_from(variables, i + 1, variables->items[i]))
            strings_add(arena, &all, variables->items[i]);
    strings_add(arena, &all, NULL);
    return (char **)all.items;
}

/* Returns an errno value. */
static int spawn(const struct process *process, int output, pid_t *id)
{
    struct arena scratch = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;

    must_allocate(posix_spawn_file_actions_init(&actions) == 0 ? &actions : NULL);
    must_allocate(posix_spawnattr_init(&attributes) == 0 ? &attributes : NULL);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!process->shares_stdin)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (process->detached)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* We ignore SIGPIPE, and an ignored signal would be inherited. */
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(
        &attributes, (short)(POSIX_SPAWN_SETSIGDEF | (process->detached ? POSIX_SPAWN_SETSID : 0)));

    char **arguments = arena_alloc(&scratch, (process->arguments.count + 1) * sizeof *arguments);
    for (size_t i = 0; i < process->arguments.count; i++)
        arguments[i] = (char *)process->arguments.items[i];
    int problem = posix_spawn(id, process->path, &actions, &attributes, arguments,
                              environment_with(&scratch, &process->variables));

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&scratch);
    return problem;
}

static bool start(const struct process *process, struct child *child, struct error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL(error, "could not be started: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);

    int problem = spawn(process, ends[1], &child->id);
    close(ends[1]);
    if (problem) {
        close(ends[0]);
        return FAIL(error, "could not be started: %s", strerror(problem));
    }
    child->output = ends[0];
    child->leads_group = process->detached;
    return true;
}

static bool has_ended(struct child *child)
{
    if (!child->ended) {
        pid_t found = waitpid(child->id, &child->status, WNOHANG);
        /* ECHILD: our parent left SIGCHLD ignored, so the status is lost. */
        child->ended = found == child->id || (found < 0 && errno == ECHILD);
    }
    return child->ended;
}

/* Whether anything came within `wait_ms`. */
static bool read_some(struct child *child, int wait_ms, struct buf *output)
{
    struct pollfd ready = {.fd = child->output, .events = POLLIN};
    if (poll(&ready, 1, wait_ms) <= 0)
        return false;

    char chunk[16384];
    ssize_t count = read(child->output, chunk, sizeof chunk);
    if (count > 0) {
        buf_append(output, chunk, (size_t)count);
    } else if (count == 0 || errno != EINTR) {
        close(child->output);
        child->output = -1;
    }
    return count > 0;
}

/* Ends with the program, not with the pipe, which a browser that it opened may hold for long. */
static bool collect(const struct process *process, struct child *child, struct buf *output,
                    struct error *error)
{
    int64_t started = clock_now_ms();
    for (;;) {
        bool ended = has_ended(child);
        /* With the pipe closed the exit is usually an instant away. */
        int wait_ms = ended ? 0 : child->output < 0 ? 1 : POLL_MS;
        if (!read_some(child, wait_ms, output) && ended)
            return true;
        if (output->length > process->output_limit)
            return FAIL(error, "printed more than the limit of %zu MiB",
                        process->output_limit >> 20);
        if (interrupt_signal())
            return FAIL(error, "was interrupted");
        if (process->timeout_ms && !ended && clock_now_ms() - started > process->timeout_ms)
            return FAIL(error, "did not finish within %gs", (double)process->timeout_ms / 1000);
    }
}

/* Asks first, so that a prompt can restore the terminal. */
static void stop(struct child *child)
{
    if (has_ended(child))
        return;
    /* Ctrl-C does not reach a detached program, nor what it has started. */
    pid_t target = child->leads_group ? -child->id : child->id;
    kill(target, SIGTERM);
    for (int64_t until = clock_now_ms() + GRACE_MS; clock_now_ms() < until; clock_sleep_ms(2))
        if (has_ended(child))
            return;
    kill(target, SIGKILL);
    while (!has_ended(child))
        clock_sleep_ms(1);
}

static bool check_status(int status, struct error *error)
{
    if (WIFSIGNALED(status))
        return FAIL(error, "was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 || FAIL(error, "exited with status %d", WEXITSTATUS(status));
}

bool process_run(const struct process *process, struct buf *output, struct error *error)
{
    struct child child = {0};
    if (!start(process, &child, error))
        return false;

    bool succeeded = collect(process, &child, output, error) && check_status(child.status, error);
    if (child.output >= 0)
        close(child.output);
    stop(&child);
    if (!succeeded)
        buf_free(output);
    return succeeded;
}
