#include "places.h"

#include "drarbac/base/path.h"
#include "drarbac/install/load.h"

#include <ctype.h>
#include <string.h>

static void add_place(struct job *job, struct location place)
{
    *VEC_PUSH(job->arena, &job->rendering->trail) = place;
}

void places_lay_trail(struct job *job)
{
    const struct recipe *recipe = job->recipe;

    for (size_t i = 0; job->request.trail && i < job->request.trail->count; i++)
        add_place(job, job->request.trail->items[i]);
    /* Nobody edits a plan, so no line of it is looked for. */
    if (recipe->name && !recipe->address)
        add_place(job, recipe->location);
    /* Of values, the last wins. */
    for (size_t i = recipe->value_places.count; i-- > 0;)
        add_place(job, recipe->value_places.items[i]);
    VEC_EACH (struct part *const, each, &job->rendering->selection.parts) {
        const struct part *part = *each;
        if (part->file && part->type != PART_MANIFESTS && !text_ends_with(part->real, ".tgz"))
            add_place(job, (struct location){part->file->path, 1});
        VEC_EACH (struct file *const, file, &part->own)
            if (text_equal((*file)->real, path_join(job->arena, part->real, "values.yaml")))
                add_place(job, (struct location){(*file)->path, 1});
    }
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '.';
}

/* Whether the line has the word, outside a comment. `line` is cut there. */
static bool has_word(char *line, const char *word)
{
    line[strcspn(line, "#")] = '\0';
    for (const char *at = line; (at = strstr(at, word)); at++)
        if ((at == line || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return true;
    return false;
}

/*
 * The first line with the word in the YAML document at `from`, or 0. If `from` is line 1, the whole
 * file is searched.
 */
static int line_with(struct job *job, struct location from, const char *word)
{
    struct arena scratch = {0};
    struct file *file = map_get(&job->input->files, text_or(path_real(&scratch, from.file), ""));
    char *line = arena_strdup(&scratch, file ? file_text(job->input, &scratch, file) : "");
    int found = 0;

    for (int number = 1; line && !found; number++) {
        char *end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        if (from.line > 1 && number > from.line && text_starts_with(line, "---"))
            break;
        found = number >= from.line && has_word(line, word) ? number : 0;
        line = end;
    }
    arena_free(&scratch);
    return found;
}

static struct location place_of_word(struct job *job, const char *word, struct location otherwise)
{
    for (size_t i = 0; !text_is_empty(word) && i < job->rendering->trail.count; i++) {
        struct location from = job->rendering->trail.items[i];
        int line = line_with(job, from, word);
        if (line > 0)
            return (struct location){from.file, line};
    }
    return otherwise;
}

static const char *tag_of(struct job *job, const struct document *workload)
{
    const cJSON *object = document_tree(job->arena, workload);

    CONTAINERS_EACH (each, object) {
        const char *image = text_base_name(text_or(json_string(each.at, "image"), ""));
        const char *tag = image + strcspn(image, ":@");
        if (*tag == ':' &&
            (mention_in_image(&job->input->focus, json_string(each.at, "image")) || !each.at->next))
            return arena_strndup(job->arena, tag + 1, strcspn(tag + 1, "@"));
    }
    return NULL;
}

static const char *chart_version(struct job *job)
{
    const struct part *source = job->recipe->source;
    const cJSON *charts = !source                      ? NULL
                          : source->type == PART_CHART ? chart_dependencies(source)
                                                       : json_array(source->spec, "helmCharts");
    const cJSON *chart;

    cJSON_ArrayForEach (chart, charts)
        if (chart_dependency_component(&job->input->focus, chart))
            return json_string(chart, "version");
    return job->recipe->chart.version;
}

/* The objects as the files have them, and what kustomize may have added to their names. */
struct originals {
    struct map by_title;
    struct strings prefixes;
    struct strings suffixes;
};

static struct originals originals_of(struct job *job)
{
    struct originals originals = {0};

    VEC_EACH (struct part *const, each, &job->rendering->selection.parts) {
        const struct part *part = *each;
        if (!text_is_empty(json_string(part->spec, "namePrefix")))
            strings_add_once(job->arena, &originals.prefixes,
                             json_string(part->spec, "namePrefix"));
        if (!text_is_empty(json_string(part->spec, "nameSuffix")))
            strings_add_once(job->arena, &originals.suffixes,
                             json_string(part->spec, "nameSuffix"));
        for (size_t i = 0;
             part->type == PART_MANIFESTS && i < part->file->contents->documents.count; i++) {
            struct document *document = part->file->contents->documents.items[i];
            map_put(job->arena, &originals.by_title, document_title(job->arena, document, NULL),
                    document);
        }
    }
    return originals;
}

static const struct document *original_of(struct job *job, const struct originals *originals,
                                          const struct document *built)
{
    struct document probe = *built;

    for (size_t before = 0; before != strlen(probe.name);) {
        const struct document *found =
            map_get(&originals->by_title, document_title(job->arena, &probe, NULL));
        if (found)
            return found;
        before = strlen(probe.name);
        VEC_EACH (const char *const, prefix, &originals->prefixes)
            probe.name += text_starts_with(probe.name, *prefix) ? strlen(*prefix) : 0;
        VEC_EACH (const char *const, suffix, &originals->suffixes)
            if (text_ends_with(probe.name, *suffix))
                probe.name =
                    arena_strndup(job->arena, probe.name, strlen(probe.name) - strlen(*suffix));
    }
    return NULL;
}

void places_find(struct job *job)
{
    struct contents *contents = &job->rendering->contents;
    const struct originals originals = originals_of(job);
    /* For what a chart or a generator made. */
    struct location maker = place_of_word(job, chart_version(job), job->recipe->location);

    VEC_EACH (struct document *const, each, &contents->documents) {
        struct document *document = *each;
        const struct document *original = original_of(job, &originals, document);
        document->location = original ? original->location : maker;
        if (document_is_workload(document) && document->component)
            document->location = place_of_word(job, tag_of(job, document), document->location);
    }
    VEC_EACH (struct unread, unread, &contents->unread)
        unread->location = maker;
}
