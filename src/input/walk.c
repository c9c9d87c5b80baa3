#include "drarbac/input/walk.h"

#include "drarbac/base/file.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct walk {
    struct input *input;
    struct arena *arena;
    const struct checkout *checkout;
    const char *top;
    const struct strings *excludes;
    struct listing *listing;
    struct error *error;
};

/* Tools keep their own downloads in these. */
static bool is_cache(const char *name)
{
    static const char *const names[] = {".terraform", ".terragrunt-cache", ".venv", "__pycache__",
                                        "node_modules"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return true;
    return false;
}

/* To Flux, Argo CD and Helm a cache is a folder like any other, if it is in the repository. */
static bool is_passed_over(const struct walk *walk, const char *folder, const char *name)
{
    return text_equal(name, ".git") ||
           (is_cache(name) &&
            (walk->excludes || !input_may_be_committed(walk->input, folder, name)));
}

static bool is_excluded(const struct walk *walk, struct arena *scratch, const char *path)
{
    for (size_t i = 0; walk->excludes && i < walk->excludes->count; i++) {
        const char *written = walk->excludes->items[i];
        const char *pattern = path_clean(scratch, written) + 1;
        bool is_name = !strchr(pattern, '/') && !text_starts_with(written, "./");
        if (path_matches(pattern, is_name ? text_base_name(path) : path))
            return true;
    }
    return false;
}

static void add_link(const struct walk *walk, struct arena *scratch, const char *path)
{
    struct listing *listing = walk->listing;
    const char *real;

    if (checkout_resolve(scratch, walk->checkout, walk->top, path, &real) != RESOLVED)
        strings_add(walk->arena, &listing->refused, path);
    /* As in kubectl, a link to a folder is not followed, so there can be no loop. */
    else if (path_is_folder(real))
        strings_add(walk->arena, &listing->linked_folders, path);
    else
        *VEC_PUSH(walk->arena, &listing->files) =
            (struct found_file){input_file(walk->input, walk->checkout, real), path, true};
}

static bool walk_into(const struct walk *walk, const char *below)
{
    struct arena scratch = {0};
    const char *folder = *below ? path_join(&scratch, walk->top, below) : walk->top;
    struct strings names = {0};
    bool is_listed = path_list(&scratch, folder, &names);
    bool going = is_listed || *below ||
                 FAIL(walk->error, "cannot read %s: %s", input_shown(walk->input, &scratch, folder),
                      strerror(errno));

    if (!is_listed)
        strings_add(walk->arena, &walk->listing->refused, arena_printf(walk->arena, "%s/", below));
    for (size_t i = 0; going && i < names.count; i++) {
        const char *path = path_join(walk->arena, below, names.items[i]);
        const char *whole = path_join(&scratch, folder, names.items[i]);
        struct stat status;
        if (interrupt_signal())
            going = FAIL(walk->error, "interrupted");
        else if (++walk->input->entries_walked > INPUT_MAX_ENTRIES)
            going = FAIL(walk->error, "the folders hold more than the limit of %d entries",
                         INPUT_MAX_ENTRIES);
        else if (is_passed_over(walk, folder, names.items[i]))
            continue;
        else if (is_excluded(walk, &scratch, path))
            strings_add(walk->arena, &walk->listing->excluded, path);
        else if (lstat(whole, &status) != 0 ||
                 !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
            add_link(walk, &scratch, path);
        else if (S_ISDIR(status.st_mode))
            going = walk_into(walk, path);
        else
            *VEC_PUSH(walk->arena, &walk->listing->files) =
                (struct found_file){input_file(walk->input, walk->checkout, whole), path, false};
    }
    arena_free(&scratch);
    return going;
}

bool walk_folder(struct input *input, struct arena *arena, const struct checkout *checkout,
                 const char *folder, const struct strings *excludes, struct listing *listing,
                 struct error *error)
{
    const struct walk walk = {input, arena, checkout, folder, excludes, listing, error};

    if (walk_into(&walk, ""))
        return true;
    error_set_hint(error, "name a smaller folder, or leave a part out with --exclude");
    return false;
}

static bool check_parsed(const struct file *file, struct error *error)
{
    VEC_EACH (const struct unread, unread, &file->contents->unread) {
        if (!unread->breaks_text && !unread->always_bears)
            continue;
        error_set(error, "%s", unread->message);
        return FAIL_HINT(error, "%s", text_or(unread->hint, ""));
    }
    return !interrupt_signal() || FAIL(error, "interrupted");
}

static bool open_stream(struct input *input, const char *path, struct argument *argument,
                        struct error *error)
{
    struct arena *arena = input->arena;
    struct file *file = arena_alloc(arena, sizeof *file);
    bool is_stdin = text_equal(path, "-");
    struct buf text = {0};

    *file = (struct file){.path = is_stdin ? "stdin" : path,
                          .checkout = argument->checkout,
                          .contents = arena_alloc(arena, sizeof *file->contents)};
    argument->file = file;
    if (!(is_stdin ? file_read_descriptor(STDIN_FILENO, file->path, INPUT_MAX_BYTES, &text, error)
                   : file_read(path, INPUT_MAX_BYTES, &text, error)))
        return false;
    if (!input_afford(input, text.length, error)) {
        buf_free(&text);
        return false;
    }
    const struct parsing parsing = input_parsing(input, arena, file->path, file->contents);
    parse_manifests(&parsing, &text);
    if (!check_parsed(file, error))
        return false;
    if (file->contents->objects_seen > 0)
        return true;
    error_set(error, "%s holds no Kubernetes object", file->path);
    return FAIL_HINT(error, "check that the command before the pipe succeeds");
}

/* A pull request can turn a file that a CI job names into a link to anywhere. */
static bool leaves_checkout(struct input *input, const struct checkout *here, const char *path)
{
    const char *real;
    return here->is_git && *path != '/' && !strstr(path, "..") && !text_equal(path, "-") &&
           checkout_resolve(input->arena, here, input->current_folder, path, &real) ==
               RESOLVED_OUTSIDE;
}

bool argument_open(struct input *input, const char *path, struct argument *argument,
                   struct error *error)
{
    struct arena *arena = input->arena;
    const char *real = text_equal(path, "-") ? NULL : path_real(arena, path);

    *argument =
        (struct argument){.path = path, .checkout = input_checkout(input, input->current_folder)};
    if (text_starts_with(path, "http://") || text_starts_with(path, "https://")) {
        error_set(error, "URLs are not fetched");
        return FAIL_HINT(error, "download the file, or pipe it to -f -");
    }
    if (leaves_checkout(input, argument->checkout, path)) {
        error_set(error, "%s is a pipe, or a link that leads out of the checkout", path);
        return FAIL_HINT(error, "to read it all the same, give its absolute path");
    }
    if (path_is_folder(real)) {
        argument->folder = real;
        argument->checkout = input_checkout(input, real);
        return true;
    }
    if (!path_is_file(real) || text_starts_with(path, "/dev/"))
        return open_stream(input, path, argument, error);
    argument->checkout = input_checkout(input, path_folder(arena, real));
    argument->file = input_file(input, argument->checkout, real);
    if (!argument->file->contents)
        argument->file->path = path;
    return true;
}

bool argument_parse(struct input *input, const struct argument *argument, struct error *error)
{
    file_contents(input, argument->file);
    return check_parsed(argument->file, error);
}
