/* From the arguments to everything in them that could be applied, and the order to try it in. */
#include "stages.h"

#include "drarbac/base/path.h"

#include <string.h>

struct finding_starts {
    struct loader *loader;
    struct arena *arena;
    struct starts *starts;
    size_t argument;
    VEC(struct start *) found;
};

/* Of two arguments that hold one file, the later counts. */
static struct start *add_start(struct finding_starts *work, struct start start)
{
    struct start *kept = arena_alloc(work->arena, sizeof *kept);

    *kept = start;
    kept->argument = work->argument;
    kept->is_named = !*start.path;
    if (start.part && start.part->file->real)
        map_put(work->arena, &work->starts->by_file, start.part->file->real, kept);
    return *VEC_PUSH(work->arena, &work->found) = kept;
}

/* Text for people, which may well show how to install an autoscaler, and installs none. */
static bool is_prose(const char *path)
{
    static const char *const marks[] = {".md",  ".mdx",    ".markdown", ".rst", ".adoc", ".html",
                                        ".svg", ".drawio", ".lock",     ".sum", ".log"};
    const char *name = text_base_name(path);

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_ends_with(name, marks[i]))
            return true;
    return !path_is_manifest(name) && (strstr(name, ".md.") || text_starts_with(name, "README") ||
                                       text_starts_with(name, "CHANGELOG"));
}

/* `folder` is the real path of the folder that lists the file, even if the file is a link. */
static struct start start_of_file(struct finding_starts *work, struct file *file,
                                  const char *folder, const char *path, const char *name)
{
    struct graph *graph = &work->loader->graph;
    struct part *part =
        path_is_kustomization(name)      ? part_of_kustomization(graph, file->checkout, folder)
        : text_equal(name, "Chart.yaml") ? part_of_chart(graph, file->checkout, folder)
                                         : NULL;
    if (part)
        return (struct start){.part = part,
                              .path = strchr(path, '/') ? path_folder(work->arena, path) : "",
                              .shown = input_shown(graph->input, work->arena, folder)};
    bool is_manifest = (!*path || path_is_manifest(name)) && !path_is_of_other_tool(file->path);
    return (struct start){
        .part = part_of_file(graph, file, is_manifest ? PART_MANIFESTS : PART_SETTING),
        .path = path,
        .shown = file->path};
}

static void add_refused(struct finding_starts *work, const char *top, const char *path,
                        bool is_recursive)
{
    const char *shown =
        path_join(work->arena, input_shown(&work->loader->input, work->arena, top), path);

    if (!is_recursive && strchr(path, '/'))
        return;
    if (!path_is_manifest(path) && !text_ends_with(path, "/")) {
        strings_add(work->arena, &work->starts->links_passed, shown);
        return;
    }
    struct start *start =
        add_start(work, (struct start){.path = path, .shown = shown, .is_noticed = true});
    struct unread *unread = unread_add(work->arena, &start->unread, DIAGNOSTIC_UNREAD_INPUT,
                                       (struct location){shown, 1},
                                       "%s cannot be read, or is not a regular file of the "
                                       "checkout, so it might change the verdict.",
                                       shown);
    unread->always_bears = true;
    unread->step = STEP_EXCLUDE;
}

static void add_listing(struct finding_starts *work, const char *top, const struct listing *listing,
                        bool is_recursive, const char *link)
{
    struct arena *arena = work->arena;

    VEC_EACH (const struct found_file, found, &listing->files) {
        if (is_prose(found->path) || (link && map_get(&work->starts->by_file, found->file->real)))
            continue;
        struct start *start =
            add_start(work, start_of_file(work, found->file,
                                          path_folder(arena, path_join(arena, top, found->path)),
                                          found->path, text_base_name(found->path)));
        if (link) {
            start->path = link;
            start->is_named = false;
            start->left_out =
                "It lies behind a link to a folder, which is not followed. To read it, "
                "give that folder to -f.";
        } else if (!is_recursive && strchr(found->path, '/')) {
            start->left_out = "Folders within a folder are read only with -R.";
            start->left_out_step = STEP_RECURSE;
        }
    }
}

static bool add_folder(struct finding_starts *work, struct argument *argument,
                       const struct invocation *invocation, struct error *error)
{
    struct graph *graph = &work->loader->graph;
    const struct listing *listing = &argument->listing;
    const char *real;

    if (!walk_folder(graph->input, work->arena, argument->checkout, argument->folder,
                     &invocation->excludes, &argument->listing, error))
        return false;
    add_listing(work, argument->folder, listing, invocation->recursive, NULL);
    VEC_EACH (const char *const, path, &listing->refused)
        add_refused(work, argument->folder, *path, invocation->recursive);
    VEC_EACH (const char *const, link, &listing->linked_folders)
        if (checkout_resolve(work->arena, argument->checkout, argument->folder, *link, &real) ==
                RESOLVED &&
            !path_is_within(real, argument->folder) && !path_is_within(argument->folder, real))
            add_listing(work, real, graph_listing(graph, argument->checkout, real), true, *link);
    work->starts->excluded += listing->excluded.count;
    if (listing->files.count + listing->refused.count + listing->excluded.count > 0)
        return true;
    error_set(error, "%s holds no file", argument->path);
    return FAIL_HINT(error, "check the path");
}

static bool add_file_argument(struct finding_starts *work, const char *path,
                              const struct invocation *invocation, struct error *error)
{
    struct input *input = &work->loader->input;
    struct argument argument;

    work->argument++;
    if (!argument_open(input, path, &argument, error))
        return false;
    if (argument.folder)
        return add_folder(work, &argument, invocation, error);
    const char *real = argument.file->real;
    struct start *start = add_start(work, start_of_file(work, argument.file,
                                                        real ? path_folder(work->arena, real) : "",
                                                        "", real ? text_base_name(real) : ""));
    return start->part->type != PART_MANIFESTS || argument_parse(input, &argument, error);
}

