#include "drarbac/install/ignore.h"

#include "drarbac/base/path.h"

#include <string.h>

/* What applies where no pattern is given at all. Of Flux's list, these are the ones with YAML. */
#define DEFAULT_PATTERNS                                                         \
    ".github/\n.circleci/"                                                       \
    "\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" \
    "codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml"

/* One line, in the syntax of .gitignore. */
struct pattern {
    const char *itself; /* NULL if it is only for folders */
    const char *below;
    bool is_exception;
};

struct ignore {
    const char *root;
    VEC(struct pattern) patterns;
    struct strings only; /* the folders of a sparse checkout */
};

static void add_patterns(struct arena *arena, struct ignore *ignore, const char *folder,
                         const char *text)
{
    const struct strings lines = text_split(arena, text, '\n');

    VEC_EACH (const char *const, each, &lines) {
        char *line = arena_strdup(arena, *each);
        /* As in git, a space counts at the beginning of a line, and not at its end. */
        for (size_t end = strlen(line); end > 0 && strchr(" \r", line[end - 1]);)
            line[--end] = '\0';
        bool is_exception = *line == '!';
        bool is_for_folders = text_ends_with(line, "/");
        line += is_exception;
        if (!*line || *line == '#')
            continue;
        line[strlen(line) - is_for_folders] = '\0';
        const char *pattern = path_join(arena, folder,
                                        strchr(line, '/') ? line + (*line == '/')
                                                          : arena_printf(arena, "**/%s", line));
        /* A final ** takes one name or more. */
        if (text_ends_with(pattern, "/**"))
            pattern = arena_strndup(arena, pattern, strlen(pattern) - 1);
        *VEC_PUSH(arena, &ignore->patterns) = (struct pattern){
            is_for_folders ? NULL : pattern, arena_printf(arena, "%s/**/*", pattern), is_exception};
    }
}

const struct ignore *ignore_new(struct graph *graph, struct arena *arena,
                                const struct checkout *checkout, const char *root,
                                const cJSON *spec)
{
    const struct listing *listing = graph_listing(graph, checkout, root);
    struct ignore *ignore = arena_alloc(arena, sizeof *ignore);
    const struct strings only = json_strings(arena, spec, "sparseCheckout");

    ignore->root = root;
    VEC_EACH (const struct found_file, found, &listing->files)
        if (text_equal(text_base_name(found->path), ".sourceignore"))
            add_patterns(arena, ignore, path_folder(arena, found->path),
                         file_text(graph->input, arena, found->file));
    add_patterns(arena, ignore, "", text_or(json_string(spec, "ignore"), ""));
    if (ignore->patterns.count == 0)
        add_patterns(arena, ignore, "", DEFAULT_PATTERNS);
    VEC_EACH (const char *const, folder, &only)
        strings_add(arena, &ignore->only, path_clean(arena, path_join(arena, root, *folder)));
    return ignore;
}

bool ignore_hides(const struct ignore *ignore, const char *real)
{
    if (!ignore || !path_is_within(real, ignore->root))
        return false;
    const char *path = real + strlen(ignore->root) + 1;
    bool is_checked_out = ignore->only.count == 0;

    VEC_EACH (const char *const, folder, &ignore->only)
        is_checked_out |= path_is_within(real, *folder);
    for (size_t i = ignore->patterns.count; is_checked_out && i-- > 0;) {
        const struct pattern *pattern = &ignore->patterns.items[i];
        if ((pattern->itself && path_matches(pattern->itself, path)) ||
            path_matches(pattern->below, path))
            return !pattern->is_exception;
    }
    return !is_checked_out;
}

bool ignore_drops_link(const struct ignore *ignore, const char *folder, const char *written,
                       const char *real)
{
    struct arena scratch = {0};
    bool drops =
        ignore && !text_equal(real, path_clean(&scratch, path_join(&scratch, folder, written)));

    arena_free(&scratch);
    return drops;
}
