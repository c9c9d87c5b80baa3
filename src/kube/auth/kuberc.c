#include "kuberc.h"

#include "../config/config_file.h"
#include "drarbac/base/process.h"
#include "drarbac/base/yaml.h"

#include <stdlib.h>

/* Both spellings of an entry are in use. */
static const struct shape shapes[] = {
    {"credentialPluginPolicy", SHAPE_STRING},
    {"credentialPluginAllowlist[].command", SHAPE_STRING},
    {"credentialPluginAllowlist[].name", SHAPE_STRING},
    {0},
};

static bool is_switched_off(void)
{
    bool enabled;
    return text_equal(getenv("KUBERC"), "off") ||
           (text_to_bool(text_or(getenv("KUBECTL_KUBERC"), "true"), &enabled) && !enabled);
}

static bool is_listed(struct arena *arena, const cJSON *allowlist, const char *command)
{
    const char *program = process_find(arena, command);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, allowlist) {
        const char *name = text_or(json_string(entry, "command"), json_string(entry, "name"));
        if (text_equal(name, command) ||
            (name && program && text_equal(process_find(arena, name), program)))
            return true;
    }
    return false;
}

static bool document_allows(struct arena *arena, const cJSON *document, const char *path,
                            const char *command, struct error *error)
{
    const char *policy = text_or(json_string(document, "credentialPluginPolicy"), "AllowAll");
    const cJSON *allowlist = json_array(document, "credentialPluginAllowlist");
    bool by_list = text_equal(policy, "Allowlist");
    if (!by_list && !text_equal(policy, "AllowAll") && !text_equal(policy, "DenyAll"))
        return FAIL(error, "%s: credentialPluginPolicy must be AllowAll, DenyAll or Allowlist",
                    path);
    if (allowlist && !by_list)
        return FAIL(error, "%s: credentialPluginAllowlist needs credentialPluginPolicy: Allowlist",
                    path);
    if (by_list ? is_listed(arena, allowlist, command) : text_equal(policy, "AllowAll"))
        return true;

    error_set(error, "the policy %s in %s forbids the credential plugin \"%s\"", policy, path,
              command);
    return FAIL_HINT(error, "if you trust it, put it on the credentialPluginAllowlist there");
}

/* The file may hold one document for each version of kubectl. */
struct documents {
    VEC(const cJSON *) list;
};

/* On failure, `documents` has those that came before the fault. */
static bool read_documents(struct arena *arena, const char *path, struct documents *documents,
                           struct error *error)
{
    struct bytes content;
    if (!config_file_read(arena, path, "the kuberc", &content, error))
        return false;
    struct yaml_reader *reader = yaml_open(arena, path, content.data, content.length);
    for (cJSON *document; yaml_next(reader, &document, error);) {
        if (!document)
            return true;
        if (!config_file_check(json_adopt(arena, document), shapes, path, error))
            return false;
        *VEC_PUSH(arena, &documents->list) = document;
    }
    return false;
}

bool kuberc_allows(struct arena *arena, const char *path, const char *command,
                   struct client_log log, struct error *error)
{
    if (is_switched_off())
        return true;
    path = text_or(path, getenv("KUBERC"));
    bool is_default = text_is_empty(path);
    if (is_default) {
        path = config_file_in_home(arena, "kuberc");
        if (!path || config_file_is_absent(path))
            return true;
    }

    struct documents documents = {0};
    bool whole = read_documents(arena, path, &documents, error);
    VEC_EACH (const cJSON *const, document, &documents.list)
        if (!document_allows(arena, *document, path, command, error))
            return false;
    if (whole)
        return true;
    if (!is_default)
        return FAIL_HINT(error,
                         "correct it: no credential plugin runs while its policy is unreadable");
    if (log.write)
        log.write(log.context,
                  arena_printf(arena, "Warning: the kuberc is ignored: %s", error->message));
    return true;
}
