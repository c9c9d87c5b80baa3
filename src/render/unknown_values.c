#include "unknown_values.h"

#include "drarbac/base/encoding.h"
#include "drarbac/input/stand_in.h"

#include <string.h>

/* Each costs one more run of helm. */
enum { MOST_UNKNOWN_VALUES = 32 };

/*
 * Adds a container's flags or variables. One that carries the value, itself or by way of a Secret,
 * may come and go with it: its name goes into `carriers`, and is left out from then on.
 */
static void add_words(struct buf *essence, struct arena *arena, const cJSON *list,
                      const char *stand_in, struct strings *carriers)
{
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char *text = json_compact(arena, item);
        const char *name =
            text_or(json_string(item, "name"), text_split(arena, text, '=').items[0]);
        if (strstr(text, stand_in) || json_at(item, "valueFrom.secretKeyRef"))
            strings_add(arena, carriers, name);
        else if (!strings_have(carriers, name))
            buf_add(essence, text);
    }
}

/* What verdicts rest on. `runs` is set if the output has the workload of a component. */
static const char *essence_of(struct job *job, const char *output, const char *stand_in,
                              struct strings *carriers, bool *runs)
{
    static const char *const of_objects[] = {"rules", "roleRef", "subjects", "aggregationRule"};
    static const char *const of_containers[] = {"command", "args", "env"};
    struct arena *arena = job->arena;
    struct contents contents = {0};
    const struct parsing parsing = input_parsing(job->input, arena, "", &contents);
    struct buf text = {0};
    struct buf essence = {0};

    buf_add(&text, output);
    parse_manifests(&parsing, &text);
    VEC_EACH (struct document *const, document, &contents.documents) {
        const cJSON *object = document_tree(arena, *document);
        if (!document_is_role(*document) && !document_is_binding(*document) &&
            !(document_is_workload(*document) && object))
            continue;
        *runs |= (*document)->component != NULL;
        buf_printf(&essence, "\n%s %s", document_title(arena, *document, (*document)->namespace),
                   text_or(json_string(object_pod_spec(object), "serviceAccountName"), ""));
        for (size_t i = 0; i < COUNT_OF(of_objects); i++)
            if (json_member(object, of_objects[i]))
                buf_add(&essence, json_compact(arena, json_member(object, of_objects[i])));
        CONTAINERS_EACH (each, object)
            for (size_t i = 0; i < COUNT_OF(of_containers); i++)
                add_words(&essence, arena, json_array(each.at, of_containers[i]), stand_in,
                          carriers);
    }
    return buf_take(&essence, arena);
}

static bool is_only_text(struct job *job, const char *values, const char *output,
                         const char *stand_in, struct rerun rerun)
{
    struct strings carriers = {0};
    bool runs = false;
    bool other_runs = false;

    if (!strstr(output, stand_in) && !strstr(output, base64_encode(job->arena, bytes_of(stand_in))))
        return false;
    size_t commands_before = job->rendering->commands.count;
    const char *other =
        rerun.render(job, rerun.context, text_replace(job->arena, values, stand_in, ""));
    job->rendering->commands.count = commands_before;
    const char *essence = essence_of(job, output, stand_in, &carriers, &runs);
    /* A chart may require the value, or install nothing without it. */
    return !other ||
           text_equal(essence, essence_of(job, other, stand_in, &carriers, &other_runs)) ||
           (runs && !other_runs);
}

bool unknown_values_are_only_text(struct job *job, const char *values, const char *output,
                                  struct rerun rerun)
{
    struct strings seen = {0};

    for (const char *at = values; (at = stand_in_within(at)); at++) {
        const char *stand_in = arena_strndup(job->arena, at, STAND_IN_LENGTH);
        if (strings_have(&seen, stand_in))
            continue;
        strings_add(job->arena, &seen, stand_in);
        if (seen.count > MOST_UNKNOWN_VALUES)
            return FAIL(&job->error, "more than the limit of %d of its values are not in the plan",
                        MOST_UNKNOWN_VALUES);
        if (!is_only_text(job, values, output, stand_in, rerun))
            return FAIL(&job->error,
                        "what its chart makes may depend on the value %s, which the plan does not "
                        "hold. Apply what that depends on first, with -target, and plan again",
                        text_or(stand_in_path(job->arena,
                                              input_tree(job->input, job->arena, values), stand_in),
                                "of a key"));
    }
    return true;
}
