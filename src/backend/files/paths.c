/* From the arguments of -f to the bytes of files. */
#include "store.h"

#include "drarbac/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link to a file stands for itself, so that excluding its target does not lose it. */
static const char *real_path(struct arena *arena, const char *path)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    const char *name = is_folder ? "" : text_base_name(path);
    const char *folder = arena_strndup(arena, path, strlen(path) - strlen(name));
    char *real = realpath(text_or(folder, "."), NULL);

    if (!real)
        return NULL;
    arena_defer(arena, free, real);
    return is_folder ? real : arena_printf(arena, "%s/%s", real[1] ? real : "", name);
}

void manifests_exclude(struct manifests *manifests, const char *path)
{
    const char *real = real_path(manifests->arena, path);
    if (real)
        map_put(manifests->arena, &manifests->excluded, real, manifests);
}

bool input_is_excluded(const struct manifests *manifests, const struct input *input)
{
    if (!input->real_path || manifests->excluded.count == 0)
        return false;
    char *path = must_allocate(strdup(input->real_path));
    char *slash;
    while (!map_get(&manifests->excluded, path) && (slash = strrchr(path, '/')))
        *slash = '\0';
    bool excluded = *path;
    free(path);
    return excluded;
}

static void announce(const struct manifests *manifests, const char *path)
{
    if (manifests->observer.file)
        manifests->observer.file(manifests->observer.context, path);
}

static bool add_file(struct manifests *manifests, const char *path, struct error *error)
{
    bool is_stdin = text_equal(path, "-");
    const char *name = is_stdin ? "stdin" : path;
    struct input *input = store_add_input(manifests, name);
    struct buf content = {0};

    if (!is_stdin) {
        input->real_path = real_path(manifests->arena, path);
        announce(manifests, input->name);
    }
    bool added =
        is_stdin ? file_read_descriptor(STDIN_FILENO, name, MANIFESTS_MAX_BYTES, &content, error)
                 : file_read(path, MANIFESTS_MAX_BYTES, &content, error);
    manifests->bytes_read += content.length;
    if (added && manifests->bytes_read > MANIFESTS_MAX_BYTES)
        added = FAIL(error, "with %s the input is larger than the limit of %d MiB", name,
                     MANIFESTS_MAX_BYTES >> 20);
    if (added && content.data)
        input_read(manifests, input, content.data, content.length);
    buf_free(&content);

    if (added && is_stdin && !input->fault && input->objects_seen == 0) {
        error_set(error, "stdin holds no Kubernetes object");
        return FAIL_HINT(error, "check that the command before the pipe succeeds");
    }
    return added;
}

static bool list_folder(struct arena *arena, const char *path, struct strings *entries,
                        struct error *error)
{
    DIR *folder = opendir(path);
    int problem = errno;

    if (folder) {
        const struct dirent *entry;
        while (errno = 0, entry = readdir(folder))
            if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
                strings_add(arena, entries,
                            arena_printf(arena, "%s%s%s", path,
                                         text_ends_with(path, "/") ? "" : "/", entry->d_name));
        problem = errno;
        closedir(folder);
    }
    strings_sort(entries);
    return (folder && problem == 0) || FAIL(error, "cannot read %s: %s", path, strerror(problem));
}

static bool is_manifest_name(const char *path)
{
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml") ||
           text_ends_with(path, ".json");
}

static bool add_folder(struct manifests *manifests, const char *path, bool recursive,
                       size_t *file_count, struct error *error)
{
    struct strings entries = {0};

    if (!list_folder(manifests->arena, path, &entries, error))
        return false;
    VEC_EACH (const char *const, entry, &entries) {
        /* As in kubectl, a link to a folder is not followed, so there can be no loop. */
        struct stat status;
        if (lstat(*entry, &status) == 0 && S_ISDIR(status.st_mode)) {
            if (recursive && !add_folder(manifests, *entry, recursive, file_count, error))
                return false;
        } else if (is_manifest_name(*entry)) {
            ++*file_count;
            if (!add_file(manifests, *entry, error))
                return false;
        } else {
            announce(manifests, *entry);
        }
    }
    return true;
}

bool manifests_add_path(struct manifests *manifests, const char *path, bool recursive,
                        struct error *error)
{
    struct stat status;
    size_t file_count = 0;

    if (text_starts_with(path, "http://") || text_starts_with(path, "https://")) {
        error_set(error, "-f does not fetch URLs");
        return FAIL_HINT(error, "download the file, or pipe it to -f -");
    }
    if (text_equal(path, "-") || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_file(manifests, path, error);
    if (!add_folder(manifests, path, recursive, &file_count, error))
        return false;
    if (file_count > 0)
        return true;
    error_set(error, "%s holds no .yaml, .yml or .json file", path);
    return FAIL_HINT(error, "%s", recursive ? "check the path" : "add -R to read its folders too");
}
