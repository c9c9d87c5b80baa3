#include "drarbac/kube/client.h"

#include "auth/impersonation.h"
#include "client_state.h"
#include "drarbac/base/secret.h"
#include "http/redact.h"

#include <stdlib.h>

#define POD_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

void client_library_start(void)
{
    http_library_start();
}

void client_library_stop(void)
{
    http_library_stop();
}

bool client_log_in(struct client *client, struct error *error)
{
    const struct credential *credential = &client->login.credential;

    http_close(client->http);
    client->http = NULL;
    if (!login_obtain(client->arena, &client->login, error))
        return false;
    client->renewal_due = false;
    trace_hide(&client->trace, &client->endpoint, credential);
    client->http = http_open(&client->endpoint, credential);
    return true;
}

void pending_free(struct pending *pending)
{
    arena_free(&pending->arena);
    free(pending);
}

static void close_client(void *pointer)
{
    struct client *client = pointer;
    http_close(client->http);
    for (struct pending *pending; (pending = client->first); pending_free(pending))
        client->first = pending->next;
}

struct client *client_open(struct arena *arena, const struct kubeconfig *config,
                           const struct connection_flags *flags, struct client_log log,
                           struct error *error)
{
    arena = secret_arena(arena);
    struct client *client = arena_alloc(arena, sizeof *client);
    client->arena = arena;
    client->flags = *flags;
    client->end = &client->first;
    if (!profile_resolve(arena, config, flags, POD_FOLDER, &client->profile, error) ||
        !impersonation_headers(arena, client->profile.user.fields, flags, &client->impersonation,
                               error) ||
        !endpoint_resolve(arena, &client->profile.cluster, &client->endpoint, error))
        return NULL;

    client->trace = (struct trace){.arena = arena,
                                   .log = log,
                                   .verbosity = flags->verbosity,
                                   .address = client->endpoint.address};
    client->login = (struct login){
        .profile = &client->profile,
        .endpoint = &client->endpoint,
        .flags = &client->flags,
        .plugins = flags->plugins ? flags->plugins : plugin_cache_new(arena),
        .log = log,
    };
    arena_defer(arena, close_client, client);
    return client_log_in(client, error) ? client : NULL;
}

const char *client_server(const struct client *client)
{
    return client->endpoint.address;
}

const char *client_namespace(const struct client *client)
{
    return text_or(client->profile.namespace, "default");
}

bool client_impersonates(const struct client *client)
{
    return client->impersonation.count > 0;
}

const struct error *client_failure(const struct client *client)
{
    return client->broken ? &client->failure : NULL;
}

const char *client_redact(const struct client *client, struct arena *arena, const char *text)
{
    return text ? redact(arena, text, &client->trace.secrets) : NULL;
}

const char *client_escape(struct arena *arena, const char *text)
{
    return url_escape(arena, text);
}

static void add_header(struct pending *pending, const char *name, const char *value)
{
    strings_add(&pending->arena, &pending->request.headers,
                arena_printf(&pending->arena, "%s: %s", name, value));
}

void client_submit(struct client *client, const struct request *request)
{
    const struct strings *impersonation = &client->impersonation;
    struct pending *pending = must_allocate(calloc(1, sizeof *pending));

    pending->request.method = arena_strdup(&pending->arena, text_or(request->method, "GET"));
    pending->request.path = arena_strdup(&pending->arena, request->path);
    pending->request.body = arena_strdup(&pending->arena, request->body);
    add_header(pending, "Accept", text_or(request->accept, "application/json"));
    if (request->body)
        add_header(pending, "Content-Type", text_or(request->content_type, "application/json"));
    /* Escaped, a name from a cluster cannot start a header of its own. */
    if (request->impersonate)
        add_header(pending, "Impersonate-User", text_escape(&pending->arena, request->impersonate));
    for (size_t i = 0; !request->impersonate && i < impersonation->count; i++)
        strings_add(&pending->arena, &pending->request.headers, impersonation->items[i]);

    pending->request.take_bytes = request->take_bytes;
    pending->request.context = request->context;
    pending->request.optional = request->optional;
    pending->timeout_ms = client->flags.request_timeout_ms;
    if (request->timeout_ms && (!pending->timeout_ms || request->timeout_ms < pending->timeout_ms))
        pending->timeout_ms = request->timeout_ms;
    pending->restart = request->restart;
    pending->done = request->done;
    pending->context = request->context;
    *client->end = pending;
    client->end = &pending->next;
}
