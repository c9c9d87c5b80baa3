/* Questions about the documents: which one a reference means, and which can bear on a verdict. */
#include "input.h"

#include "drarbac/api/object.h"
#include "drarbac/base/buf.h"

#include <string.h>

bool document_counts(const struct input *input, const struct document *document)
{
    const struct file *file = document->origin->file;
    if (!file)
        return true;
    if (file->is_replaced || (file->is_setting && !file->is_resource))
        return false;
    /* When rendering, a file outside the input speaks through the output that it is part of. */
    return file->is_input || (!input->options->render && file->is_resource);
}

const char *document_namespace(const struct document *document)
{
    return text_starts_with(document->kind, "Cluster")
               ? ""
               : text_or(document->namespace, document->origin->namespace);
}

const char *document_title(const struct input *input, const struct document *document)
{
    return arena_printf(input->arena, "%s%s%s%s%s %s %s", document->kind,
                        *document->name ? " " : "", text_or(document->namespace, ""),
                        document->namespace ? "/" : "", document->name,
                        document->origin->rendered ? "from" : "in", document->location.file);
}

const struct documents *documents_named(const struct input *input, const char *kind,
                                        const char *name)
{
    static const struct documents none;
    struct buf key = {0};

    buf_printf(&key, "%s/%s", kind, name);
    const struct documents *named = map_get(&input->by_name, buf_text(&key));
    buf_free(&key);
    return named ? named : &none;
}

