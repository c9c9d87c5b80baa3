#include "post_build.h"

#include "drarbac/api/owner.h"
#include "drarbac/base/yaml.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SWITCH_KEY "kustomize.toolkit.fluxcd.io/substitute"

/* Patterns cost the product of these two lengths, and defaults nest as deep as a form is long. */
enum { LONGEST_FORM = 4096, LONGEST_EDITED_VALUE = 1024 };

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

/* For ${NAME/OLD/NEW}. With // every OLD is replaced, and with /# or /% only one at that end. */
static const char *with_replacement(struct arena *arena, const char *value, const char *form)
{
    const char *mode = form[1] && strchr("/#%", form[1]) ? ++form : "";
    struct buf words[2] = {{0}};
    size_t slashes = 0;

    while (*++form) {
        if (*form == '/')
            slashes++;
        else
            buf_add_char(&words[slashes > 0], *(form += text_starts_with(form, "\\/")));
    }
    const char *old = buf_take(&words[0], arena);
    const char *new = buf_take(&words[1], arena);
    if (slashes != 1 || !*old || strchr(old, '\\') || strchr(new, '\\'))
        return NULL;
    if (*mode == '/')
        return text_replace(arena, value, old, new);
    const char *at = *mode == '#'                 ? (text_starts_with(value, old) ? value : NULL)
                     : *mode != '%'               ? strstr(value, old)
                     : text_ends_with(value, old) ? value + strlen(value) - strlen(old)
                                                  : NULL;
    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - value), value, new, at + strlen(old))
              : value;
}

/* For ${NAME#PATTERN} and ${NAME%PATTERN}. A doubled sign cuts off the longest match. */
static const char *trimmed(struct arena *arena, const char *value, const char *form)
{
    bool is_longest = form[1] == *form;
    const char *pattern = form + 1 + is_longest;
    size_t length = strlen(value);
    char *head = arena_strdup(arena, value);

    if (strpbrk(pattern, "[\\"))
        return NULL;
    for (size_t i = 0; i < length; i++) {
        size_t cut = is_longest ? length - i : i + 1;
        size_t middle = *form == '#' ? cut : length - cut;
        head[middle] = '\0';
        if (fnmatch(pattern, *form == '#' ? head : value + middle, 0) == 0)
            return *form == '#' ? value + middle : head;
        head[middle] = value[middle];
    }
    return value;
}

/* NULL for a form that is not understood. */
static const char *in_form(struct arena *arena, const char *value, const char *form)
{
    if (!*form)
        return value;
    if (strlen(form) <= 2 && strchr("^,", *form) && (!form[1] || form[1] == *form))
        return in_case(arena, value, form);
    if (*form == ':' && isdigit((unsigned char)form[1]))
        return sliced(arena, value, form);
    if (strchr(form, '$') || strlen(value) > LONGEST_EDITED_VALUE)
        return NULL;
    return *form == '/'          ? with_replacement(arena, value, form)
           : strchr("#%", *form) ? trimmed(arena, value, form)
                                 : NULL;
}

static const char *substituted(struct substitution *work, const char *text);

/* The value of what stands between ${ and }; NULL if it is to stay as a placeholder. */
static const char *evaluate(struct substitution *work, const char *expression)
{
    const struct variables *variables = work->variables;
    bool wants_length = *expression == '#';
    size_t length = strspn(expression += wants_length, VARIABLE_CHARACTERS);
    const char *name = arena_strndup(work->scratch, expression, length);
    const char *value = map_get(&variables->values, name);
    const char *form = expression + length;
    const char *fallback = *form == '='                                         ? form + 1
                           : *form == ':' && form[1] && strchr("=-+?", form[1]) ? form + 2
                                                                                : NULL;

    if (!value && !(fallback ? variables->use_defaults : variables->are_complete))
        return NULL;
    /* What variables copy counts as what aliases do. */
    work->input->alias_bytes += strlen(text_or(value, ""));
    const char *result =
        length == 0 || strlen(form) > LONGEST_FORM || strstr(form, "$$") || (wants_length && *form)
            ? NULL
        : wants_length ? arena_printf(work->scratch, "%zu", strlen(text_or(value, "")))
        : fallback     ? text_or(value, substituted(work, fallback))
                       : in_form(work->scratch, text_or(value, ""), form);
    work->input->alias_bytes += result && result != value ? strlen(result) : 0;
    if (work->input->alias_bytes > YAML_MAX_ALIAS_BYTES)
        work->problem = "variables and aliases expand past the limit of 64 MiB";
    else if (!result)
        work->problem =
            arena_printf(work->scratch, "it has a form of ${%s} that is not understood", name);
    else if (!value && !*form && !wants_length)
        work->problem = arena_printf(
            work->scratch, "nothing sets the variable %s, which fails the build from Flux 2.9 on",
            name);
    return result;
}

/* Up to the brace that closes an expression, whose default may hold others; or to the end. */
static size_t expression_length(const char *text)
{
    size_t length = 0;

    for (size_t depth = 0; text[length] && (text[length] != '}' || depth-- > 0); length++)
        depth += text_starts_with(text + length, "${");
    return length;
}

static const char *substituted(struct substitution *work, const char *text)
{
    struct buf result = {0};

    for (const char *dollar; !work->problem && (dollar = strchr(text, '$'));) {
        buf_append(&result, text, (size_t)(dollar - text));
        if (dollar[1] != '{') {
            buf_add_char(&result, '$');
            text = dollar + 1 + (dollar[1] == '$');
            continue;
        }
        size_t length = expression_length(dollar + 2);
        if (!dollar[2 + length]) {
            work->problem = "a ${ in it is never closed, which fails the build";
            break;
        }
        const char *value = evaluate(work, arena_strndup(work->scratch, dollar + 2, length));
        text = dollar + length + 3;
        buf_append(&result, value ? value : dollar, value ? strlen(value) : length + 3);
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
    if (work->problem || !is_written_plain(before) || strstr(after, "${"))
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

/* A helm_release's objects are marked with its Terraform address instead. */
static bool is_chart_of_reference(const struct recipe *recipe)
{
    return recipe->method == METHOD_HELM && recipe->name && !recipe->address;
}

bool post_build_is_needed(const struct recipe *recipe)
{
    return recipe->variables.are_replaced || recipe->common_metadata ||
           is_chart_of_reference(recipe);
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
    /* A report names the owner of the account's ClusterRole as the place for a lasting fix. */
    if (is_chart_of_reference(recipe) && text_equal(json_string(object, "kind"), "ClusterRole"))
        owner_mark_reference(object, recipe->title);
    return work.problem;
}
