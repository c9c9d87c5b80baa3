#include "post_build.h"

#include "drarbac/base/yaml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SWITCH_KEY "kustomize.toolkit.fluxcd.io/substitute"

struct substitution {
    const struct variables *variables;
    struct input *input;
    struct arena *scratch;
    const char *problem;
};

static const char *in_case(struct arena *arena, const char *value, const char *form)
{
    char *copy = arena_strdup(arena, value);

    for (char *at = copy; *at && (at == copy || form[1]); at++)
        *at = (char)(*form == '^' ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
    return copy;
}

/* For ${NAME:START} and ${NAME:START:LENGTH}. */
static const char *sliced(struct arena *arena, const char *value, const char *form)
{
    char *end;
    size_t start = strtoul(form + 1, &end, 10);
    size_t length =
        *end == ':' && isdigit((unsigned char)end[1]) ? strtoul(end + 1, &end, 10) : strlen(value);

    value += start < strlen(value) ? start : strlen(value);
    return *end ? NULL : arena_strndup(arena, value, strnlen(value, length));
}

/* For ${NAME/OLD/NEW}, which replaces the first. */
static const char *with_replacement(struct arena *arena, const char *value, const char *form)
{
    const struct strings parts = text_split(arena, form + 1, '/');

    if (parts.count != 2 || !*parts.items[0] || strpbrk(form, "#%\\"))
        return NULL;
    const char *at = strstr(value, parts.items[0]);
    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - value), value, parts.items[1],
                             at + strlen(parts.items[0]))
              : value;
}

static const char *in_form(struct arena *arena, const char *value, const char *form)
{
    if (!*form)
        return value;
    if (strlen(form) <= 2 && strchr("^,", *form) && (!form[1] || form[1] == *form))
        return in_case(arena, value, form);
    if (*form == ':' && isdigit((unsigned char)form[1]))
        return sliced(arena, value, form);
    return *form == '/' ? with_replacement(arena, value, form) : NULL;
}

/* The value of what stands between ${ and }; NULL if it is to stay as a placeholder. */
static const char *evaluate(struct substitution *work, const char *expression)
{
    const struct variables *variables = work->variables;
    size_t length = strspn(expression, VARIABLE_CHARACTERS);
    const char *name = arena_strndup(work->scratch, expression, length);
    const char *value = map_get(&variables->values, name);
    const char *form = expression + length;
    const char *fallback = *form == '='                                         ? form + 1
                           : *form == ':' && form[1] && strchr("=-+?", form[1]) ? form + 2
                                                                                : NULL;

    if (!value && !(fallback ? variables->use_defaults : variables->are_complete))
        return NULL;
    const char *result =
        fallback ? text_or(value, fallback) : in_form(work->scratch, text_or(value, ""), form);
    if (length == 0 || !result || strchr(form, '$'))
        work->problem =
            arena_printf(work->scratch, "it has a form of ${%s} that is not understood", name);
    else if (!value && !fallback)
        work->problem = arena_printf(
            work->scratch, "nothing sets the variable %s, which fails the build from Flux 2.9 on",
            name);
    return result;
}

static const char *substituted(struct substitution *work, const char *text)
{
    struct buf result = {0};

    for (const char *dollar; !work->problem && (dollar = strchr(text, '$'));) {
        size_t length = dollar[1] == '{' ? strcspn(dollar + 2, "}") : 0;
        bool is_variable = dollar[1] == '{' && dollar[2 + length];
        const char *value =
            is_variable ? evaluate(work, arena_strndup(work->scratch, dollar + 2, length)) : NULL;
        /* What variables copy counts as what aliases do. */
        if ((work->input->alias_bytes += value ? strlen(value) : 0) > YAML_MAX_ALIAS_BYTES)
            work->problem = "variables and aliases expand past the limit of 64 MiB";
        buf_append(&result, text, (size_t)(dollar - text));
        buf_add(&result, value ? value : "$");
        text = value ? dollar + length + 3 : dollar + 1 + (dollar[1] == '$');
        if (dollar[1] == '{' && !is_variable)
            break;
    }
    buf_add(&result, text);
    return buf_take(&result, work->scratch);
}

/* Flux substitutes in YAML text, where a string that needs no quotes may become any value. */
static bool is_written_plain(const char *text)
{
    return !strchr("-?:,[]{}#&*!|>'\"%@` ", *text) && !strchr(text, '\n') && !strstr(text, ": ") &&
           !strstr(text, " #");
}

static cJSON *new_value(struct substitution *work, const char *before, const char *after)
{
    if (!is_written_plain(before) || strstr(after, "${"))
        return must_allocate(cJSON_CreateString(after));
    const cJSON *map =
        input_tree(work->input, work->scratch, arena_printf(work->scratch, "a: %s", after));
    if (!cJSON_IsObject(map)) {
        work->problem = "a variable's value makes it invalid YAML";
        return must_allocate(cJSON_CreateNull());
    }
    return must_allocate(cJSON_Duplicate(map->child, true));
}

static void substitute_in(struct substitution *work, cJSON *node)
{
    for (cJSON *child = node->child; child && !work->problem; child = child->next) {
        const char *text = cJSON_GetStringValue(child);
        const char *key = child->string ? substituted(work, child->string) : NULL;
        if (text && strchr(text, '$')) {
            cJSON *value = new_value(work, text, substituted(work, text));
            cJSON_ReplaceItemViaPointer(node, child, value);
            child = value;
        } else {
            substitute_in(work, child);
        }
        cJSON_free(child->string);
        child->string =
            key ? memcpy(must_allocate(cJSON_malloc(strlen(key) + 1)), key, strlen(key) + 1) : NULL;
    }
}

const char *post_build(void *job_pointer, struct arena *scratch, cJSON *object)
{
    const struct job *job = job_pointer;
    const struct recipe *recipe = job->recipe;
    struct substitution work = {&recipe->variables, job->input, scratch, NULL};

    if (recipe->variables.are_replaced &&
        !text_equal(object_annotation(object, SWITCH_KEY), "disabled") &&
        !text_equal(object_label(object, SWITCH_KEY), "disabled"))
        substitute_in(&work, object);
    if (cJSON_IsObject(json_member(object, "metadata")))
        values_merge(json_member(object, "metadata"), recipe->common_metadata);
    return work.problem;
}
