/* kubectl's connection flags, as the command line gave them. */
#ifndef DRARBAC_KUBE_FLAGS_H
#define DRARBAC_KUBE_FLAGS_H

#include "drarbac/base/text.h"

#include <stdint.h>

/* A boolean flag for which "not given" differs from false. */
enum optional_bool { OPTIONAL_UNSET, OPTIONAL_FALSE, OPTIONAL_TRUE };

/* How contexts that are checked side by side share one terminal. `take` blocks until it is free. */
struct terminal_turn {
    void (*take)(void *context);
    void (*give_back)(void *context);
    void *context;
};

/*
 * Lets clients that have one kubeconfig and one user share the runs of its credential plugin.
 * Threads may use it at once.
 */
struct plugin_cache;

/* It ends with `arena`, which must outlive every client that uses it. */
struct plugin_cache *plugin_cache_new(struct arena *arena);

/* Zeroed means that none was given. Strings are borrowed. */
struct connection_flags {
    const char *context;
    const char *cluster;
    const char *user;
    const char *server;
    const char *certificate_authority;
    const char *tls_server_name;
    const char *proxy_url;
    enum optional_bool insecure_skip_tls_verify;
    enum optional_bool disable_compression;
    const char *token;
    const char *client_certificate;
    const char *client_key;
    const char *username;
    const char *password;
    const char *as;
    const char *as_uid;
    struct strings as_groups;
    struct strings as_user_extra; /* KEY=VALUE */
    const char *kuberc;
    const struct terminal_turn *turn; /* NULL if the terminal is not shared */
    struct plugin_cache *plugins;     /* NULL if no other client shares the runs */
    int64_t request_timeout_ms;       /* for one request with its retries; 0 for no limit */
    int verbosity;
};

#endif
