/* Paths, and the repository that a file lies in. */
#include "input.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const char *path_real(struct arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    const char *copy = arena_strdup(arena, real);
    free(real);
    return copy;
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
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

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return text_starts_with(path, folder) && (path[length] == '/' || path[length] == '\0');
}

const char *path_shown(const struct input *input, const char *real)
{
    if (!path_is_within(real, input->current_folder))
        return real;
    const char *rest = real + strlen(input->current_folder);
    if (!*rest)
        return ".";
    return rest[1] == '-' ? arena_printf(input->arena, ".%s", rest) : rest + 1;
}

struct strings path_entries(struct arena *arena, const char *folder)
{
    struct strings entries = {0};
    DIR *stream = opendir(folder);

    if (!stream)
        return entries;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            strings_add(arena, &entries, path_join(arena, folder, entry->d_name));
    closedir(stream);
    strings_sort(&entries);
    return entries;
}

bool path_is_manifest(const char *path)
{
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml") ||
           text_ends_with(path, ".json");
}

/* The nearest folder, from `folder` upwards, that holds .git; or NULL. */
static const char *checkout_of(struct arena *arena, const char *folder)
{
    struct stat status;
    for (; folder[0] == '/' && folder[1]; folder = path_folder(arena, folder))
        if (stat(path_join(arena, folder, ".git"), &status) == 0)
            return folder;
    return NULL;
}

/* Forks and mirrors differ in host and owner, and keep the last part. */
static const char *repository_name(struct arena *arena, const char *url)
{
    char *name = text_trim(arena, url);
    if (text_ends_with(name, "/"))
        name[strlen(name) - 1] = '\0';
    if (text_ends_with(name, ".git"))
        name[strlen(name) - strlen(".git")] = '\0';
    const char *last = text_base_name(name);
    return strchr(last, ':') ? strchr(last, ':') + 1 : last;
}

static const struct strings *remote_names(struct input *input, const char *checkout)
{
    struct arena *arena = input->arena;
    struct strings *names = map_get(&input->remotes_by_path, checkout);
    if (names)
        return names;
    names = arena_alloc(arena, sizeof *names);
    map_put(arena, &input->remotes_by_path, checkout, names);

    struct arena scratch = {0};
    const char *path = path_join(&scratch, checkout, ".git/config");
    struct strings lines = text_split(
        &scratch, path_is_file(path) ? file_text(input, &scratch, path, NULL) : "", '\n');
    VEC_EACH (const char *const, line, &lines) {
        const char *setting = text_trim(&scratch, *line);
        if (text_starts_with(setting, "url = "))
            strings_add(arena, names, arena_strdup(arena, repository_name(&scratch, setting + 6)));
    }
    arena_free(&scratch);
    return names;
}

static bool is_other_repository(struct input *input, const char *checkout, const char *url)
{
    if (!checkout || !url || strpbrk(url, "${"))
        return false;
    const struct strings *names = remote_names(input, checkout);
    VEC_EACH (const char *const, name, names)
        if (strcasecmp(*name, repository_name(input->arena, url)) == 0)
            return false;
    return names->count > 0;
}

static const char *find_below(struct arena *arena, const char *root, const char *relative)
{
    const char *real = path_real(arena, path_join(arena, root, relative));
    return real && path_is_within(real, root) ? real : NULL;
}

const char *repository_find(struct input *input, const struct provenance *origin, const char *url,
                            const char *relative)
{
    struct arena *arena = input->arena;
    const char *checkout = checkout_of(arena, origin->folder);

    if (is_other_repository(input, checkout, url))
        return NULL;
    /* Every repository has a root, so only a remote can show that this one is meant. */
    if (relative[strspn(relative, "./")] == '\0')
        return checkout && url && remote_names(input, checkout)->count > 0 ? checkout : NULL;

    const char *found = checkout ? find_below(arena, checkout, relative) : NULL;
    for (const char *root = origin->folder; !found && root[0] == '/' && root[1];
         root = path_folder(arena, root)) {
        found = find_below(arena, root, relative);
        if (text_equal(root, checkout))
            break;
    }
    return found;
}

/* Hidden folders hold credentials, as .git and .kube do. */
static bool is_plainly_within(const char *real, const char *root)
{
    return path_is_within(real, root) && !strstr(real + strlen(root), "/.");
}

bool repository_allows(struct input *input, const struct provenance *origin, const char *real)
{
    const char *checkout = checkout_of(input->arena, origin->folder);

    for (const char *folder = real; folder[0] == '/' && folder[1];
         folder = path_folder(input->arena, folder))
        if (map_get(&input->named_folders, folder) && is_plainly_within(real, folder))
            return true;
    if (checkout)
        return is_plainly_within(real, checkout);
    return path_is_within(origin->folder, input->current_folder) &&
           is_plainly_within(real, input->current_folder);
}
