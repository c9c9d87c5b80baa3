/* The repository that a file lies in. */
#include "input.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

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

/* In a submodule or a second working tree, .git is a file that says where the real one is. */
static const char *git_config_of(struct input *input, struct arena *arena, const char *checkout)
{
    const char *git = path_join(arena, checkout, ".git");
    const char *link =
        path_is_file(git) ? text_trim(arena, store_file_text(input, arena, git, NULL)) : "";

    if (text_starts_with(link, "gitdir: ")) {
        link += strlen("gitdir: ");
        git = *link == '/' ? link : path_join(arena, checkout, link);
    }
    return path_join(arena, git,
                     path_is_file(path_join(arena, git, "commondir")) ? "../../config" : "config");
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
    const char *path = git_config_of(input, &scratch, checkout);
    struct strings lines = text_split(
        &scratch, path_is_file(path) ? store_file_text(input, &scratch, path, NULL) : "", '\n');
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

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Adds the entries of `parent` that match. `**` is any depth, and follows no link. */
static void add_matches(struct arena *arena, struct match parent, const char *part,
                        struct matches *matches)
{
    const struct strings entries = path_entries(arena, parent.real);
    bool any_depth = text_equal(part, "**");

    if (any_depth)
        *VEC_PUSH(arena, matches) = parent;
    VEC_EACH (const char *const, entry, &entries) {
        const char *name = text_base_name(*entry);
        if (fnmatch(part, name, 0) != 0)
            continue;
        const struct match match = {*parent.path ? path_join(arena, parent.path, name) : name,
                                    path_real(arena, *entry)};
        if (any_depth && is_real_folder(*entry))
            add_matches(arena, match, part, matches);
        else if (!any_depth && match.real && path_is_within(match.real, parent.real))
            *VEC_PUSH(arena, matches) = match;
    }
}

struct matches repository_glob(struct input *input, const struct provenance *origin,
                               const char *url, const char *pattern)
{
    struct arena *arena = input->arena;
    size_t fixed = strcspn(pattern, "*?[");
    struct matches matches = {0};

    while (pattern[fixed] && fixed > 0 && pattern[fixed - 1] != '/')
        fixed--;
    const char *start = arena_strndup(arena, pattern, fixed);
    const char *real = repository_find(input, origin, url, start);
    const struct strings parts = text_split(arena, pattern + fixed, '/');

    if (real)
        *VEC_PUSH(arena, &matches) = (struct match){start, real};
    VEC_EACH (const char *const, part, &parts) {
        if (!**part)
            continue;
        const struct matches parents = matches;
        matches = (struct matches){0};
        /* Under a second `**` each folder would be walked once for each folder above it. */
        bool repeats =
            text_equal(*part, "**") &&
            strings_have(&(struct strings){parts.items, (size_t)(part - parts.items), 0}, "**");
        VEC_EACH (const struct match, parent, &parents)
            add_matches(arena, *parent, repeats ? "*" : *part, &matches);
    }
    return matches;
}
