#include "drarbac/workload/token.h"

#include <string.h>

/* Most images link /var/run to /run, so a mount under either will do. */
static const char *const token_paths[] = {"/var/run/secrets/kubernetes.io/serviceaccount/token",
                                          "/run/secrets/kubernetes.io/serviceaccount/token"};

/* The part of the token's path below `mount`, or NULL if the token is not under it. */
static const char *token_below(const char *mount)
{
    for (size_t i = 0; i < COUNT_OF(token_paths); i++) {
        if (!text_starts_with(token_paths[i], mount))
            continue;
        const char *rest = token_paths[i] + strlen(mount);
        if (!*rest || *rest == '/' || text_ends_with(mount, "/"))
            return rest;
    }
    return NULL;
}

static size_t mounts_of(const cJSON *containers, const char *volume)
{
    const cJSON *container;
    size_t count = 0;

    cJSON_ArrayForEach (container, containers) {
        const cJSON *mounts = json_array(container, "volumeMounts");
        const cJSON *mount;
        cJSON_ArrayForEach (mount, mounts)
            count += text_equal(json_string(mount, "name"), volume);
    }
    return count;
}

static bool projects_a_token(const cJSON *sources)
{
    const cJSON *source;
    cJSON_ArrayForEach (source, sources)
        if (json_member(source, "serviceAccountToken") || json_member(source, "secret"))
            return true;
    return false;
}

static bool may_hold_credentials(const cJSON *workload, const cJSON *mount)
{
    const cJSON *pod = object_pod_spec(workload);
    const char *path = text_or(json_string(mount, "mountPath"), "-");
    const char *name = json_string(mount, "name");
    const cJSON *volume = object_volume(workload, name);
    const cJSON *sources = json_array(volume, "projected.sources");
    const char *below = token_below(path);

    /* With no token, a client falls back to ~/.kube/config. */
    if (!below)
        return strstr(path, "/.kube") != NULL;
    /* A pod mounts /var/run for sockets and process ids, not for a token. */
    if (json_member(volume, "emptyDir") || json_member(volume, "hostPath")) {
        bool has_writer = json_member(volume, "hostPath") ||
                          mounts_of(json_array(pod, "initContainers"), name) +
                                  mounts_of(json_array(pod, "containers"), name) >
                              1;
        return has_writer && !strstr(below, "secrets/");
    }
    return !sources || projects_a_token(sources);
}

const char *token_withheld_by(const struct workload *workload, const cJSON *account)
{
    const cJSON *of_pod =
        json_member(object_pod_spec(workload->object), "automountServiceAccountToken");
    const bool pod_decides = of_pod && !cJSON_IsNull(of_pod);
    const cJSON *mounts = json_array(workload->container, "volumeMounts");
    const cJSON *mount;

    if (!workload->object ||
        !cJSON_IsFalse(pod_decides ? of_pod : json_member(account, "automountServiceAccountToken")))
        return NULL;
    cJSON_ArrayForEach (mount, mounts)
        if (may_hold_credentials(workload->object, mount))
            return NULL;
    return pod_decides ? "its pod" : "its ServiceAccount";
}
