/*
 * Output that is added later replaces objects of the same identity. That is right for a later
 * argument. Within one argument it would let staging's role stand in for production's.
 */
#include "notice.h"

/* The roles and bindings of autoscalers that one place has. */
struct grants {
    struct strings essences;
    const char *text;
};

struct places {
    struct input *input;
    struct map grants; /* by place */
    struct map seen;   /* a place and an essence */
};

/* One folder may hold the root Applications of several clusters, so those are places too. */
static const char *place_of(struct input *input, const struct provenance *origin, bool by_root)
{
    return arena_printf(input->arena, "%s\n%s\n%s", origin->environment,
                        text_or(origin->cluster, ""), by_root ? text_or(origin->root, "none") : "");
}

static void add_grant(struct places *places, const char *place, const char *essence)
{
    struct arena *arena = places->input->arena;
    const char *key = arena_printf(arena, "%s\n%s", place, essence);
    struct grants *grants = map_get(&places->grants, place);

    if (!grants) {
        grants = arena_alloc(arena, sizeof *grants);
        map_put(arena, &places->grants, place, grants);
    }
    if (!map_get(&places->seen, key))
        strings_add(arena, &grants->essences, essence);
    map_put(arena, &places->seen, key, grants);
}

static struct places places_of(struct input *input)
{
    struct places places = {.input = input};

    VEC_EACH (struct document *const, each, &input->documents) {
        if (((*each)->form != FORM_ROLE && (*each)->form != FORM_BINDING) ||
            !document_counts(input, *each) || !document_is_relevant(input, *each))
            continue;
        const char *essence = document_essence(input->arena, *each);
        add_grant(&places, place_of(input, (*each)->origin, false), essence);
        add_grant(&places, place_of(input, (*each)->origin, true), essence);
    }
    return places;
}

static const char *grants_of(struct places *places, const struct provenance *origin, bool by_root)
{
    struct grants *grants = map_get(&places->grants, place_of(places->input, origin, by_root));

    if (grants && !grants->text) {
        strings_sort(&grants->essences);
        grants->text = strings_join(places->input->arena, &grants->essences, "\n");
    }
    return grants ? grants->text : "";
}

static bool hides(struct places *places, const struct document *later,
                  const struct document *earlier)
{
    struct arena *arena = places->input->arena;
    const struct provenance *first = earlier->origin;
    const struct provenance *second = later->origin;
    bool by_root = text_equal(first->environment, second->environment);

    if (first == second || !second->rendered || second->argument > first->argument)
        return false;
    if (!text_equal(document_essence(arena, earlier), document_essence(arena, later)))
        return true;
    /* The same workload twice, of which only one may have some grant. */
    return later->form == FORM_WORKLOAD &&
           !text_equal(grants_of(places, first, by_root), grants_of(places, second, by_root));
}

static const char *command_for_each(struct input *input, const struct document *document,
                                    bool by_root)
{
    struct strings words = {0};
    struct map seen = {0};

    strings_add(input->arena, &words, "--each");
    VEC_EACH (struct document *const, each, &input->documents) {
        const char *flags = by_root ? (*each)->origin->root : (*each)->origin->environment;
        if (!flags || !text_equal((*each)->kind, document->kind) ||
            !text_equal((*each)->name, document->name) || !document_counts(input, *each) ||
            map_get(&seen, flags))
            continue;
        map_put(input->arena, &seen, flags, input);
        strings_add(input->arena, &words, flags);
    }
    return words.count > 2 ? notice_command(input, strings_join(input->arena, &words, " ")) : NULL;
}

void notice_environments(struct input *input)
{
    struct map latest = {0};
    struct places places = places_of(input);

    VEC_EACH (struct document *const, each, &input->documents) {
        struct document *document = *each;
        if (!document_counts(input, document) || !document_is_relevant(input, document))
            continue;
        const char *identity =
            arena_printf(input->arena, "%s %s%s%s", document->kind, document_namespace(document),
                         *document_namespace(document) ? "/" : "", document->name);
        const struct document *earlier = map_get(&latest, identity);
        map_put(input->arena, &latest, identity, document);
        if (!earlier || !hides(&places, document, earlier))
            continue;
        struct diagnostic *diagnostic = manifests_add_diagnostic(
            input->manifests, NULL, DIAGNOSTIC_TWO_VERSIONS,
            "%s comes from both %s and %s, which differ. Judge each environment on its own.",
            identity, earlier->location.file, document->location.file);
        diagnostic->command = command_for_each(
            input, document,
            text_equal(earlier->origin->environment, document->origin->environment));
        diagnostic->location = document->location;
        return;
    }
}
