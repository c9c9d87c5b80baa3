#include "drarbac/workload/token.h"

#include <string.h>

/* Most images link /var/run to /run, so a mount under either will do. */
static const char *const token_paths[] = {"/var/run/secrets/kubernetes.io/serviceaccount/token",
                                          "/run/secrets/kubernetes.io/serviceaccount/token"};

static bool may_hold_credentials(const char *mount)
{
    for (size_t i = 0; i < COUNT_OF(token_paths); i++) {
        if (!text_starts_with(token_paths[i], mount))
            continue;
        const char *rest = token_paths[i] + strlen(mount);
        if (!*rest || *rest == '/' || text_ends_with(mount, "/"))
            return true;
    }
    /* With no token, a client falls back to ~/.kube/config. */
    return strstr(mount, "/.kube") != NULL;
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
        if (may_hold_credentials(text_or(json_string(mount, "mountPath"), "-")))
            return NULL;
    return pod_decides ? "its pod" : "its ServiceAccount";
}
