#include "profile.h"

#include "config_file.h"

#include <stdlib.h>
#include <string.h>

static const struct kubeconfig_entry no_entry = {NULL, ""};

static const char *setting(const char *flag, const struct kubeconfig_entry *entry, const char *key)
{
    return text_or(flag, text_or(json_string(entry->fields, key), NULL));
}

static bool switch_setting(enum optional_bool flag, const struct kubeconfig_entry *entry,
                           const char *key)
{
    return flag == OPTIONAL_UNSET ? cJSON_IsTrue(json_member(entry->fields, key))
                                  : flag == OPTIONAL_TRUE;
}

static struct pem_source pem_setting(struct arena *arena, const char *flag,
                                     const struct kubeconfig_entry *entry, const char *field)
{
    if (!text_is_empty(flag))
        return (struct pem_source){field, flag, NULL};
    return (struct pem_source){field,
                               kubeconfig_entry_path(arena, entry, setting(NULL, entry, field)),
                               setting(NULL, entry, arena_printf(arena, "%s-data", field))};
}

static bool refuse_name(struct arena *arena, const struct kubeconfig *config,
                        enum kubeconfig_section section, const char *name, struct error *error)
{
    struct strings names = kubeconfig_names(arena, config, section);
    const char *closest = strings_closest(&names, name);

    error_set(error, "the kubeconfig has no %s \"%s\"", kubeconfig_noun(section), name);
    if (closest)
        return FAIL_HINT(error, "did you mean \"%s\"?", closest);
    return FAIL_HINT(error, "list them with: kubectl config get-%ss", kubeconfig_noun(section));
}

/* A name that a context gives may lead nowhere, since flags can stand in for the entry. */
static const struct kubeconfig_entry *choose(struct arena *arena, const struct kubeconfig *config,
                                             enum kubeconfig_section section, const char *name,
                                             bool required, struct error *error)
{
    const struct kubeconfig_entry *entry = name ? kubeconfig_find(config, section, name) : NULL;
    if (entry || !name || !required)
        return entry ? entry : &no_entry;
    refuse_name(arena, config, section, name, error);
    return NULL;
}

static const cJSON *exec_extension(const struct kubeconfig_entry *cluster)
{
    const cJSON *extensions = json_array(cluster->fields, "extensions");
    const cJSON *item;
    cJSON_ArrayForEach (item, extensions)
        if (text_equal(json_string(item, "name"), "client.authentication.k8s.io/exec"))
            return json_member(item, "extension");
    return NULL;
}

static struct cluster_profile read_cluster(struct arena *arena,
                                           const struct kubeconfig_entry *entry,
                                           const struct connection_flags *flags)
{
    /* A flag about trust replaces all that the file says of it, and --server its TLS name. */
    bool trust_by_flag = flags->insecure_skip_tls_verify == OPTIONAL_TRUE ||
                         !text_is_empty(flags->certificate_authority);
    const struct kubeconfig_entry *trust = trust_by_flag ? &no_entry : entry;
    const struct kubeconfig_entry *naming = text_is_empty(flags->server) ? entry : &no_entry;

    return (struct cluster_profile){
        .server = setting(flags->server, entry, "server"),
        .tls_server_name = setting(flags->tls_server_name, naming, "tls-server-name"),
        .proxy_url = setting(flags->proxy_url, entry, "proxy-url"),
        .authority =
            pem_setting(arena, flags->certificate_authority, trust, "certificate-authority"),
        .insecure =
            switch_setting(flags->insecure_skip_tls_verify, trust, "insecure-skip-tls-verify"),
        .disable_compression =
            switch_setting(flags->disable_compression, entry, "disable-compression"),
        .exec_extension = exec_extension(entry),
    };
}

static struct user_profile read_user(struct arena *arena, const char *name,
                                     const struct kubeconfig_entry *entry,
                                     const struct connection_flags *flags)
{
    const char *command = setting(NULL, entry, "exec.command");
    return (struct user_profile){
        .label = name ? arena_printf(arena, "the user \"%s\"", name) : "the caller",
        .fields = entry->fields,
        .token = setting(flags->token, entry, "token"),
        .token_file = kubeconfig_entry_path(arena, entry, setting(NULL, entry, "tokenFile")),
        .username = setting(flags->username, entry, "username"),
        .password = setting(flags->password, entry, "password"),
        .certificate = pem_setting(arena, flags->client_certificate, entry, "client-certificate"),
        .key = pem_setting(arena, flags->client_key, entry, "client-key"),
        .auth_provider = json_member(entry->fields, "auth-provider"),
        .exec = json_member(entry->fields, "exec"),
        .exec_command = command && strchr(command, '/')
                            ? kubeconfig_entry_path(arena, entry, command)
                            : command,
    };
}

