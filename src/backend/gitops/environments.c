/*
 * Output that is added later replaces objects of the same identity. That is right for a later
 * argument. Within one argument it would let staging's role stand in for production's.
 */
#include "notice.h"

/* The roles and bindings of autoscalers that an environment has, as text. */
static const char *grants_of(struct input *input, struct map *known, const char *environment)
{
    struct strings essences = {0};
    char *grants = map_get(known, environment);

    if (grants)
        return grants;
    VEC_EACH (struct document *const, each, &input->documents)
        if (((*each)->form == FORM_ROLE || (*each)->form == FORM_BINDING) &&
            text_equal((*each)->origin->environment, environment) &&
            document_counts(input, *each) && document_is_relevant(input, *each))
            strings_add_once(input->arena, &essences, document_essence(input->arena, *each));
    strings_sort(&essences);
    grants = arena_strdup(input->arena, strings_join(input->arena, &essences, "\n"));
    map_put(input->arena, known, environment, grants);
    return grants;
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
           !text_equal(grants_of(input, grants, first->environment),
                       grants_of(input, grants, second->environment));
}

static const char *command_for_each(struct input *input, const struct document *document)
{
    const struct documents *named = documents_named(input, document->kind, document->name);
    struct strings words = {0};

    strings_add(input->arena, &words, "--each");
    VEC_EACH (struct document *const, each, named)
        if (document_counts(input, *each))
            strings_add_once(input->arena, &words, (*each)->origin->environment);
    return words.count > 2 ? notice_command(input, strings_join(input->arena, &words, " ")) : NULL;
}

void notice_environments(struct input *input)
{
    struct map latest = {0};
    struct map grants = {0};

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
