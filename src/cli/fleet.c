#include "fleet.h"

#include "console.h"
#include "inspect.h"

#include "drarbac/base/interrupt.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Parsers recurse, and some systems give a thread as little as 128 KiB. */
enum { THREAD_STACK_BYTES = 2 << 20 };
/* At most eight HTTP/1.1 connections, plus libcurl's own descriptors and a plugin's pipe. */
enum { DESCRIPTORS_PER_CONTEXT = 14 };

struct context_check {
    struct fleet *fleet;
    struct arena arena;
    struct settings settings;
    struct terminal_turn turn;
    struct cluster_report report;
};

struct fleet {
    const struct kubeconfig *config;
    struct context_check *checks;
    size_t count;
    bool shows_progress;
    pthread_mutex_t terminal; /* held by the context whose plugin may prompt */
    pthread_mutex_t lock;     /* over stderr, and the members below */
    bool prompting;
    size_t started;
    size_t finished;
};

/* The cursor goes back to the start, so that whatever is written next covers the line. */
static void draw_progress(const struct fleet *fleet)
{
    if (!fleet->shows_progress || fleet->prompting)
        return;
    if (fleet->finished < fleet->count)
        (void)fprintf(stderr, "\033[KChecked %zu of %zu contexts\r", fleet->finished, fleet->count);
    else
        (void)fputs("\033[K", stderr);
}

static void log_line(void *context, const char *line)
{
    struct context_check *check = context;

    pthread_mutex_lock(&check->fleet->lock);
    if (check->fleet->shows_progress)
        (void)fputs("\033[K", stderr);
    console_say("%s: %s", check->settings.connection.context, line);
    draw_progress(check->fleet);
    pthread_mutex_unlock(&check->fleet->lock);
}

static void set_prompting(struct fleet *fleet, bool prompting)
{
    pthread_mutex_lock(&fleet->lock);
    fleet->prompting = prompting;
    pthread_mutex_unlock(&fleet->lock);
}

static void take_terminal(void *context)
{
    struct context_check *check = context;
    pthread_mutex_lock(&check->fleet->terminal);
    set_prompting(check->fleet, true);
    if (!interrupt_signal())
        log_line(check, "waiting for its credential plugin");
}

static void give_back_terminal(void *context)
{
    const struct context_check *check = context;
    set_prompting(check->fleet, false);
    pthread_mutex_unlock(&check->fleet->terminal);
}

/* The next check, or NULL. `finished` is 1 if the worker has just ended one. */
static struct context_check *next_check(struct fleet *fleet, size_t finished)
{
    pthread_mutex_lock(&fleet->lock);
    struct context_check *check =
        fleet->started < fleet->count ? &fleet->checks[fleet->started++] : NULL;
    fleet->finished += finished;
    if (finished > 0)
        draw_progress(fleet);
    pthread_mutex_unlock(&fleet->lock);
    return check;
}

static void *work(void *context)
{
    struct fleet *fleet = context;
    for (struct context_check *check = next_check(fleet, 0); check; check = next_check(fleet, 1)) {
        /* A large fleet would run out of descriptors if connections stayed open. */
        struct arena connection = {0};
        (void)inspect_context(&check->arena, &connection, &check->settings, fleet->config,
                              (struct client_log){log_line, check}, &check->report);
        arena_free(&connection);
    }
    return NULL;
}

/* Running out of descriptors would look like dead clusters. */
static size_t fit_to_descriptor_limit(size_t concurrency)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        limit.rlim_cur / DESCRIPTORS_PER_CONTEXT >= concurrency)
        return concurrency;
    return limit.rlim_cur < DESCRIPTORS_PER_CONTEXT
               ? 1
               : (size_t)(limit.rlim_cur / DESCRIPTORS_PER_CONTEXT);
}

static void run_workers(struct arena *arena, struct fleet *fleet, size_t concurrency)
{
    pthread_t *threads = arena_alloc(arena, concurrency * sizeof(pthread_t));
    pthread_attr_t attributes;
    size_t count = 0;

    /* This thread works too, so the check goes on even if no other can be had. */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    while (count + 1 < concurrency && count + 1 < fleet->count &&
           pthread_create(&threads[count], &attributes, work, fleet) == 0)
        count++;
    pthread_attr_destroy(&attributes);
    work(fleet);
    while (count > 0)
        pthread_join(threads[--count], NULL);
}

static bool add_matches(struct arena *arena, const struct strings *names, const char *pattern,
                        struct strings *chosen, struct error *error)
{
    bool matched = false;
    VEC_EACH (const char *const, name, names) {
        if (text_equal(pattern, *name) || fnmatch(pattern, *name, 0) == 0) {
            strings_add_once(arena, chosen, *name);
            matched = true;
        }
    }
    if (matched)
        return true;
    error_set(error, "no context in the kubeconfig matches \"%s\"", pattern);
    return FAIL_HINT(error, "kubectl config get-contexts lists them");
}

static bool choose_contexts(struct arena *arena, const struct arguments *arguments,
                            const struct kubeconfig *config, struct strings *chosen,
                            struct error *error)
{
    struct strings names = kubeconfig_names(arena, config, KUBECONFIG_CONTEXTS);
    const char *all =
        arguments->all_contexts ? "*" : strings_join(arena, &arguments->contexts, ",");
    struct strings patterns = text_split(arena, all, ',');

    if (names.count == 0) {
        error_set(error, "the kubeconfig has no context");
        return FAIL_HINT(error, "check --kubeconfig or KUBECONFIG");
    }
    VEC_EACH (const char *const, pattern, &patterns)
        if (!add_matches(arena, &names, text_trim(arena, *pattern), chosen, error))
            return false;
    strings_sort(chosen);
    return true;
}

static void free_check(void *check)
{
    arena_free(&((struct context_check *)check)->arena);
}

static void prepare_check(struct arena *arena, struct context_check *check, const char *context)
{
    struct invocation *invocation = &check->settings.check.invocation;

    *invocation = invocation_copy(arena, invocation);
    *VEC_PUSH(arena, &invocation->connection) =
        (struct kubectl_flag){.name = "context", .value = context};
    check->settings.connection.context = context;
    check->turn = (struct terminal_turn){take_terminal, give_back_terminal, check};
    check->settings.connection.turn = &check->turn;
    arena_defer(arena, free_check, check);
}

bool fleet_check(struct arena *arena, const struct settings *settings,
                 struct cluster_reports *reports, struct error *error)
{
    struct fleet fleet = {
        .config = inspect_prepare(arena, settings, error),
        .shows_progress = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb"),
    };
    struct strings contexts = {0};

    if (!fleet.config ||
        !choose_contexts(arena, settings->arguments, fleet.config, &contexts, error))
        return false;
    struct plugin_cache *plugins = plugin_cache_new(arena);
    fleet.count = contexts.count;
    fleet.checks = arena_alloc(arena, fleet.count * sizeof *fleet.checks);
    for (size_t i = 0; i < fleet.count; i++) {
        fleet.checks[i] = (struct context_check){.fleet = &fleet, .settings = *settings};
        fleet.checks[i].settings.connection.plugins = plugins;
        prepare_check(arena, &fleet.checks[i], contexts.items[i]);
        *VEC_PUSH(arena, reports) = &fleet.checks[i].report;
    }
    pthread_mutex_init(&fleet.lock, NULL);
    pthread_mutex_init(&fleet.terminal, NULL);
    run_workers(arena, &fleet, fit_to_descriptor_limit(settings->concurrency));
    pthread_mutex_destroy(&fleet.terminal);
    pthread_mutex_destroy(&fleet.lock);
    return true;
}