static bool add_kustomization_argument(struct finding_starts *work, const char *path,
                                       struct error *error)
{
    struct argument argument = {0};

    work->argument++;
    if (path_is_folder(path) && !argument_open(&work->loader->input, path, &argument, error))
        return false;
    struct part *part = argument.folder ? part_of_kustomization(&work->loader->graph,
                                                                argument.checkout, argument.folder)
                                        : NULL;
    if (!part) {
        error_set(error, "%s is not a folder with a kustomization.yaml", path);
        return FAIL_HINT(error, "-k takes a local kustomization; give plain manifests with -f");
    }
    add_start(work, (struct start){.part = part, .path = "", .shown = path, .must_build = true});
    return true;
}

struct ordering {
    struct arena scratch;
    struct map seen_parts;
    struct map seen_files;
};

static bool mark_seen(void *context, struct part *part)
{
    struct ordering *ordering = context;

    if (part->file && part->file->real)
        map_put(&ordering->scratch, &ordering->seen_files, part->file->real, part);
    VEC_EACH (struct file *const, file, &part->own)
        map_put(&ordering->scratch, &ordering->seen_files, (*file)->real, part);
    const char *key = arena_printf(&ordering->scratch, "%p", (void *)part);
    bool is_new = !map_get(&ordering->seen_parts, key);
    map_put(&ordering->scratch, &ordering->seen_parts, key, part);
    return is_new;
}

static bool includes_others(struct input *input, const struct part *part)
{
    if (part->type != PART_MANIFESTS)
        return part->type != PART_SETTING;
    VEC_EACH (struct document *const, document, &file_contents(input, part->file)->documents)
        if (document_is_reference(*document))
            return true;
    return false;
}

/*
 * Puts first the starts that nothing includes, so that an overlay is followed before its base. The
 * first sweep collects the leaders: starts that no earlier start includes. The second goes through
 * them backwards, and drops those that a later leader includes. After the leaders come the other
 * folders, and then the other files.
 */
static void put_in_order(struct finding_starts *work)
{
    struct graph *graph = &work->loader->graph;
    struct starts *starts = work->starts;
    struct ordering first = {0};
    struct ordering second = {0};
    VEC(struct start *) leaders = {0};
    struct map placed = {0};

    /* Folders go first, so that a file which is only a part of one is never parsed on its own. */
    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (struct start *const, each, &work->found) {
            struct part *part = (*each)->part;
            if (!part || (*each)->left_out || (part->type == PART_MANIFESTS) != pass ||
                part->type == PART_SETTING ||
                map_get(&first.seen_files, text_or(part->file->real, "")))
                continue;
            *VEC_PUSH(&first.scratch, &leaders) = *each;
            if (includes_others(graph->input, part))
                reach_each(graph, part, mark_seen, &first);
        }
    }
    for (size_t i = leaders.count; i-- > 0;) {
        struct part *part = leaders.items[i]->part;
        if (map_get(&second.seen_files, text_or(part->file->real, "")))
            continue;
        map_put(&first.scratch, &placed,
                arena_printf(&first.scratch, "%p", (void *)leaders.items[i]), part);
        if (includes_others(graph->input, part))
            reach_each(graph, part, mark_seen, &second);
    }
    for (int tier = 0; tier < 3; tier++) {
        VEC_EACH (struct start *const, each, &work->found) {
            bool is_folder =
                (*each)->part && (*each)->part->type >= PART_KUSTOMIZATION && !(*each)->left_out;
            bool is_leader = map_get(&placed, arena_printf(&first.scratch, "%p", (void *)*each));
            if (tier == (is_leader ? 0 : is_folder ? 1 : 2))
                *VEC_PUSH(work->arena, &starts->all) = *each;
        }
        starts->first_tier = tier == 0 ? starts->all.count : starts->first_tier;
    }
    arena_free(&first.scratch);
    arena_free(&second.scratch);
}

static void drop_repeated(struct finding_starts *work)
{
    size_t kept = 0;

    VEC_EACH (struct start *const, each, &work->found) {
        const char *real = (*each)->part ? (*each)->part->file->real : NULL;
        if (!real || map_get(&work->starts->by_file, real) == *each)
            work->found.items[kept++] = *each;
    }
    work->found.count = kept;
}

static bool holds_anything(const struct finding_starts *work)
{
    VEC_EACH (struct start *const, each, &work->found)
        if (!(*each)->is_named || (*each)->part->type != PART_MANIFESTS ||
            (*each)->part->file->contents->objects_seen > 0)
            return true;
    return work->found.count == 0;
}

bool starts_find(struct loader *loader, const struct invocation *invocation, struct starts *starts,
                 struct error *error)
{
    struct finding_starts work = {.loader = loader, .arena = loader->input.arena, .starts = starts};

    VEC_EACH (const char *const, path, &invocation->files)
        if (!add_file_argument(&work, *path, invocation, error))
            return false;
    VEC_EACH (const char *const, path, &invocation->kustomizations)
        if (!add_kustomization_argument(&work, *path, error))
            return false;
    if (!holds_anything(&work)) {
        error_set(error, "the files hold no Kubernetes object");
        return FAIL_HINT(error, "-f takes rendered manifests, such as helm template prints");
    }
    drop_repeated(&work);
    put_in_order(&work);
    return true;
}
