/*
 * What the threads of a fleet share: the kubeconfig, the plugin cache and the table of descriptors.
 * Run it under ThreadSanitizer too. cmocka's asserts are for the main thread only.
 */
#include "../../src/kube/auth/login.h"
#include "drarbac/base/file.h"
#include "drarbac/base/process.h"
#include "support.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 12, CLUSTERS = 3 };

struct shared {
    const struct kubeconfig *config;
    struct plugin_cache *plugins;
    const char *log; /* to which each run of the plugin adds one byte */
};

struct worker {
    struct arena arena;
    const struct shared *shared;
    struct connection_flags flags;
    struct profile profile;
    struct endpoint endpoint;
    struct login login;
    const char *result; /* a token, a program's output or an error */
};

static void remove_file(void *path)
{
    (void)remove(path);
}

static void free_arena(void *arena)
{
    arena_free(arena);
}

/* The token is the number of runs so far. `before` and `fields` extend the script and the exec. */
static const char *kubeconfig_text(struct arena *arena, const char *log, const char *before,
                                   const char *fields)
{
    struct buf text = {0};
    buf_printf(&text,
               "users:\n- name: u\n  user:\n    exec:\n"
               "      apiVersion: client.authentication.k8s.io/v1\n"
               "      interactiveMode: Never\n      command: /bin/sh\n      %s\n"
               "      args:\n      - -c\n      - |\n        printf x >>\"$0\"; %s\n"
               "        echo apiVersion: client.authentication.k8s.io/v1\n"
               "        echo status: {token: run-$(($(wc -c <\"$0\")))}\n      - %s\nclusters:\n",
               fields, before, log);
    for (int i = 0; i < CLUSTERS; i++)
        buf_printf(&text,
                   "- {name: c%d, cluster: {server: 'https://127.0.0.1:1/%d', "
                   "insecure-skip-tls-verify: true}}\n",
                   i, i);
    return buf_take(&text, arena);
}

static struct worker *prepare(struct arena *arena, const char *before, const char *fields)
{
    char *log = arena_printf(arena, "%s/runs-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    assert_int_equal(fclose(must_allocate(fdopen(mkstemp(log), "w"))), 0);
    arena_defer(arena, remove_file, log);

    struct error error;
    struct kubeconfig *config = kubeconfig_new(arena);
    if (!kubeconfig_add(config, "config", bytes_of(kubeconfig_text(arena, log, before, fields)),
                        &error))
        fail_msg("%s", error.message);
    struct shared *shared = arena_alloc(arena, sizeof *shared);
    *shared = (struct shared){config, plugin_cache_new(arena), log};

    struct worker *workers = arena_alloc(arena, THREADS * sizeof *workers);
    for (int i = 0; i < THREADS; i++) {
        workers[i].shared = shared;
        workers[i].flags =
            (struct connection_flags){.user = "u",
                                      .cluster = arena_printf(arena, "c%d", i % CLUSTERS),
                                      .plugins = shared->plugins};
        arena_defer(arena, free_arena, &workers[i].arena);
    }
    return workers;
}

static void run_all(struct worker *workers, void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static size_t count_runs(const struct worker *workers)
{
    struct buf log = {0};
    struct error error;
    assert_true(file_read(workers->shared->log, 1 << 20, &log, &error));
    size_t runs = log.length;
    buf_free(&log);
    return runs;
}

static void assert_all_got(const struct worker *workers, const char *result)
{
    for (int i = 0; i < THREADS; i++)
        assert_holds(workers[i].result, result);
}

static void *renew(void *context)
{
    struct worker *worker = context;
    struct error error;
    bool succeeded = login_obtain(&worker->arena, &worker->login, &error);
    worker->result =
        arena_strdup(&worker->arena, succeeded ? worker->login.credential.secret : error.message);
    login_note_accepted(&worker->login);
    return NULL;
}

static void *log_in(void *context)
{
    struct worker *worker = context;
    struct arena *arena = &worker->arena;
    struct error error;
    worker->login = (struct login){.profile = &worker->profile,
                                   .endpoint = &worker->endpoint,
                                   .flags = &worker->flags,
                                   .plugins = worker->shared->plugins};
    if (profile_resolve(arena, worker->shared->config, &worker->flags, "", &worker->profile,
                        &error) &&
        endpoint_resolve(arena, &worker->profile.cluster, &worker->endpoint, &error))
        return renew(worker);
    worker->result = arena_strdup(arena, error.message);
    return NULL;
}

static void *open_client(void *context)
{
    struct worker *worker = context;
    struct error error;
    const struct client *client = client_open(&worker->arena, worker->shared->config,
                                              &worker->flags, (struct client_log){0}, &error);
    worker->result = client ? client_server(client) : arena_strdup(&worker->arena, error.message);
    return NULL;
}

static void one_run_serves_all_and_so_does_one_renewal(void **state)
{
    struct worker *workers = prepare(*state, "", "");
    run_all(workers, log_in);
    assert_all_got(workers, "run-1");
    run_all(workers, renew);
    assert_all_got(workers, "run-2");
    assert_int_equal(count_runs(workers), 2);
}

static void a_plugin_that_is_told_the_cluster_runs_once_for_each(void **state)
{
    struct worker *workers = prepare(*state, "", "provideClusterInfo: true");
    run_all(workers, open_client);
    assert_all_got(workers, "https://127.0.0.1:1/");
    assert_int_equal(count_runs(workers), CLUSTERS);
}

static void a_failure_is_shared_too(void **state)
{
    struct worker *workers = prepare(*state, "exit 3", "");
    run_all(workers, open_client);
    assert_all_got(workers, "exited with status 3");
    assert_int_equal(count_runs(workers), 1);
}

static const char *list_descriptors(struct arena *arena)
{
    struct process process = {.path = "/bin/ls", .input = "", .output_limit = 1 << 20};
    struct buf output = {0};
    struct error error;
    strings_add(arena, &process.arguments, "ls");
    strings_add(arena, &process.arguments, "/dev/fd/");
    return process_run(&process, &output, &error) ? buf_take(&output, arena)
                                                  : arena_strdup(arena, error.message);
}

/* Keeps the longest listing. */
static void *list_descriptors_often(void *context)
{
    struct worker *worker = context;
    worker->result = "";
    for (int i = 0; i < 20; i++) {
        const char *listing = list_descriptors(&worker->arena);
        if (strlen(listing) > strlen(worker->result))
            worker->result = listing;
    }
    return NULL;
}

static void no_program_inherits_the_pipes_of_another(void **state)
{
    struct worker *workers = prepare(*state, "", "");
    const char *alone = list_descriptors(*state);
    assert_holds(alone, "0\n1\n");
    run_all(workers, list_descriptors_often);
    for (int i = 0; i < THREADS; i++)
        assert_string_equal(workers[i].result, alone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(one_run_serves_all_and_so_does_one_renewal),
        ARENA_TEST(a_plugin_that_is_told_the_cluster_runs_once_for_each),
        ARENA_TEST(a_failure_is_shared_too),
        ARENA_TEST(no_program_inherits_the_pipes_of_another),
    };
    setenv("KUBERC", "off", 1);
    client_library_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    client_library_stop();
    return failures;
}
