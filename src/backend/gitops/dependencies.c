/* Fetching what a wrapper chart depends on, without writing to the user's folder. */
#include "tools.h"

#include "drarbac/base/yaml.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_vendored(struct arena *arena, const struct chart_source *chart,
                        const cJSON *dependency)
{
    const char *stem = arena_printf(arena, "%s/charts/%s", chart->folder,
                                    text_or(json_string(dependency, "name"), ""));
    const char *version = text_or(json_string(dependency, "version"), "");
    return path_is_folder(stem) || path_is_file(arena_printf(arena, "%s-%s.tgz", stem, version));
}

static bool copy_folder(struct input *input, const char *from, const char *to, struct error *error)
{
    struct arena scratch = {0};
    struct strings entries = path_entries(&scratch, from);
    bool copied = true;

    for (size_t i = 0; copied && i < entries.count; i++) {
        const char *entry = entries.items[i];
        const char *target = path_join(&scratch, to, text_base_name(entry));
        struct stat status;
        size_t length;
        if (lstat(entry, &status) != 0 || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode))) {
            copied =
                FAIL(error, "%s is neither a plain file nor a folder", path_shown(input, entry));
        } else if (S_ISREG(status.st_mode)) {
            const char *text = store_file_text(input, &scratch, entry, &length);
            copied = temporary_write(target, text, length, error);
        } else if (mkdir(target, S_IRWXU) == 0) {
            copied = copy_folder(input, entry, target, error);
        } else {
            copied = FAIL(error, "no temporary folder can be made: %s", strerror(errno));
        }
    }
    arena_free(&scratch);
    return copied;
}

/* `helm dependency build` honours the lock, but only for repositories that the user has added. */
static bool pin_to_lock(struct input *input, const struct chart_source *chart, const char *copy,
                        struct error *error)
{
    struct arena *arena = input->arena;
    struct file *lock = file_at(input, path_join(arena, chart->folder, "Chart.lock"));

    if (lock)
        file_parse(input, lock);
    const cJSON *locked =
        lock && lock->trees.count > 0 ? json_array(lock->trees.items[0], "dependencies") : NULL;
    if (!locked)
        return true;

    cJSON *metadata = json_copy(arena, chart->metadata);
    cJSON *dependencies = json_array(metadata, "dependencies");
    const cJSON *pin = locked->child;
    cJSON *dependency;
    cJSON_ArrayForEach (dependency, dependencies) {
        const char *wanted = text_or(json_string(dependency, "version"), "");
        if (!pin || !text_equal(json_string(pin, "name"), json_string(dependency, "name")) ||
            (version_parse(wanted).has_patch && !strchr(wanted, ' ') &&
             version_compare(version_parse(wanted),
                             version_parse(text_or(json_string(pin, "version"), ""))) != 0))
            return FAIL(error, "its chart's Chart.lock does not match its Chart.yaml");
        cJSON_DeleteItemFromObjectCaseSensitive(dependency, "version");
        json_add_string(dependency, "version", json_string(pin, "version"));
        pin = pin->next;
    }
    const char *text = yaml_print(arena, metadata);
    return temporary_write(path_join(arena, copy, "Chart.yaml"), text, strlen(text), error);
}

const char *chart_with_dependencies(struct input *input, const struct chart_source *chart,
                                    struct output *output, struct error *error)
{
    const cJSON *dependencies = json_array(chart->metadata, "dependencies");
    const cJSON *dependency;
    bool complete = true;

    cJSON_ArrayForEach (dependency, dependencies)
        complete &= is_vendored(input->arena, chart, dependency);
    if (complete)
        return chart->folder;
    cJSON_ArrayForEach (dependency, dependencies) {
        if (text_starts_with(json_string(dependency, "repository"), "file:")) {
            error_set(error,
                      "its chart has a file:// dependency; run `helm dependency build %s` first",
                      text_shell_quote(input->arena, path_shown(input, chart->folder)));
            return NULL;
        }
    }

    const char *copy = temporary_folder(input, error);
    const char *command[] = {"helm", "dependency", "update", "--", copy};
    const struct strings words = {command, COUNT_OF(command), COUNT_OF(command)};
    return copy && copy_folder(input, chart->folder, copy, error) &&
                   pin_to_lock(input, chart, copy, error) && tool_run(input, &words, output, error)
               ? copy
               : NULL;
}
