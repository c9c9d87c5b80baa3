/* The fields of a kubeconfig. As in kubectl, a wrong type fails a file even in an unused entry. */
#include "kubeconfig_entry.h"

#include "config_file.h"

static const struct shape shapes[] = {
    {"apiVersion", SHAPE_STRING},
    {"kind", SHAPE_STRING},
    {"current-context", SHAPE_STRING},
    {"preferences", SHAPE_MAP},
    {"extensions[].name", SHAPE_STRING},
    {"clusters[].name", SHAPE_STRING},
    {"clusters[].cluster.server", SHAPE_STRING},
    {"clusters[].cluster.tls-server-name", SHAPE_STRING},
    {"clusters[].cluster.insecure-skip-tls-verify", SHAPE_BOOL},
    {"clusters[].cluster.certificate-authority", SHAPE_STRING},
    {"clusters[].cluster.certificate-authority-data", SHAPE_BASE64},
    {"clusters[].cluster.proxy-url", SHAPE_STRING},
    {"clusters[].cluster.disable-compression", SHAPE_BOOL},
    {"clusters[].cluster.extensions[].name", SHAPE_STRING},
    {"contexts[].name", SHAPE_STRING},
    {"contexts[].context.cluster", SHAPE_STRING},
    {"contexts[].context.user", SHAPE_STRING},
    {"contexts[].context.namespace", SHAPE_STRING},
    {"contexts[].context.extensions[].name", SHAPE_STRING},
    {"users[].name", SHAPE_STRING},
    {"users[].user.client-certificate", SHAPE_STRING},
    {"users[].user.client-certificate-data", SHAPE_BASE64},
    {"users[].user.client-key", SHAPE_STRING},
    {"users[].user.client-key-data", SHAPE_BASE64},
    {"users[].user.token", SHAPE_STRING},
    {"users[].user.tokenFile", SHAPE_STRING},
    {"users[].user.username", SHAPE_STRING},
    {"users[].user.password", SHAPE_STRING},
    {"users[].user.as", SHAPE_STRING},
    {"users[].user.as-uid", SHAPE_STRING},
    {"users[].user.as-groups[]", SHAPE_STRING},
    {"users[].user.as-user-extra.*[]", SHAPE_STRING},
    {"users[].user.auth-provider.name", SHAPE_STRING},
    {"users[].user.auth-provider.config.*", SHAPE_STRING},
    {"users[].user.extensions[].name", SHAPE_STRING},
    {"users[].user.exec.apiVersion", SHAPE_STRING},
    {"users[].user.exec.command", SHAPE_STRING},
    {"users[].user.exec.args[]", SHAPE_STRING},
    {"users[].user.exec.env[].name", SHAPE_STRING},
    {"users[].user.exec.env[].value", SHAPE_STRING},
    {"users[].user.exec.installHint", SHAPE_STRING},
    {"users[].user.exec.interactiveMode", SHAPE_STRING},
    {"users[].user.exec.provideClusterInfo", SHAPE_BOOL},
    {0},
};

bool kubeconfig_check_types(const cJSON *document, const char *file, struct error *error)
{
    if (!config_file_check(document, shapes, file, error))
        return false;
    if (!text_equal(text_or(json_string(document, "kind"), "Config"), "Config") ||
        !text_equal(text_or(json_string(document, "apiVersion"), "v1"), "v1"))
        return FAIL(error, "%s is not a kubeconfig, which has apiVersion v1 and kind Config", file);
    return true;
}
