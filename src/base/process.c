/* POSIX_SPAWN_SETSID is from POSIX.1-2024, so C libraries still keep it among their extensions. */
#define _GNU_SOURCE      /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "drarbac/base/process.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not on macOS */

enum { POLL_MS = 50, GRACE_MS = 300, MAX_ERROR_BYTES = 64 << 10, STREAMS = 3 };

struct child {
    pid_t id;
    int pipes[STREAMS]; /* our ends, by the child's descriptor; -1 for none, or once closed */
    struct {
        const char *bytes;
        size_t length;
    } unsent;
    bool ended;
    bool status_lost;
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

static char **environment_of(struct arena *arena, const struct process *process)
{
    const struct strings *variables = &process->variables;
    struct strings all = {0};
    for (char **inherited = environ; !process->confined_to && inherited && *inherited; inherited++)
        if (!is_set_from(variables, 0, *inherited))
            strings_add(arena, &all, *inherited);
    for (size_t i = 0; i < variables->count; i++)
        if (!is_set_from(variables, i + 1, variables->items[i]))
            strings_add(arena, &all, variables->items[i]);
    strings_add(arena, &all, NULL);
    return (char **)all.items;
}

/*
 * Another thread may start a program at any moment, which must not inherit this pipe. macOS has
 * no pipe2(), but can start a program with no descriptors other than those named.
 */
#ifdef __APPLE__
enum { SPAWN_FLAGS = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_CLOEXEC_DEFAULT };
#define open_private_pipe(ends) pipe(ends)
#define inherit(actions, stream) posix_spawn_file_actions_addinherit_np(actions, stream)
#else
enum { SPAWN_FLAGS = POSIX_SPAWN_SETSIGDEF };
#define open_private_pipe(ends) pipe2(ends, O_CLOEXEC)
#define inherit(actions, stream) ((void)0)
#endif

static void connect_streams(const struct process *process, const int theirs[STREAMS],
                            posix_spawn_file_actions_t *actions)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        bool dropped = stream == STDIN_FILENO ? !process->shares_stdin : process->detached;
        if (theirs[stream] >= 0)
            posix_spawn_file_actions_adddup2(actions, theirs[stream], stream);
        else if (dropped)
            posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0);
        else
            inherit(actions, stream);
    }
}

/* Returns an errno value. */
static int spawn(const struct process *process, const int theirs[STREAMS], pid_t *id)
{
    struct arena scratch = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t restored;

    must_allocate(posix_spawn_file_actions_init(&actions) == 0 ? &actions : NULL);
    must_allocate(posix_spawnattr_init(&attributes) == 0 ? &attributes : NULL);
    connect_streams(process, theirs, &actions);
    /* We ignore SIGPIPE, and an ignored signal would be inherited. */
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes,
                             (short)(SPAWN_FLAGS | (process->detached ? POSIX_SPAWN_SETSID : 0)));

    char **arguments = arena_alloc(&scratch, (process->arguments.count + 1) * sizeof *arguments);
    for (size_t i = 0; i < process->arguments.count; i++)
        arguments[i] = (char *)process->arguments.items[i];
    int problem = posix_spawn(id, process->path, &actions, &attributes, arguments,
                              environment_of(&scratch, process));

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&scratch);
    return problem;
}

static void close_pipe(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

/* Returns an errno value. */
static int open_pipes(const struct process *process, int ours[STREAMS], int theirs[STREAMS])
{
    const bool wanted[STREAMS] = {process->input != NULL, true, process->errors != NULL};
    for (int stream = 0; stream < STREAMS; stream++) {
        int ends[2];
        if (!wanted[stream])
            continue;
        if (open_private_pipe(ends) != 0)
            return errno;
        ours[stream] = ends[stream == STDIN_FILENO];
        theirs[stream] = ends[stream != STDIN_FILENO];
        fcntl(ours[stream], F_SETFL, O_NONBLOCK);
    }
    return 0;
}

static void confine(pid_t id, size_t bytes)
{
#ifdef __linux__
    /* This fails only where the limit is lower already, or the program has ended. */
    (void)prlimit(id, RLIMIT_DATA, &(struct rlimit){bytes, bytes}, NULL);
    (void)prlimit(id, RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}, NULL);
#else
    (void)id, (void)bytes;
#endif
}

