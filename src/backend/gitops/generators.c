#include "generators.h"

#include "drarbac/base/buf.h"

#include <fnmatch.h>
#include <string.h>

#define KEY_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-."

struct reading {
    struct input *input;
    const struct document *set;
    struct parameter_sets sets;
};

static void add(struct reading *reading, const cJSON *values, const char *path)
{
    *VEC_PUSH(reading->input->arena, &reading->sets) = (struct parameters){values, path};
}

static bool is_excluded(const cJSON *entries, const char *path)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        if (cJSON_IsTrue(json_member(entry, "exclude")) &&
            fnmatch(text_or(json_string(entry, "path"), ""), path, FNM_PATHNAME) == 0)
            return true;
    return false;
}

static void add_file(struct reading *reading, const struct match *match)
{
    struct file *file = file_at(reading->input, match->real);

    if (!file)
        return;
    file_parse(reading->input, file);
    VEC_EACH (const cJSON *const, tree, &file->trees) {
        const char *folder = path_folder(reading->input->arena, match->path);
        add(reading, *tree, folder);
        for (const cJSON *item = cJSON_IsArray(*tree) ? (*tree)->child : NULL; item;
             item = item->next)
            add(reading, item, folder);
    }
}

static void read_git(struct reading *reading, const cJSON *git, bool of_files)
{
    const cJSON *entries = json_array(git, of_files ? "files" : "directories");
    const cJSON *entry;

    cJSON_ArrayForEach (entry, entries) {
        const char *pattern = json_string(entry, "path");
        if (!pattern || cJSON_IsTrue(json_member(entry, "exclude")))
            continue;
        const struct matches matches = repository_glob(reading->input, reading->set->origin,
                                                       json_string(git, "repoURL"), pattern);
        /* Of another repository, the pattern is all that is known. */
        if (matches.count == 0)
            add(reading, NULL, of_files ? path_folder(reading->input->arena, pattern) : pattern);
        VEC_EACH (const struct match, match, &matches) {
            if (is_excluded(entries, match->path))
                continue;
            if (of_files)
                add_file(reading, match);
            else if (path_is_folder(match->real))
                add(reading, NULL, match->path);
        }
    }
}

static void read_node(struct reading *reading, const cJSON *node)
{
    if (text_equal(node->string, "git")) {
        read_git(reading, node, false);
        read_git(reading, node, true);
    } else if (text_equal(node->string, "values")) {
        add(reading, node, NULL);
    }
    for (const cJSON *child = node->child; child; child = child->next) {
        if (text_equal(node->string, "elements"))
            add(reading, child, NULL);
        else
            read_node(reading, child);
    }
}

struct parameter_sets generators_read(struct input *input, const struct document *set)
{
    struct reading reading = {.input = input, .set = set};
    const cJSON *generators = json_array(set->tree, "spec.generators");

    if (generators)
        read_node(&reading, generators);
    return reading.sets;
}

static const char *value_of(const struct parameters *parameters, const char *key)
{
    key += *key == '.';
    if (parameters->path && (text_equal(key, "path") || text_equal(key, "path.path")))
        return parameters->path;
    if (parameters->path && text_starts_with(key, "path.basename"))
        return text_base_name(parameters->path);
    const char *value = json_string(parameters->values, key);
    if (!value && text_starts_with(key, "values."))
        value = json_string(parameters->values, key + strlen("values."));
    return value && !strstr(value, "{{") ? value : NULL;
}

/* A placeholder may be a whole expression. It stands for the first key in it that has a value. */
static const char *evaluate(struct arena *arena, const struct parameters *parameters,
                            const char *expression)
{
    const char *value = NULL;

    for (const char *at = expression; !value && *(at += strcspn(at, KEY_CHARACTERS));) {
        size_t length = strspn(at, KEY_CHARACTERS);
        value = value_of(parameters, arena_strndup(arena, at, length));
        at += length;
    }
    return value;
}

/* Sets `used` if the parameters decide some placeholder. */
static const char *fill(struct arena *arena, const struct parameters *parameters, const char *at,
                        bool *used)
{
    struct buf text = {0};
    const char *start;
    const char *end;

    while ((start = strstr(at, "{{")) && (end = strstr(start, "}}"))) {
        const char *value =
            evaluate(arena, parameters, arena_strndup(arena, start, (size_t)(end - start)));
        buf_append(&text, at, (size_t)(start - at));
        buf_add(&text, value ? value : text_ends_with(buf_text(&text), "*") ? "" : "*");
        *used |= value != NULL;
        at = end + strlen("}}");
    }
    buf_add(&text, at);
    return buf_take(&text, arena);
}

struct strings generators_fill(struct arena *arena, const struct parameter_sets *sets,
                               const char *template)
{
    struct strings patterns = {0};
    bool used = false;

    VEC_EACH (const struct parameters, parameters, sets) {
        used = false;
        const char *pattern = fill(arena, parameters, template, &used);
        if (used)
            strings_add(arena, &patterns, pattern);
    }
    if (patterns.count == 0)
        strings_add(arena, &patterns, fill(arena, &(struct parameters){0}, template, &used));
    return patterns;
}