static const char *pod_namespace(struct arena *arena, const char *folder)
{
    struct bytes content = bytes_of(getenv("POD_NAMESPACE"));
    struct error ignored;
    if (!content.length && !config_file_read(arena, arena_printf(arena, "%s/namespace", folder),
                                             "the namespace", &content, &ignored))
        return NULL;
    return text_or(text_trim(arena, content.data), NULL);
}

/* False outside a pod. What flags have set stays. */
static bool use_pod(struct arena *arena, const char *folder, struct profile *profile)
{
    const char *host = text_or(getenv("KUBERNETES_SERVICE_HOST"), NULL);
    const char *port = text_or(getenv("KUBERNETES_SERVICE_PORT"), NULL);
    const char *token_file = arena_printf(arena, "%s/token", folder);
    const char *authority = arena_printf(arena, "%s/ca.crt", folder);
    struct cluster_profile *cluster = &profile->cluster;

    if (!host || !port || config_file_is_absent(token_file))
        return false;
    cluster->server = strchr(host, ':') ? arena_printf(arena, "https://[%s]:%s", host, port)
                                        : arena_printf(arena, "https://%s:%s", host, port);
    if (!cluster->authority.path && !cluster->insecure && !config_file_is_absent(authority))
        cluster->authority.path = authority;
    if (!profile->user.token) {
        profile->user.label = "the pod's service account";
        profile->user.token_file = token_file;
    }
    if (!profile->namespace)
        profile->namespace = pod_namespace(arena, folder);
    return true;
}

static bool refuse_no_server(struct arena *arena, const struct kubeconfig *config,
                             const char *context, const char *cluster, struct error *error)
{
    if (cluster && !kubeconfig_find(config, KUBECONFIG_CLUSTERS, cluster))
        return refuse_name(arena, config, KUBECONFIG_CLUSTERS, cluster, error);
    if (cluster) {
        error_set(error, "the cluster \"%s\" has no server", cluster);
        return FAIL_HINT(error, "set one in the kubeconfig, or give --server");
    }
    if (context) {
        error_set(error, "the context \"%s\" names no cluster", context);
        return FAIL_HINT(error, "set one in the kubeconfig, or give --cluster");
    }
    if (kubeconfig_names(arena, config, KUBECONFIG_CONTEXTS).count) {
        error_set(error, "the kubeconfig has no current context");
        return FAIL_HINT(error, "give --context, or run: kubectl config use-context NAME");
    }
    error_set(error, "no cluster is configured: found no kubeconfig with a context");
    return FAIL_HINT(error, "give --kubeconfig or set KUBECONFIG");
}

bool profile_resolve(struct arena *arena, const struct kubeconfig *config,
                     const struct connection_flags *flags, const char *pod_folder,
                     struct profile *profile, struct error *error)
{
    const char *context_name = text_or(flags->context, kubeconfig_current_context(config));
    const struct kubeconfig_entry *context =
        choose(arena, config, KUBECONFIG_CONTEXTS, context_name, true, error);
    if (!context)
        return false;

    const char *cluster_name = setting(flags->cluster, context, "cluster");
    const char *user_name = setting(flags->user, context, "user");
    const struct kubeconfig_entry *cluster = choose(
        arena, config, KUBECONFIG_CLUSTERS, cluster_name, !text_is_empty(flags->cluster), error);
    const struct kubeconfig_entry *user =
        choose(arena, config, KUBECONFIG_USERS, user_name, !text_is_empty(flags->user), error);
    if (!cluster || !user)
        return false;

    *profile = (struct profile){
        .namespace = setting(NULL, context, "namespace"),
        .cluster = read_cluster(arena, cluster, flags),
        .user = read_user(arena, user_name, user, flags),
    };
    /* A broken cluster entry must not be answered for by the cluster that we happen to run in. */
    if (!profile->cluster.server && (cluster_name || !use_pod(arena, pod_folder, profile)))
        return refuse_no_server(arena, config, context_name, cluster_name, error);
    return true;
}
