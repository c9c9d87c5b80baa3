#include "drarbac/base/path.h"

#include "drarbac/base/buf.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_real(struct arena *arena, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    const char *copy = arena_strdup(arena, real);
    free(real);
    return copy;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_list(struct arena *arena, const char *folder, struct strings *names)
{
    DIR *stream = opendir(folder);
    const struct dirent *entry;

    if (!stream)
        return false;
    while (errno = 0, entry = readdir(stream))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            strings_add(arena, names, arena_strdup(arena, entry->d_name));
    int problem = errno;
    closedir(stream);
    strings_sort(names);
    errno = problem;
    return problem == 0;
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash ? "." : slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (!*folder || text_equal(folder, "."))
        return arena_strdup(arena, name);
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_clean(struct arena *arena, const char *path)
{
    char *clean = arena_alloc(arena, strlen(path) + 2);
    size_t used = 0;

    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && text_starts_with(path, "..")) {
            while (used > 0 && clean[--used] != '/')
                continue;
        } else if (length > 1 || *path != '.') {
            clean[used++] = '/';
            memcpy(clean + used, path, length);
            used += length;
        }
    }
    clean[used] = '\0';
    return used > 0 ? clean : "/";
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return text_starts_with(path, folder) && (length == 1 || !path[length] || path[length] == '/');
}

const char *path_relative(struct arena *arena, const char *from_folder, const char *to)
{
    struct buf path = {0};

    for (; !path_is_within(to, from_folder); from_folder = path_folder(arena, from_folder))
        buf_add(&path, path.length > 0 ? "/.." : "..");
    to += strlen(from_folder);
    to += *to == '/';
    if (*to)
        buf_printf(&path, "%s%s", path.length > 0 ? "/" : "", to);
    return text_or(buf_take(&path, arena), ".");
}

bool path_matches(const char *pattern, const char *path)
{
    struct arena scratch = {0};
    const struct strings wanted = text_split(&scratch, pattern, '/');
    const struct strings names = text_split(&scratch, path, '/');
    size_t want = 0;
    size_t after_stars = 0; /* in the pattern; 0 until a `**` is met */
    size_t retry = 0;       /* the first name that this `**` has not taken */
    size_t name = 0;

    while (name < names.count) {
        if (want < wanted.count && text_equal(wanted.items[want], "**")) {
            after_stars = ++want;
            retry = name;
        } else if (want < wanted.count && fnmatch(wanted.items[want], names.items[name], 0) == 0) {
            want++;
            name++;
        } else if (after_stars > 0) {
            want = after_stars;
            name = ++retry;
        } else {
            break;
        }
    }
    bool matches = name == names.count && want == wanted.count;
    arena_free(&scratch);
    return matches;
}
