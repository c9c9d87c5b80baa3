/* Which checkout a folder lies in, and whether a path stays within it. */
#include "drarbac/input/file.h"

#include "drarbac/base/file.h"
#include "drarbac/base/path.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { GIT_CONFIG_MAX_BYTES = 1 << 20, GIT_INDEX_MAX_BYTES = 64 << 20 };

const char *input_shown(const struct input *input, struct arena *arena, const char *real)
{
    const char *relative = path_relative(arena, input->current_folder, real);
    return strlen(relative) <= strlen(real) ? relative : real;
}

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

static const char *small_text(struct arena *arena, const char *path)
{
    struct buf text = {0};
    struct error ignored;
    return path_is_file(path) && file_read(path, GIT_CONFIG_MAX_BYTES, &text, &ignored)
               ? buf_take(&text, arena)
               : "";
}

/* In a submodule or a second working tree, .git is a file that says where the real one is. */
static const char *git_folder(struct arena *arena, const char *root)
{
    const char *git = path_join(arena, root, ".git");
    const char *link = text_trim(arena, small_text(arena, git));

    if (text_starts_with(link, "gitdir: ")) {
        link += strlen("gitdir: ");
        git = *link == '/' ? link : path_join(arena, root, link);
    }
    return git;
}

static const char *git_config(struct arena *arena, const char *root)
{
    const char *git = git_folder(arena, root);
    bool is_second_tree = path_is_file(path_join(arena, git, "commondir"));
    return small_text(arena, path_join(arena, git, is_second_tree ? "../../config" : "config"));
}

static struct strings remotes_of(struct arena *arena, const char *root)
{
    struct arena scratch = {0};
    const struct strings lines = text_split(&scratch, git_config(&scratch, root), '\n');
    struct strings names = {0};

    VEC_EACH (const char *const, line, &lines) {
        const char *setting = text_trim(&scratch, *line);
        if (text_starts_with(setting, "url = "))
            strings_add(arena, &names,
                        arena_strdup(arena, repository_name(&scratch, setting + strlen("url = "))));
    }
    arena_free(&scratch);
    return names;
}

const struct checkout *input_checkout(struct input *input, const char *folder)
{
    struct arena *arena = input->arena;
    const char *root = folder;
    struct stat status;

    while (root[1] && stat(path_join(arena, root, ".git"), &status) != 0)
        root = path_folder(arena, root);
    bool is_git = root[1] != '\0';
    /* A container often starts in /, and all of a machine is no checkout. */
    if (!is_git)
        root = input->current_folder[1] && path_is_within(folder, input->current_folder)
                   ? input->current_folder
                   : folder;

    struct checkout *checkout = map_get(&input->checkouts, root);
    if (!checkout) {
        checkout = arena_alloc(arena, sizeof *checkout);
        *checkout = (struct checkout){root, is_git, remotes_of(arena, root)};
        map_put(arena, &input->checkouts, root, checkout);
    }
    return checkout;
}

/* Versions 2 and 3 of git's index hold each path in full, unless the index is split. */
static bool index_lacks(struct arena *arena, const char *git, const char *name)
{
    const char *path = path_join(arena, git, "index");
    size_t length = strlen(name);
    struct strings beside = {0};
    struct buf index = {0};
    struct error ignored;
    bool lacks = path_is_file(path) && path_list(arena, git, &beside) &&
                 file_read(path, GIT_INDEX_MAX_BYTES, &index, &ignored) && index.length > 8;
    const char *bytes = buf_text(&index);

    lacks = lacks && memcmp(bytes, "DIRC\0\0\0", 7) == 0 && (bytes[7] == 2 || bytes[7] == 3);
    VEC_EACH (const char *const, other, &beside)
        lacks = lacks && !text_starts_with(*other, "sharedindex.");
    for (size_t i = 0; lacks && i + length < index.length; i++)
        lacks =
            memcmp(bytes + i, name, length) != 0 || (bytes[i + length] && bytes[i + length] != '/');
    buf_free(&index);
    return lacks;
}

bool input_may_be_committed(struct input *input, const char *folder, const char *name)
{
    struct arena *arena = input->arena;
    const struct checkout *checkout = input_checkout(input, arena_strdup(arena, folder));
    const char *key = path_join(arena, checkout->root, name);
    bool *may = map_get(&input->committed, key);

    if (!may) {
        map_put(arena, &input->committed, key, may = arena_alloc(arena, sizeof *may));
        *may = !checkout->is_git || !index_lacks(arena, git_folder(arena, checkout->root), name);
    }
    return *may;
}

static bool is_off_limits(const struct checkout *checkout, const char *path)
{
    if (!path_is_within(path, checkout->root))
        return true;
    const char *rest = path + strlen(checkout->root);
    /* Where git shows no checkout the root may be a home folder, with its .kube and .aws. */
    bool is_hidden = text_starts_with(rest, "/.") && !text_equal(rest, "/.sourceignore") &&
                     !text_equal(rest, "/.helmignore");
    return strstr(rest, "/.git/") || text_ends_with(rest, "/.git") ||
           (is_hidden && !checkout->is_git);
}

enum resolution checkout_resolve(struct arena *arena, const struct checkout *checkout,
                                 const char *folder, const char *written, const char **real)
{
    /* As the tools do, it takes dots out before it follows any link. */
    const char *clean =
        path_clean(arena, *written == '/' ? written : path_join(arena, folder, written));

    if (is_off_limits(checkout, clean))
        return RESOLVED_OUTSIDE;
    const char *found = path_real(arena, clean);
    if (!found)
        return RESOLVED_TO_NOTHING;
    if (is_off_limits(checkout, found) || !(path_is_file(found) || path_is_folder(found)))
        return RESOLVED_OUTSIDE;
    *real = found;
    return RESOLVED;
}

/* Whether the URL is yet to be filled in: it has a variable, or neither a host nor a root. */
static bool is_placeholder(const char *url)
{
    return strpbrk(url, "${<") || (*url != '/' && strcspn(url, ".:") >= strcspn(url, "/"));
}

bool checkout_is_other_than(const struct checkout *checkout, const char *url)
{
    struct arena scratch = {0};
    bool is_other = checkout->remotes.count > 0 && url && !is_placeholder(url);

    VEC_EACH (const char *const, name, &checkout->remotes)
        is_other = is_other && strcasecmp(*name, repository_name(&scratch, url)) != 0;
    arena_free(&scratch);
    return is_other;
}
