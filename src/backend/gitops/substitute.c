/* The variables of a Flux Kustomization's postBuild. */
#include "tools.h"

#include <ctype.h>
#include <string.h>

struct variables {
    struct map values;
    bool complete; /* no source is unseen, so a variable that is not here has no value */
};

static void add_all(struct arena *arena, struct variables *variables, const cJSON *values)
{
    for (const cJSON *value = cJSON_IsObject(values) ? values->child : NULL; value;
         value = value->next) {
        const char *text = cJSON_IsString(value) ? value->valuestring : json_compact(arena, value);
        /* Flux drops line breaks from a value. */
        struct strings lines = text_split(arena, text, '\n');
        map_put(arena, &variables->values, value->string,
                arena_strdup(arena, strings_join(arena, &lines, "")));
    }
}

static const struct document *source_of(struct input *input, const struct document *from,
                                        const cJSON *reference)
{
    const char *problem;
    return document_find(input, from, json_string(reference, "kind"), NULL,
                         json_string(reference, "name"), &problem);
}

bool substitution_is_ready(struct input *input, const struct document *reference)
{
    const cJSON *sources = json_array(reference->tree, "spec.postBuild.substituteFrom");
    const cJSON *source;

    cJSON_ArrayForEach (source, sources)
        if (text_equal(json_string(source, "kind"), "ConfigMap") &&
            !source_of(input, reference, source))
            return false;
    return true;
}

static struct variables variables_of(struct input *input, const struct folder_install *install)
{
    struct variables variables = {.complete = true};
    const cJSON *references = json_array(install->post_build, "substituteFrom");
    const cJSON *reference;

    cJSON_ArrayForEach (reference, references) {
        const struct document *source = source_of(input, install->from, reference);
        /* A source that is not seen may override each earlier one. */
        if (source)
            add_all(input->arena, &variables, json_member(source->tree, "data"));
        else
            variables = (struct variables){0};
    }
    add_all(input->arena, &variables, json_member(install->post_build, "substitute"));
    return variables;
}

/* The value of what stands between ${ and }, or NULL if it is not known. */
static const char *evaluate(struct arena *arena, const struct variables *variables,
                            const char *expression)
{
    size_t length = 0;
    while (isalnum((unsigned char)expression[length]) || expression[length] == '_')
        length++;
    const char *value = map_get(&variables->values, arena_strndup(arena, expression, length));
    const char *rest = expression + length;

    if (length == 0 || (!value && !variables->complete) || strchr(rest, '$'))
        return NULL;
    if (!*rest)
        return text_or(value, "");
    if (text_starts_with(rest, ":=") || text_starts_with(rest, ":-"))
        return text_or(value, rest + 2);
    return *rest == '=' ? text_or(value, rest + 1) : NULL;
}

static void substitute_object(const struct variables *variables, const char *at, struct buf *result)
{
    struct arena scratch = {0};

    for (const char *start; (start = strstr(at, "${"));) {
        size_t length = strcspn(start + 2, "}\n{");
        bool escaped = start > at && start[-1] == '$';
        const char *value =
            escaped || start[2 + length] != '}'
                ? NULL
                : evaluate(&scratch, variables, arena_strndup(&scratch, start + 2, length));
        buf_append(result, at, (size_t)(start - at) - escaped);
        buf_add(result, value ? value : "${");
        at = start + 2 + (value ? length + 1 : 0);
    }
    buf_add(result, at);
    arena_free(&scratch);
}

void substitute(struct input *input, const struct folder_install *install, struct buf *text)
{
    const struct variables variables = variables_of(input, install);
    struct buf result = {0};

    /* With no variable at all, Flux substitutes nothing. */
    if (variables.values.count == 0)
        return;
    for (const char *at = buf_text(text); *at;) {
        struct buf object = {0};
        const char *end = strstr(at, "\n---\n");
        buf_append(&object, at, end ? (size_t)(end - at) + strlen("\n---\n") : strlen(at));
        if (strstr(object.data, "\n    kustomize.toolkit.fluxcd.io/substitute: disabled\n"))
            buf_add(&result, object.data);
        else
            substitute_object(&variables, object.data, &result);
        at += object.length;
        buf_free(&object);
    }
    buf_free(text);
    *text = result;
}
