/*
 * Output that is added later replaces objects of the same identity. That is right for a later
 * argument. Within one argument it would let staging's role stand in for production's.
 */
#include "notice.h"

/* The roles and bindings of autoscalers that an environment has in one cluster. */
struct grants {
    struct strings essences;
    const char *text;
};

static const char *place_of(struct input *input, const struct provenance *origin)
{
    return arena_printf(input->arena, "%s\n%s", origin->environment, text_or(origin->cluster, ""));
}

static struct map grants_by_environment(struct input *input)
{
    struct arena *arena = input->arena;
    struct map environments = {0};
    struct map seen = {0};

    VEC_EACH (struct document *const, each, &input->documents) {
        if (((*each)->form != FORM_ROLE && (*each)->form != FORM_BINDING) ||
            !document_counts(input, *each) || !document_is_relevant(input, *each))
            continue;
        const char *environment = place_of(input, (*each)->origin);
        const char *essence = document_essence(arena, *each);
        const char *key = arena_printf(arena, "%s\n%s", environment, essence);
        struct grants *grants = map_get(&environments, environment);
        if (!grants) {
            grants = arena_alloc(arena, sizeof *grants);
            map_put(arena, &environments, environment, grants);
        }
        if (!map_get(&seen, key))
            strings_add(arena, &grants->essences, essence);
        map_put(arena, &seen, key, grants);
    }
    return environments;
}

static const char *grants_of(struct input *input, struct map *environments, const char *environment)
{
    struct grants *grants = map_get(environments, environment);

    if (grants && !grants->text) {
        strings_sort(&grants->essences);
        grants->text = strings_join(input->arena, &grants->essences, "\n");
    }
    return grants ? grants->text : "";
}

static bool hides(struct input *input, struct map *grants, const struct document *later,
                  const struct document *earlier)
{
    const struct provenance *first = earlier->origin;
    const struct provenance *second = later->origin;

    if (first == second || !second->rendered || second->argument > first->argument)
        return false;
    if (!text_equal(document_essence(input->arena, earlier), document_essence(input->arena, later)))
        return true;
    /* The same workload twice, of which only one may have some grant. */
    return later->form == FORM_WORKLOAD &&
           !text_equal(grants_of(input, grants, place_of(input, first)),
                       grants_of(input, grants, place_of(input, second)));
}

static const char *command_for_each(struct input *input, const struct document *document)
{
    struct strings words = {0};
    struct map seen = {0};

    strings_add(input->arena, &words, "--each");
    VEC_EACH (struct document *const, each, &input->documents) {
        const char *environment = (*each)->origin->environment;
        if (!text_equal((*each)->kind, document->kind) ||
            !text_equal((*each)->name, document->name) || !document_counts(input, *each) ||
            map_get(&seen, environment))
            continue;
        map_put(input->arena, &seen, environment, input);
        strings_add(input->arena, &words, environment);
    }
    return words.count > 2 ? notice_command(input, strings_join(input->arena, &words, " ")) : NULL;
}

void notice_environments(struct input *input)
{
    struct map latest = {0};
    struct map grants = grants_by_environment(input);

    VEC_EACH (struct document *const, each, &input->documents) {
        struct document *document = *each;
        if (!document_counts(input, document) || !document_is_relevant(input, document))
            continue;
        const char *identity =
            arena_printf(input->arena, "%s %s%s%s", document->kind, document_namespace(document),
                         *document_namespace(document) ? "/" : "", document->name);
        const struct document *earlier = map_get(&latest, identity);
        map_put(input->arena, &latest, identity, document);
        if (!earlier || !hides(input, &grants, document, earlier))
            continue;
        struct diagnostic *diagnostic = manifests_add_diagnostic(
            input->manifests, NULL, DIAGNOSTIC_TWO_VERSIONS,
            "%s comes from both %s and %s, which differ. Judge each environment on its own.",
            identity, earlier->location.file, document->location.file);
        diagnostic->command = command_for_each(input, document);
        diagnostic->location = document->location;
        return;
    }
}
