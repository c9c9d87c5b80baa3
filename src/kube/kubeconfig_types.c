/* The fields of a kubeconfig. As in kubectl, a wrong type fails a file even in an unused entry. */
#include "kubeconfig_entry.h"
#include "schema.h"

static const struct field name_only[] = {{"name", FIELD_STRING, NULL}, {0}};
static const struct field extension = {NULL, FIELD_MAP, name_only};

static const struct field cluster[] = {
    {"server", FIELD_STRING, NULL},
    {"tls-server-name", FIELD_STRING, NULL},
    {"insecure-skip-tls-verify", FIELD_BOOL, NULL},
    {"certificate-authority", FIELD_STRING, NULL},
    {"certificate-authority-data", FIELD_BASE64, NULL},
    {"proxy-url", FIELD_STRING, NULL},
    {"disable-compression", FIELD_BOOL, NULL},
    {"extensions", FIELD_LIST, &extension},
    {0},
};

static const struct field context[] = {
    {"cluster", FIELD_STRING, NULL},
    {"user", FIELD_STRING, NULL},
    {"namespace", FIELD_STRING, NULL},
    {"extensions", FIELD_LIST, &extension},
    {0},
};

static const struct field name_and_value[] = {
    {"name", FIELD_STRING, NULL},
    {"value", FIELD_STRING, NULL},
    {0},
};
static const struct field variable = {NULL, FIELD_MAP, name_and_value};

static const struct field exec[] = {
    {"apiVersion", FIELD_STRING, NULL},       {"command", FIELD_STRING, NULL},
    {"args", FIELD_LIST, &schema_string},     {"env", FIELD_LIST, &variable},
    {"installHint", FIELD_STRING, NULL},      {"interactiveMode", FIELD_STRING, NULL},
    {"provideClusterInfo", FIELD_BOOL, NULL}, {0},
};

static const struct field any_string = {"*", FIELD_STRING, NULL};
static const struct field any_strings = {"*", FIELD_LIST, &schema_string};

static const struct field auth_provider[] = {
    {"name", FIELD_STRING, NULL},
    {"config", FIELD_MAP, &any_string},
    {0},
};

static const struct field user[] = {
    {"client-certificate", FIELD_STRING, NULL},
    {"client-certificate-data", FIELD_BASE64, NULL},
    {"client-key", FIELD_STRING, NULL},
    {"client-key-data", FIELD_BASE64, NULL},
    {"token", FIELD_STRING, NULL},
    {"tokenFile", FIELD_STRING, NULL},
    {"username", FIELD_STRING, NULL},
    {"password", FIELD_STRING, NULL},
    {"as", FIELD_STRING, NULL},
    {"as-uid", FIELD_STRING, NULL},
    {"as-groups", FIELD_LIST, &schema_string},
    {"as-user-extra", FIELD_MAP, &any_strings},
    {"auth-provider", FIELD_MAP, auth_provider},
    {"exec", FIELD_MAP, exec},
    {"extensions", FIELD_LIST, &extension},
    {0},
};

static const struct field cluster_entry[] = {
    {"name", FIELD_STRING, NULL},
    {"cluster", FIELD_MAP, cluster},
    {0},
};
static const struct field context_entry[] = {
    {"name", FIELD_STRING, NULL},
    {"context", FIELD_MAP, context},
    {0},
};
static const struct field user_entry[] = {
    {"name", FIELD_STRING, NULL},
    {"user", FIELD_MAP, user},
    {0},
};

static const struct field file_fields[] = {
    {"apiVersion", FIELD_STRING, NULL},
    {"kind", FIELD_STRING, NULL},
    {"current-context", FIELD_STRING, NULL},
    {"preferences", FIELD_MAP, NULL},
    {"clusters", FIELD_LIST, &(const struct field){NULL, FIELD_MAP, cluster_entry}},
    {"contexts", FIELD_LIST, &(const struct field){NULL, FIELD_MAP, context_entry}},
    {"users", FIELD_LIST, &(const struct field){NULL, FIELD_MAP, user_entry}},
    {"extensions", FIELD_LIST, &extension},
    {0},
};

bool kubeconfig_check_types(const cJSON *document, const char *file, struct error *error)
{
    if (!schema_check(document, file_fields, file, error))
        return false;
    if (!text_equal(text_or(json_string(document, "kind"), "Config"), "Config") ||
        !text_equal(text_or(json_string(document, "apiVersion"), "v1"), "v1"))
        return FAIL(error, "%s is not a kubeconfig, which has apiVersion v1 and kind Config", file);
    return true;
}
