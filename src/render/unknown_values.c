#include "unknown_values.h"

#include "drarbac/base/encoding.h"
#include "drarbac/input/stand_in.h"

#include <string.h>

/* Each costs one more run of helm. */
enum { MOST_UNKNOWN_VALUES = 32 };

/* A flag or a variable that only carries the value may come and go with it. */
static void add_words(struct buf *essence, struct arena *arena, const cJSON *list,
                      const char *stand_in, const struct strings *carriers)
{
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char *text = json_compact(arena, item);
        const char *name = cJSON_IsObject(item) ? json_string(item, "name")
                                                : text_split(arena, text, '=').items[0];
        if (!strstr(text, stand_in) && !strings_have(carriers, name))
            buf_add(essence, text);
    }
}

static void add_carriers(struct arena *arena, const cJSON *list, const char *stand_in,
                         struct strings *carriers)
{
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char *text = json_compact(arena, item);
        if (strstr(text, stand_in))
            strings_add(arena, carriers,
                        cJSON_IsObject(item) ? text_or(json_string(item, "name"), "")
                                             : text_split(arena, text, '=').items[0]);
    }
}

/* What verdicts rest on. The first output that it is given adds to `carriers`. */
static const char *essence_of(struct job *job, const char *output, const char *stand_in,
                              struct strings *carriers)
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
        buf_printf(&essence, "\n%s %s", document_title(arena, *document, (*document)->namespace),
                   text_or(json_string(object_pod_spec(object), "serviceAccountName"), ""));
        for (size_t i = 0; i < COUNT_OF(of_objects); i++)
            if (json_member(object, of_objects[i]))
                buf_add(&essence, json_compact(arena, json_member(object, of_objects[i])));
        CONTAINERS_EACH (each, object) {
            for (size_t i = 0; i < COUNT_OF(of_containers); i++) {
                add_carriers(arena, json_array(each.at, of_containers[i]), stand_in, carriers);
                add_words(&essence, arena, json_array(each.at, of_containers[i]), stand_in,
                          carriers);
            }
        }
    }
    return buf_take(&essence, arena);
}

static bool is_only_text(struct job *job, const char *values, const char *output,
                         const char *stand_in, struct rerun rerun)
{
    struct strings carriers = {0};

    if (!strstr(output, stand_in) && !strstr(output, base64_encode(job->arena, bytes_of(stand_in))))
        return false;
    /* A chart that requires the value will never be installed without it. */
    const char *other =
        rerun.render(job, rerun.context, text_replace(job->arena, values, stand_in, ""));
    const char *essence = essence_of(job, output, stand_in, &carriers);
    return !other || text_equal(essence, essence_of(job, other, stand_in, &carriers));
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
