#include "referents.h"

#include <string.h>

struct candidate {
    const struct document *document;
    const struct delivery *delivery;
};

struct namesakes {
    VEC(struct candidate) all;
};

static struct namesakes *namesakes_of(struct referents *referents, const char *kind,
                                      const char *name)
{
    struct arena *arena = referents->round->arena;
    const char *key = arena_printf(arena, "%s/%s", kind, name);
    struct namesakes *namesakes = map_get(&referents->by_name, key);

    if (!namesakes)
        map_put(arena, &referents->by_name, key, namesakes = arena_alloc(arena, sizeof *namesakes));
    return namesakes;
}

static void index_new(struct referents *referents)
{
    VEC_EACH (struct delivery *const, delivery, &referents->unindexed) {
        VEC_EACH (struct document *const, each, &(*delivery)->batch.contents->documents) {
            const struct document *document = *each;
            if (!document_is_source(document) &&
                (document->type != DOCUMENT_OBJECT || document->kind != KIND_CONFIG_MAP))
                continue;
            struct namesakes *namesakes =
                namesakes_of(referents, document->kind_name, document->name);
            *VEC_PUSH(referents->round->arena, &namesakes->all) =
                (struct candidate){document, *delivery};
        }
    }
    referents->unindexed.count = 0;
}

bool referents_have_news(const struct asking *asking)
{
    index_new(asking->referents);
    return asking->missed->all.count > asking->missed_among;
}

/* Larger is nearer: the same unit, then the longest shared folder, then another argument. */
static size_t nearness(const struct unit *own, const struct unit *other)
{
    const char *left = own->start->path;
    const char *right = other->start->path;
    size_t shared = 0;

    if (own == other)
        return (size_t)-1;
    if (own->start->argument != other->start->argument)
        return 1;
    for (size_t i = 0; left[i] && left[i] == right[i]; i++)
        shared = left[i] == '/' ? i + 1 : shared;
    return 2 + shared;
}

static bool says_the_same(const struct document *left, const struct document *right)
{
    struct arena scratch = {0};
    const char *part = left->type == DOCUMENT_OBJECT ? "data" : "spec";
    const cJSON *one = json_member(document_tree(&scratch, left), part);
    const cJSON *other = json_member(document_tree(&scratch, right), part);
    bool is_same = (!one && !other) || cJSON_Compare(one, other, true);

    arena_free(&scratch);
    return is_same;
}

static bool is_in_reach(const struct asking *asking, struct candidate candidate,
                        const char *namespace)
{
    const struct delivery *delivery = candidate.delivery;
    const char *own = text_or(candidate.document->namespace, delivery->batch.namespace);

    return (!own || text_equal(own, namespace)) && !candidate.document->fault &&
           text_equal(delivery->batch.cluster, asking->holder->batch.cluster) &&
           (asking->may_borrow || delivery->unit == asking->holder->unit);
}

/* Why no namesake will do. A kustomization's `namespace` may have moved the one that was meant. */
static const char *why_missing(const struct asking *asking, const struct namesakes *namesakes,
                               const char *kind, const char *namespace, const char *name)
{
    struct arena *arena = asking->referents->round->arena;

    VEC_EACH (const struct candidate, each, &namesakes->all) {
        const char *own = each->document->namespace;
        if (each->delivery == asking->holder && own && !text_equal(own, namespace))
            return arena_printf(
                arena,
                "%s %s/%s is not in the input, and the one in %s goes to the namespace %s; "
                "make the two agree, or add the file that holds it with -f",
                kind, namespace, name, each->document->location.file, own);
    }
    return arena_printf(arena, "%s %s/%s is not in the input; add the file that holds it with -f",
                        kind, namespace, name);
}

struct referent referents_find(void *context, const char *kind, const char *namespace,
                               const char *name)
{
    struct asking *asking = context;
    struct arena *arena = asking->referents->round->arena;
    bool is_config_map = text_equal(kind, "ConfigMap");
    const struct candidate *best = NULL;
    const struct candidate *rival = NULL;
    size_t best_nearness = 0;

    index_new(asking->referents);
    const struct namesakes *namesakes = namesakes_of(asking->referents, kind, name);
    strings_add(arena, &asking->wanted,
                is_config_map ? name : arena_printf(arena, "%s/%s", kind, name));
    VEC_EACH (const struct candidate, each, &namesakes->all) {
        size_t near = is_in_reach(asking, *each, namespace)
                          ? nearness(asking->holder->unit, each->delivery->unit)
                          : 0;
        if (near == 0 || near < best_nearness)
            continue;
        bool replaces = near > best_nearness || each->delivery == best->delivery ||
                        each->delivery->batch.argument > best->delivery->batch.argument;
        rival = replaces                                                 ? NULL
                : rival || says_the_same(best->document, each->document) ? rival
                                                                         : each;
        best = replaces ? each : best;
        best_nearness = near;
    }
    if (rival)
        return (struct referent){
            .is_contested = true,
            .problem = arena_printf(arena, "%s %s/%s is in both %s and %s, and the two differ",
                                    kind, namespace, name, best->document->location.file,
                                    rival->document->location.file)};
    if (!best) {
        asking->missed = namesakes;
        asking->missed_among = namesakes->all.count;
        asking->missed_config_map |= is_config_map;
        return (struct referent){.problem = why_missing(asking, namesakes, kind, namespace, name)};
    }
    /* A repository's URL is the same in every environment. Values and versions may not be. */
    if (best->delivery->unit != asking->holder->unit && !text_equal(kind, "HelmRepository") &&
        !text_equal(kind, "GitRepository"))
        *VEC_PUSH(arena, &asking->loans) = (struct loan){best->delivery, best->document, NULL};
    return (struct referent){.document = best->document, .namespace = namespace};
}
