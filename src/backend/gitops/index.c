/*
 * Which document a reference means. Each of a thousand environments may have its own version of an
 * object, so no question goes through all the versions.
 */
#include "input.h"

#include "drarbac/base/buf.h"

/* Where a reference looks for an object, from near to far. */
enum reach { REACH_STREAM, REACH_ENVIRONMENT, REACH_INPUT, REACH_COUNT };

/* The documents of one kind, namespace and name, within one reach. */
struct versions {
    struct documents all; /* as they were read */
    size_t last_argument; /* of those that are whole */

    /* The first `grouped` of them, in groups that say the same. A search brings it up to date. */
    size_t grouped;
    VEC(struct documents *) groups;
    struct map groups_by_content;

    /* The latest search among them, which holds until the input's revision changes. */
    const struct versions *asker;
    size_t asker_argument, revision;
    const struct document *found;
    bool ambiguous;
};

struct name {
    const char *kind;
    const char *namespace;
    const char *name;
    bool installs; /* Flux's HelmChart is a source, and k3s's a reference */
};

static struct name name_of(const struct document *document)
{
    return (struct name){document->kind, document_namespace(document), document->name,
                         document->form > FORM_SOURCE};
}

static struct versions *versions_of(struct input *input, struct name name, enum reach reach,
                                    const struct provenance *origin)
{
    struct buf key = {0};

    buf_printf(&key, "%d %d %s/%s/%s\n", reach, name.installs, name.kind, name.namespace,
               name.name);
    if (reach == REACH_STREAM)
        buf_printf(&key, "%p", origin->file ? (void *)origin->file : (const void *)origin);
    else if (reach == REACH_ENVIRONMENT)
        buf_add(&key, origin->environment);

    struct versions *versions = map_get(&input->versions, key.data);
    if (!versions) {
        versions = arena_alloc(input->arena, sizeof *versions);
        map_put(input->arena, &input->versions, arena_strdup(input->arena, key.data), versions);
    }
    buf_free(&key);
    return versions;
}

static struct documents *list_at(struct arena *arena, struct map *lists, const char *key)
{
    struct documents *list = map_get(lists, key);
    if (!list) {
        list = arena_alloc(arena, sizeof *list);
        map_put(arena, lists, key, list);
    }
    return list;
}

struct documents *references_named(struct input *input, const struct document *reference)
{
    return list_at(input->arena, &input->references_by_name,
                   arena_printf(input->arena, "%s/%s", reference->kind, reference->name));
}

static bool can_replace(const struct document *document)
{
    return *document->name && !document_is_fragment(document);
}

void index_add(struct input *input, struct document *document)
{
    input->revision++;
    if (document->form != FORM_CONFIG_MAP &&
        (document->form < FORM_SOURCE || document->form >= FORM_KUSTOMIZATION))
        return;
    if (document->form > FORM_SOURCE)
        *VEC_PUSH(input->arena, references_named(input, document)) = document;
    for (enum reach reach = 0; reach < REACH_COUNT; reach++) {
        struct versions *versions = versions_of(input, name_of(document), reach, document->origin);
        struct documents *all = &versions->all;
        input->arrivals += reach == REACH_INPUT && versions->asker;
        if (can_replace(document)) {
            /* A stream is read in one go, so its documents are the last, and in no group yet. */
            while (all->count > 0 && all->items[all->count - 1]->origin == document->origin)
                all->items[--all->count]->is_overwritten = true;
            if (document->origin->argument > versions->last_argument)
                versions->last_argument = document->origin->argument;
        }
        *VEC_PUSH(input->arena, all) = document;
    }
}

bool document_is_superseded(struct input *input, const struct document *document)
{
    const struct versions *versions = versions_of(input, name_of(document), REACH_INPUT, NULL);
    size_t argument = document->origin->argument;

    for (size_t i = versions->all.count; argument < versions->last_argument && i-- > 0;) {
        const struct document *other = versions->all.items[i];
        if (other->origin->argument > argument && document_counts(input, other) &&
            can_replace(other))
            return true;
    }
    return document->is_overwritten;
}

/* Whether an environment has its own version of `from`, so that its objects are for that one. */
static bool has_own_version(struct input *input, const struct document *from,
                            const struct provenance *origin)
{
    const struct versions *own = versions_of(input, name_of(from), REACH_ENVIRONMENT, origin);
    for (size_t i = own->all.count; i-- > 0;)
        if (document_counts(input, own->all.items[i]))
            return true;
    return false;
}

static const struct document *meant_in(struct input *input, const struct documents *group,
                                       const struct document *from, enum reach reach)
{
    for (size_t i = group->count; i-- > 0;) {
        const struct document *candidate = group->items[i];
        if (document_counts(input, candidate) && !document_is_superseded(input, candidate) &&
            (reach != REACH_INPUT || candidate->origin->argument != from->origin->argument ||
             !has_own_version(input, from, candidate->origin)))
            return candidate;
    }
    return NULL;
}

static void group_by_content(struct arena *arena, struct versions *versions)
{
    while (versions->grouped < versions->all.count) {
        struct document *document = versions->all.items[versions->grouped++];
        struct documents *group =
            list_at(arena, &versions->groups_by_content, document_content(arena, document));
        if (group->count == 0)
            *VEC_PUSH(arena, &versions->groups) = group;
        *VEC_PUSH(arena, group) = document;
    }
}

static void search(struct input *input, struct versions *versions, const struct document *from,
                   enum reach reach)
{
    const struct versions *asker = versions_of(input, name_of(from), REACH_INPUT, NULL);

    if (versions->asker == asker && versions->asker_argument == from->origin->argument &&
        versions->revision == input->revision)
        return;
    versions->asker = asker;
    versions->asker_argument = from->origin->argument;
    versions->revision = input->revision;
    versions->found = NULL;
    versions->ambiguous = false;

    group_by_content(input->arena, versions);
    for (size_t i = versions->groups.count; !versions->ambiguous && i-- > 0;) {
        const struct document *meant = meant_in(input, versions->groups.items[i], from, reach);
        versions->ambiguous = meant && versions->found;
        versions->found = meant ? meant : versions->found;
    }
}

const struct document *document_find(struct input *input, const struct document *from,
                                     const char *kind, const char *namespace, const char *name,
                                     const char **problem)
{
    const struct name wanted = {text_or(kind, "source"),
                                text_or(namespace, document_namespace(from)), text_or(name, ""),
                                false};
    bool ambiguous = false;

    for (enum reach reach = 0; !ambiguous && reach < REACH_COUNT; reach++) {
        struct versions *versions = versions_of(input, wanted, reach, from->origin);
        search(input, versions, from, reach);
        ambiguous = versions->ambiguous;
        if (versions->found && !ambiguous)
            return versions->found;
    }
    *problem =
        arena_printf(input->arena, "%s %s/%s is %s", wanted.kind, wanted.namespace, wanted.name,
                     ambiguous ? "in the input in two versions" : "not in the input");
    return NULL;
}
