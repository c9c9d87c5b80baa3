/* Which logs a workload has. */
#include "logs.h"

#include "drarbac/kube/pager.h"

#include <string.h>

enum { MAX_PODS = 20, PAGE_SIZE = 100 };
#define JOB_NAME_LABEL "job-name"

struct container_logs {
    struct container_log *items;
    size_t count;
    size_t capacity;
};

struct pod_search {
    struct arena *arena;
    struct log_request *request;
    struct log_tally *tally;
    struct container_logs *logs;
    struct strings pods;
};

/* NULL if the operator is none that Kubernetes has. */
static const char *expression_text(struct arena *arena, const cJSON *expression)
{
    const char *key = text_or(json_string(expression, "key"), "");
    const char *relation = json_string(expression, "operator");
    struct strings values = json_strings(arena, expression, "values");
    if (text_equal(relation, "In") || text_equal(relation, "NotIn"))
        return arena_printf(arena, "%s %s (%s)", key, text_equal(relation, "In") ? "in" : "notin",
                            strings_join(arena, &values, ","));
    if (text_equal(relation, "DoesNotExist"))
        return arena_printf(arena, "!%s", key);
    return text_equal(relation, "Exists") ? key : NULL;
}

static bool is_cron_job(const cJSON *workload)
{
    return json_at(workload, "spec.jobTemplate") != NULL;
}

/* NULL if the selector cannot be read, or would select every pod. */
static const char *selector_text(struct arena *arena, const cJSON *workload)
{
    struct strings terms = {0};
    const cJSON *item;
    if (is_cron_job(workload))
        return JOB_NAME_LABEL;
    cJSON_ArrayForEach (item, json_at(workload, "spec.selector.matchLabels")) {
        if (!item->string || !cJSON_IsString(item))
            return NULL;
        strings_add(arena, &terms, arena_printf(arena, "%s=%s", item->string, item->valuestring));
    }
    cJSON_ArrayForEach (item, json_array(workload, "spec.selector.matchExpressions")) {
        const char *term = expression_text(arena, item);
        if (text_is_empty(term))
            return NULL;
        strings_add(arena, &terms, term);
    }
    return terms.count > 0 ? strings_join(arena, &terms, ",") : NULL;
}

static const cJSON *find_named(const cJSON *list, const char *name)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (text_equal(json_string(item, "name"), name))
            return item;
    return NULL;
}

static void add_problem(const struct pod_search *search, const char *problem)
{
    strings_add_once(search->arena, &search->request->problems, problem);
}

/*
 * A CronJob has no selector, but names each Job after itself and the minute. It is idle most of the
 * time, so the pods of its finished Jobs count too. Those of any other workload are history.
 */
static bool is_pod_of(const cJSON *workload, const cJSON *pod)
{
    const char *phase = json_string(pod, "status.phase");
    const char *job = object_label(pod, JOB_NAME_LABEL);

    if (!is_cron_job(workload))
        return !text_equal(phase, "Succeeded") && !text_equal(phase, "Failed");
    if (!text_starts_with(job, object_name(workload)))
        return false;
    const char *rest = job + strlen(object_name(workload));
    return rest[0] == '-' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")];
}

/* False once there are too many pods. */
static bool take_pod(void *context, const cJSON *pod, struct error *error)
{
    (void)error;
    struct pod_search *search = context;
    const char *container = search->request->container;
    bool is_sidecar = find_named(json_array(pod, "spec.initContainers"), container);
    const cJSON *status = find_named(
        json_array(pod, is_sidecar ? "status.initContainerStatuses" : "status.containerStatuses"),
        container);
    bool has_previous = json_at(status, "lastState.terminated") ||
                        cJSON_GetNumberValue(json_member(status, "restartCount")) > 0;
    /* In CrashLoopBackOff a kubelet gives the previous log as the current one too. */
    bool has_current = !json_at(status, "state.waiting");
    if (text_is_empty(object_name(pod)) || strings_have(&search->pods, object_name(pod)) ||
        text_is_empty(json_string(pod, "spec.nodeName")) ||
        !is_pod_of(search->request->workload, pod) ||
        (!is_sidecar && !find_named(json_array(pod, "spec.containers"), container)) ||
        (!has_previous && !has_current))
        return true;
    if (search->pods.count == MAX_PODS) {
        add_problem(search,
                    arena_printf(search->arena, "only the first %d pods were read", MAX_PODS));
        return false;
    }
    struct container_log log = {search->request, search->tally,
                                arena_strdup(search->arena, object_name(pod)), false};
    strings_add(search->arena, &search->pods, log.pod);
    if (has_current)
        *VEC_PUSH(search->arena, search->logs) = log;
    log.previous = true;
    if (has_previous)
        *VEC_PUSH(search->arena, search->logs) = log;
    return true;
}

static void end_pods(void *context, const struct reply *failure)
{
    const struct pod_search *search = context;
    if (failure && reply_is(failure, 403))
        add_problem(search, arena_printf(search->arena, "you may not list pods in the namespace %s",
                                         object_namespace(search->request->workload)));
    else if (failure)
        add_problem(search, arena_printf(search->arena, "its pods could not be listed: %s",
                                         failure->error.message));
    else if (search->pods.count == 0)
        add_problem(search, "it has no running pod");
}

static void start_search(struct cluster *cluster, struct pod_search *search)
{
    struct arena *arena = cluster->arena;
    const char *namespace = object_namespace(search->request->workload);
    const char *selector = selector_text(arena, search->request->workload);
    if (!selector || !namespace) {
        add_problem(search, "the selector of its pods cannot be read");
        return;
    }
    const char *path =
        arena_printf(arena, "%s?labelSelector=%s",
                     collection_path(arena, (struct resource){"", "pods", ""}, "v1", namespace),
                     client_escape(arena, selector));
    pager_start(arena, cluster->client,
                &(struct listing){.path = path,
                                  .kind = "Pod",
                                  .page_size = PAGE_SIZE,
                                  .optional = true,
                                  .take_object = take_pod,
                                  .done = end_pods,
                                  .context = search});
}

void cluster_read_logs(void *self, struct log_request *requests, size_t count)
{
    struct cluster *cluster = self;
    if (count == 0)
        return;
    struct container_logs logs = {0};
    struct pod_search *searches = arena_alloc(cluster->arena, count * sizeof *searches);
    for (size_t i = 0; i < count; i++) {
        searches[i] = (struct pod_search){.arena = cluster->arena,
                                          .request = &requests[i],
                                          .tally = log_tally_open(cluster->arena),
                                          .logs = &logs};
        start_search(cluster, &searches[i]);
    }
    client_wait(cluster->client);
    container_logs_read(cluster, logs.items, logs.count);
    for (size_t i = 0; i < count; i++) {
        requests[i].evidence = log_tally_evidence(searches[i].tally);
        /* The answers came in any order, and the report must not. */
        strings_sort(&requests[i].problems);
    }
}
