/* The life of a set of manifests, from empty to finished. */
#include "store.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/catalog/apis.h"

struct manifests *manifests_new(struct arena *arena, const struct catalog *catalog,
                                const char *namespace)
{
    struct manifests *manifests = arena_alloc(arena, sizeof *manifests);
    *manifests = (struct manifests){.arena = arena,
                                    .results = arena,
                                    .catalog = catalog,
                                    .namespace = namespace,
                                    .discovery = discovery_assume(arena, catalog)};
    return manifests;
}

void manifests_observe(struct manifests *manifests, struct manifests_observer observer)
{
    manifests->observer = observer;
}

void manifests_name_account(struct manifests *manifests, struct account account)
{
    *VEC_PUSH(manifests->arena, &manifests->named_accounts) = account;
}

void manifests_assume_kubernetes(struct manifests *manifests, struct version kubernetes)
{
    manifests->kubernetes = kubernetes;
}

bool manifests_add_rendered(struct manifests *manifests, const char *name, const char *namespace,
                            char *text, size_t length, struct error *error)
{
    manifests->argument_count++;
    struct input *input = store_add_input(manifests, name);

    input->namespace = arena_strdup(manifests->arena, text_or(namespace, input->namespace));
    return input_read(manifests, input, text, length, error);
}

bool manifests_add_text(struct manifests *manifests, const char *name, char *text, size_t length,
                        struct error *error)
{
    return manifests_add_rendered(manifests, name, NULL, text, length, error);
}

void manifests_doubt_binding(struct manifests *manifests, const char *kind, const char *namespace,
                             const char *name, const char *folder)
{
    map_put(manifests->arena, &manifests->doubted,
            store_key(manifests->arena, kind, namespace, name),
            arena_strdup(manifests->arena, folder));
}

struct diagnostic *manifests_add_diagnostic(struct manifests *manifests,
                                            const struct component *component,
                                            enum diagnostic_id id, const char *format, ...)
{
    struct notice *notice = arena_alloc(manifests->arena, sizeof *notice);
    va_list arguments;

    va_start(arguments, format);
    *notice = (struct notice){
        component, {.id = id, .message = arena_vprintf(manifests->arena, format, arguments)}};
    va_end(arguments);
    *VEC_PUSH(manifests->arena, &manifests->notices) = notice;
    return &notice->diagnostic;
}

static bool fail_with(const struct fault *fault, struct error *error)
{
    error_set(error, "%s", fault->message);
    return FAIL_HINT(error, "%s", text_or(fault->hint, FAULT_HINT));
}

static bool check_inputs(const struct manifests *manifests, struct error *error)
{
    const struct fault *first = NULL;
    bool has_content = false;

    VEC_EACH (const struct fault, fault, &manifests->faults) {
        if (fault->input->excluded)
            continue;
        if (fault->is_fatal)
            return fail_with(fault, error);
        first = first || !fault->text ? first : fault;
    }
    VEC_EACH (struct input *const, input, &manifests->inputs)
        has_content |= (*input)->objects_seen > 0;
    VEC_EACH (struct notice *const, notice, &manifests->notices)
        has_content |= diagnostic_kind(&(*notice)->diagnostic) == DIAGNOSTIC_KIND_UNKNOWN;
    if (has_content)
        return true;
    if (first)
        return fail_with(first, error);
    error_set(error, "the files hold no Kubernetes object");
    return FAIL_HINT(error, "-f takes rendered manifests, such as helm template prints");
}

bool manifests_finish(struct manifests *manifests, struct source *source,
                      struct authorizer *authorizer, struct error *error)
{
    VEC_EACH (struct input *const, input, &manifests->inputs)
        (*input)->excluded = input_is_excluded(manifests, *input);
    if (!check_inputs(manifests, error))
        return false;
    versions_sort_out(manifests);
    grants_prepare(manifests);
    source_open(manifests, source, authorizer);
    return !interrupt_signal() || FAIL(error, "interrupted");
}