static bool start(const struct process *process, struct child *child, struct error *error)
{
    /* Where our parent left SIGCHLD ignored, the kernel would throw the exit status away. */
    struct sigaction on_child;
    if (sigaction(SIGCHLD, NULL, &on_child) == 0 && on_child.sa_handler == SIG_IGN)
        (void)signal(SIGCHLD, SIG_DFL);

    int theirs[STREAMS] = {-1, -1, -1};
    int problem = open_pipes(process, child->pipes, theirs);
    if (!problem)
        problem = spawn(process, theirs, &child->id);
    if (!problem && process->confined_to)
        confine(child->id, process->confined_to);
    for (int stream = 0; stream < STREAMS; stream++)
        close_pipe(&theirs[stream]);
    child->ended = problem != 0;
    child->leads_group = process->detached;
    child->unsent.bytes = text_or(process->input, "");
    child->unsent.length = strlen(child->unsent.bytes);
    return !problem || FAIL(error, "could not be started: %s", strerror(problem));
}

static bool has_ended(struct child *child)
{
    if (!child->ended) {
        pid_t found = waitpid(child->id, &child->status, WNOHANG);
        child->status_lost = found < 0 && errno == ECHILD;
        child->ended = found == child->id || child->status_lost;
    }
    return child->ended;
}

static bool is_temporary(int problem)
{
    return problem == EINTR || problem == EAGAIN;
}

static void send_input(struct child *child)
{
    ssize_t count = write(child->pipes[STDIN_FILENO], child->unsent.bytes, child->unsent.length);
    if (count > 0) {
        child->unsent.bytes += count;
        child->unsent.length -= (size_t)count;
    }
    if (!child->unsent.length || (count < 0 && !is_temporary(errno)))
        close_pipe(&child->pipes[STDIN_FILENO]);
}

/* Whether anything was kept. Once `into` has `limit` bytes, the rest is dropped. */
static bool receive(int *end, struct buf *into, size_t limit)
{
    char chunk[16384];
    ssize_t count = read(*end, chunk, sizeof chunk);
    if (count == 0 || (count < 0 && !is_temporary(errno)))
        close_pipe(end);
    if (count <= 0 || into->length >= limit)
        return false;
    size_t room = limit - into->length;
    buf_append(into, chunk, (size_t)count < room ? (size_t)count : room);
    if (into->secret)
        secret_wipe(chunk, (size_t)count);
    return true;
}

/* Whether any output came within `wait_ms`. */
static bool exchange(const struct process *process, struct child *child, int wait_ms,
                     struct buf *output)
{
    struct pollfd ready[STREAMS];
    for (int stream = 0; stream < STREAMS; stream++)
        ready[stream] = (struct pollfd){.fd = child->pipes[stream],
                                        .events = stream == STDIN_FILENO ? POLLOUT : POLLIN};
    if (poll(ready, STREAMS, wait_ms) <= 0)
        return false;

    if (ready[STDIN_FILENO].revents)
        send_input(child);
    bool came = ready[STDOUT_FILENO].revents &&
                receive(&child->pipes[STDOUT_FILENO], output, process->output_limit + 1);
    if (process->errors && ready[STDERR_FILENO].revents)
        came |= receive(&child->pipes[STDERR_FILENO], process->errors, MAX_ERROR_BYTES);
    return came;
}

/* Ends with the program, not with the pipe, which a browser that it opened may hold for long. */
static bool collect(const struct process *process, struct child *child, struct buf *output,
                    struct error *error)
{
    int64_t started = clock_now_ms();
    for (;;) {
        bool ended = has_ended(child);
        /* With the pipe closed the exit is usually an instant away. */
        int wait_ms = ended ? 0 : child->pipes[STDOUT_FILENO] < 0 ? 1 : POLL_MS;
        if (!exchange(process, child, wait_ms, output) && ended)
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

static bool check_status(const struct child *child, struct error *error)
{
    int status = child->status;
    if (child->status_lost)
        return FAIL(error, "ended, but its exit status was lost");
    if (WIFSIGNALED(status))
        return FAIL(error, "was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 || FAIL(error, "exited with status %d", WEXITSTATUS(status));
}

bool process_run(const struct process *process, struct buf *output, struct error *error)
{
    struct child child = {.pipes = {-1, -1, -1}};
    bool succeeded = start(process, &child, error) && collect(process, &child, output, error) &&
                     check_status(&child, error);
    for (int stream = 0; stream < STREAMS; stream++)
        close_pipe(&child.pipes[stream]);
    stop(&child);
    if (process->confined_to && child.id > 0)
        kill(-child.id, SIGKILL);
    if (!succeeded)
        buf_free(output);
    return succeeded;
}
