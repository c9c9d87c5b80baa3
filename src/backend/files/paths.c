/* From the arguments of -f to the bytes of files. */
#include "store.h"

#include "drarbac/base/file.h"
#include "drarbac/base/interrupt.h"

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

static bool add_stdin(struct manifests *manifests, struct error *error)
{
    struct input *input = store_add_input(manifests, "stdin");
    size_t faults_before = manifests->faults.count;
    struct buf content = {0};

    bool added =
        file_read_descriptor(STDIN_FILENO, input->name, MANIFESTS_MAX_BYTES, &content, error) &&
        (!content.data || input_read(manifests, input, content.data, content.length, error));
    buf_free(&content);
    if (!added || input->objects_seen > 0)
        return added;
    for (size_t i = faults_before; i < manifests->faults.count; i++)
        if (manifests->faults.items[i].is_fatal)
            return true;
    error_set(error, "stdin holds no Kubernetes object");
    return FAIL_HINT(error, "check that the command before the pipe succeeds");
}

static bool add_file(struct manifests *manifests, const char *path, bool in_folder,
                     struct error *error)
{
    struct input *input = store_add_input(manifests, path);
    struct buf content = {0};

    input->real_path = real_path(manifests->arena, path);
    input->in_folder = in_folder;
    announce(manifests, input->name);
    if (!file_read(path, MANIFESTS_MAX_BYTES, &content, error)) {
        /* Nothing shows that it is harmless, unless it turns out to be excluded. */
        store_add_fault(manifests, input, 1, error, NULL, 0)->is_fatal = true;
        return in_folder && !interrupt_signal();
    }
    bool added = !content.data || input_read(manifests, input, content.data, content.length, error);
    buf_free(&content);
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
    /* Emacs marks an open file with a link to nowhere, whose name begins like this. */
    if (text_starts_with(text_base_name(path), ".#"))
        return false;
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml") ||
           text_ends_with(path, ".json");
}

/* As in kubectl, a link to a folder is not followed, so there can be no loop. */
static void pass_over_link(struct manifests *manifests, const char *path)
{
    if (manifests->links_passed++ < MOST_TOLD)
        manifests_add_diagnostic(
            manifests, NULL, DIAGNOSTIC_PASSED_OVER,
            "%s is a link to a folder, which -R does not follow. To read it, give it to -f.", path);
}

static void pass_over_folder(struct manifests *manifests, const char *path)
{
    if (manifests->folders_passed++ == 0)
        manifests_add_diagnostic(
            manifests, NULL, DIAGNOSTIC_PASSED_OVER,
            "Folders within a folder, such as %s, were not read. To read them, add -R.", path);
}

static bool add_folder(struct manifests *manifests, const char *path, bool recursive,
                       size_t *file_count, struct error *error)
{
    struct strings entries = {0};

    if (!list_folder(manifests->arena, path, &entries, error))
        return false;
    VEC_EACH (const char *const, entry, &entries) {
        struct stat status;
        bool is_folder = stat(*entry, &status) == 0 && S_ISDIR(status.st_mode);
        if (interrupt_signal())
            return FAIL(error, "interrupted");
        if (is_folder && !recursive && *text_base_name(*entry) != '.')
            pass_over_folder(manifests, *entry);
        if (is_folder && (!recursive || text_equal(text_base_name(*entry), ".git")))
            continue;
        if (is_folder && lstat(*entry, &status) == 0 && S_ISLNK(status.st_mode)) {
            pass_over_link(manifests, *entry);
        } else if (is_folder) {
            if (!add_folder(manifests, *entry, recursive, file_count, error))
                return false;
        } else if (is_manifest_name(*entry)) {
            ++*file_count;
            if (!add_file(manifests, *entry, true, error))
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
    manifests->argument_count++;
    if (text_equal(path, "-"))
        return add_stdin(manifests, error);
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_file(manifests, path, false, error);
    if (!add_folder(manifests, path, recursive, &file_count, error))
        return false;
    if (file_count > 0)
        return true;
    error_set(error, "%s holds no .yaml, .yml or .json file", path);
    return FAIL_HINT(error, "%s", recursive ? "check the path" : "add -R to read its folders too");
}