bool document_is_fragment(const struct document *document)
{
    static const char *const sources[] = {"spec.chart.spec.chart", "spec.chartRef",
                                          "spec.sourceRef", "spec.source.repoURL", "spec.sources"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (json_at(document->tree, sources[i]))
            return false;
    return document->form > FORM_SOURCE && !json_string(document->tree, "spec.chart");
}

bool document_is_superseded(const struct input *input, const struct document *document)
{
    const struct documents *named = documents_named(input, document->kind, document->name);
    bool after = false;

    VEC_EACH (struct document *const, each, named) {
        const struct document *other = *each;
        if (other->form == document->form && *other->name && document_counts(input, other) &&
            !document_is_fragment(other) &&
            text_equal(document_namespace(other), document_namespace(document)) &&
            (other->origin->argument > document->origin->argument ||
             (after && other->origin == document->origin)))
            return true;
        after |= other == document;
    }
    return false;
}

/* Whether `environment` has its own version of `from`, so that its objects are for that one. */
static bool has_own_version(const struct input *input, const struct document *from,
                            const char *environment)
{
    const struct documents *named = documents_named(input, from->kind, from->name);
    VEC_EACH (struct document *const, other, named)
        if (text_equal((*other)->origin->environment, environment) &&
            text_equal(document_namespace(*other), document_namespace(from)) &&
            document_counts(input, *other))
            return true;
    return false;
}

/* 0 if `from` cannot mean it; otherwise the higher, the likelier. */
static int nearness(const struct input *input, const struct document *from,
                    const struct document *candidate)
{
    if (!document_counts(input, candidate) || document_is_superseded(input, candidate))
        return 0;
    if (candidate->origin == from->origin)
        return 3;
    if (text_equal(candidate->origin->environment, from->origin->environment))
        return 2;
    return candidate->origin->argument != from->origin->argument ||
           !has_own_version(input, from, candidate->origin->environment);
}

static bool agree(const struct document *one, const struct document *other)
{
    const char *key = one->form == FORM_CONFIG_MAP ? "data" : "spec";
    const cJSON *left = json_member(one->tree, key);
    const cJSON *right = json_member(other->tree, key);
    return left == right || cJSON_Compare(left, right, true);
}

const struct document *document_find(const struct input *input, const struct document *from,
                                     const char *kind, const char *namespace, const char *name,
                                     const char **problem)
{
    kind = text_or(kind, "source");
    name = text_or(name, "");
    namespace = text_or(namespace, document_namespace(from));

    const struct documents *named = documents_named(input, kind, name);
    const struct document *found = NULL;
    bool ambiguous = false;
    int best = 1;

    VEC_EACH (struct document *const, each, named) {
        int rank = (*each)->form <= FORM_SOURCE && text_equal(document_namespace(*each), namespace)
                       ? nearness(input, from, *each)
                       : 0;
        if (rank < best)
            continue;
        ambiguous = found && rank == best && (ambiguous || !agree(found, *each));
        found = *each;
        best = rank;
    }
    if (found && !ambiguous)
        return found;
    *problem = arena_printf(input->arena, "%s %s/%s is %s", kind, namespace, name,
                            found ? "in the input in two versions" : "not in the input");
    return NULL;
}

static void note_name(struct input *input, struct map *names, const char *name)
{
    if (name)
        map_put(input->arena, names, name, input);
}

static void note_config_maps(struct input *input, const cJSON *node)
{
    if (text_equal(node->string, "configMapRef") || text_equal(node->string, "configMapKeyRef"))
        note_name(input, &input->config_maps, json_string(node, "name"));
    for (const cJSON *child = node->child; child; child = child->next)
        note_config_maps(input, child);
}

static bool is_for_an_account(const struct input *input, const char *subject)
{
    const char *last = strrchr(subject, ':') ? strrchr(subject, ':') + 1 : subject;

    if (text_equal(subject, "system:serviceaccounts") ||
        text_equal(subject, "system:authenticated"))
        return input->accounts.count > 0;
    if (text_starts_with(subject, "system:serviceaccounts:"))
        return map_get(&input->namespaces, last) || map_get(&input->namespaces, "");
    return map_get(&input->accounts, last);
}

static bool binds_an_account(const struct input *input, const struct document *binding)
{
    VEC_EACH (const char *const, subject, &binding->subjects)
        if (is_for_an_account(input, *subject))
            return true;
    return false;
}

/* Names are compared without their namespaces, which a kustomization may yet set. */
void relevance_learn(struct input *input)
{
    VEC_EACH (const char *const, account, &input->options->accounts)
        note_name(input, &input->accounts, *account);
    VEC_EACH (struct document *const, each, &input->documents) {
        if ((*each)->form != FORM_WORKLOAD)
            continue;
        const cJSON *pod = json_at((*each)->tree, "spec.template.spec");
        note_name(input, &input->accounts,
                  text_or(json_string(pod, "serviceAccountName"),
                          text_or(json_string(pod, "serviceAccount"), "default")));
        note_name(input, &input->namespaces, text_or((*each)->namespace, ""));
        if (pod)
            note_config_maps(input, pod);
    }
    VEC_EACH (struct document *const, each, &input->documents)
        if ((*each)->form == FORM_BINDING && binds_an_account(input, *each))
            note_name(input, &input->roles, (*each)->role);
    VEC_EACH (struct document *const, each, &input->documents)
        input->roles_aggregate |= (*each)->aggregates && map_get(&input->roles, (*each)->name);
}

bool document_is_relevant(const struct input *input, const struct document *document)
{
    switch (document->form) {
    case FORM_WORKLOAD:
        return true;
    case FORM_ACCOUNT:
        return map_get(&input->accounts, document->name);
    case FORM_CONFIG_MAP:
        return map_get(&input->config_maps, document->name);
    case FORM_BINDING:
        return binds_an_account(input, document);
    case FORM_ROLE:
        return map_get(&input->roles, document->name) ||
               (input->roles_aggregate && text_equal(document->kind, "ClusterRole"));
    default:
        return false;
    }
}

/* Tools order keys as they please, so they are sorted. */
static void add_sorted(struct arena *arena, struct buf *text, const cJSON *node)
{
    if (!node || !node->child) {
        buf_add(text, node ? json_compact(arena, node) : "null");
        return;
    }
    struct strings parts = {0};
    for (const cJSON *child = node->child; child; child = child->next) {
        struct buf part = {0};
        buf_printf(&part, "%s:", cJSON_IsObject(node) ? child->string : "");
        add_sorted(arena, &part, child);
        strings_add(arena, &parts, buf_take(&part, arena));
    }
    if (cJSON_IsObject(node))
        strings_sort(&parts);
    buf_printf(text, "(%s)", strings_join(arena, &parts, ","));
}

const char *document_essence(struct arena *arena, const struct document *document)
{
    static const char *const of_object[] = {"metadata.name",
                                            "rules",
                                            "aggregationRule",
                                            "roleRef",
                                            "subjects",
                                            "data",
                                            "spec.template.spec.serviceAccountName",
                                            "spec.template.spec.serviceAccount"};
    static const char *const of_container[] = {"image", "command", "args", "env", "envFrom"};
    const cJSON *containers = object_containers(document->tree);
    const cJSON *container;
    struct buf text = {0};

    buf_printf(&text, "%s/%s", document->kind, document_namespace(document));
    for (size_t i = 0; i < COUNT_OF(of_object); i++)
        add_sorted(arena, &text, json_at(document->tree, of_object[i]));
    cJSON_ArrayForEach (container, containers)
        for (size_t i = 0; i < COUNT_OF(of_container); i++)
            add_sorted(arena, &text, json_member(container, of_container[i]));
    return buf_take(&text, arena);
}
