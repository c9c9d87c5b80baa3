/* One context's settings, with the flags laid over them by kubectl's rules. */
#ifndef DRARBAC_KUBE_PROFILE_H
#define DRARBAC_KUBE_PROFILE_H

#include "drarbac/kube/flags.h"
#include "kubeconfig_entry.h"

/* Throughout, what is unset or empty is NULL. */

/* A certificate or key, as a kubeconfig's FIELD and FIELD-data give it. */
struct pem_source {
    const char *field;
    const char *path;
    const char *base64;
};

struct cluster_profile {
    const char *server;
    const char *tls_server_name;
    const char *proxy_url;
    struct pem_source authority;
    bool insecure;
    bool disable_compression;
    const cJSON *exec_extension;
};

struct user_profile {
    const char *label;   /* for messages: the user "NAME" */
    const cJSON *fields; /* its entry in the kubeconfig */
    const char *token;
    const char *token_file;
    const char *username;
    const char *password;
    struct pem_source certificate;
    struct pem_source key;
    const cJSON *auth_provider;
    const cJSON *exec;
    const char *exec_command; /* resolved, if it is a relative path */
};

struct profile {
    const char *namespace;
    struct cluster_profile cluster;
    struct user_profile user;
};

/*
 * With no cluster chosen, it describes the pod that we run in, whose service account is mounted at
 * `pod_folder`. On success there is a server. It reads no certificate, key or token file. The
 * profile borrows from `config` and `flags`.
 */
MUST_CHECK bool profile_resolve(struct arena *arena, const struct kubeconfig *config,
                                const struct connection_flags *flags, const char *pod_folder,
                                struct profile *profile, struct error *error);

#endif
