#include "unknown_values.h"

#include "drarbac/base/encoding.h"
#include "drarbac/input/stand_in.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each costs one more run of helm. */
enum { MOST_UNKNOWN_VALUES = 32, MOST_COMPARED_WORDS = 100 };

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
        CONTAINERS_EACH (each, object) {
            const char *image = text_or(json_string(each.at, "image"), "");
            const char *place =
                arena_printf(arena, "image of %s", text_or(json_string(each.at, "name"), ""));
            if (strstr(image, stand_in))
                strings_add(arena, carriers, place);
            else if (!strings_have(carriers, place))
                buf_add(&essence, image);
            for (size_t i = 0; i < COUNT_OF(of_containers); i++)
                add_words(&essence, arena, json_array(each.at, of_containers[i]), stand_in,
                          carriers);
        }
    }
    return buf_take(&essence, arena);
}

/* One chart, with the stand-ins in its values. */
struct trial {
    struct job *job;
    const char *values;
    const struct outcome *output;
    struct rerun rerun;
    struct strings stand_ins;
};

enum effect { EFFECT_HARMLESS, EFFECT_REFUSED, EFFECT_DECIDES };

/* What it does to put `word` in place of one stand-in, or of all if `only` is NULL. */
static enum effect effect_of(const struct trial *trial, const char *only, const char *word)
{
    struct job *job = trial->job;
    const char *values = trial->values;
    const char *sought = text_or(only, STAND_IN_PREFIX);
    size_t commands_before = job->rendering->commands.count;
    struct strings carriers = {0};
    bool runs = false;
    bool other_runs = false;

    VEC_EACH (const char *const, stand_in, &trial->stand_ins)
        if (!only || text_equal(only, *stand_in))
            values = text_replace(job->arena, values, *stand_in, word);
    const char *other = trial->rerun.render(job, trial->rerun.context, values);
    job->rendering->commands.count = commands_before;
    if (!other)
        return EFFECT_REFUSED;
    const char *essence = essence_of(job, trial->output->text, sought, &carriers, &runs);
    /* A chart may install nothing without the value. */
    return text_equal(essence, essence_of(job, other, sought, &carriers, &other_runs)) ||
                   (runs && !other_runs)
               ? EFFECT_HARMLESS
               : EFFECT_DECIDES;
}

static const char *path_of(const struct trial *trial, const char *stand_in)
{
    struct job *job = trial->job;
    const cJSON *values = input_tree(job->input, job->arena, trial->values);

    return text_or(stand_in_path(job->arena, values, stand_in), "of a key");
}

static bool fail_for(const struct trial *trial, const char *stand_in)
{
    return FAIL(&trial->job->error,
                "what its chart makes may depend on the value %s, which the plan does not "
                "hold. Apply what that depends on first, with -target, and plan again",
                path_of(trial, stand_in));
}

/* A value that is not printed may be tested in any way, unless no template names its key. */
static bool is_text_or_unused(const struct trial *trial, const char *stand_in)
{
    struct arena *arena = trial->job->arena;
    const char *output = trial->output->text;

    if (strstr(output, stand_in) || strstr(output, base64_encode(arena, bytes_of(stand_in))))
        return effect_of(trial, stand_in, "") != EFFECT_DECIDES;
    const struct strings keys = text_split(arena, path_of(trial, stand_in), '.');
    return !strstr(trial->output->templates, keys.items[keys.count - 1]) &&
           effect_of(trial, stand_in, "") == EFFECT_HARMLESS;
}

/*
 * If this {{ action }} is a comparison, adds its strings and numbers. Each number also adds the
 * next higher one.
 */
static void add_compared(struct arena *arena, const char *action, struct strings *words)
{
    static const char comparisons[] = " eq ne lt le gt ge has hasKey contains hasPrefix hasSuffix "
                                      "mustHas deepEqual regexMatch mustRegexMatch ";
    struct arena scratch = {0};
    struct strings literals = {0};
    bool compares = false;

    for (const char *at = action; *at;) {
        bool is_quoted = *at == '"' || *at == '`';
        at += is_quoted;
        size_t length = strcspn(at, !is_quoted ? " \t\r\n()|\"`" : at[-1] == '"' ? "\"" : "`");
        const char *token = arena_strndup(&scratch, at, length);
        if (is_quoted || (length < 10 && token[strspn(token, "0123456789")] == '\0'))
            strings_add(&scratch, &literals, token);
        if (!is_quoted && length < 10 && isdigit((unsigned char)*token))
            strings_add(&scratch, &literals,
                        arena_printf(&scratch, "%ld", strtol(token, NULL, 10) + 1));
        compares |= !is_quoted && strstr(comparisons, arena_printf(&scratch, " %s ", token));
        at += length + (at[length] && (is_quoted || length == 0));
    }
    /* The word goes into JSON as it is, so it must need no escape. */
    VEC_EACH (const char *const, word, &literals)
        if (compares && **word && !strpbrk(*word, "\"\\\t\r\n") &&
            words->count <= MOST_COMPARED_WORDS)
            strings_add_once(arena, words, arena_strdup(arena, *word));
    arena_free(&scratch);
}

static struct strings compared_words(struct arena *arena, const char *templates)
{
    struct strings words = {0};

    for (const char *at = templates, *end; (at = strstr(at, "{{")) && (end = strstr(at, "}}"));
         at = end) {
        const char *action = at + 2 + strspn(at + 2, "- ");
        if (!text_starts_with(action, "/*"))
            add_compared(arena, arena_strndup(arena, action, (size_t)(end - action)), &words);
    }
    return words;
}

/* Most words change nothing, so each is first tried for all the values at once. */
static bool no_word_decides(const struct trial *trial)
{
    const struct strings words = compared_words(trial->job->arena, trial->output->templates);

    if (words.count > MOST_COMPARED_WORDS)
        return fail_for(trial, trial->stand_ins.items[0]);
    VEC_EACH (const char *const, word, &words) {
        if (effect_of(trial, NULL, *word) == EFFECT_HARMLESS)
            continue;
        VEC_EACH (const char *const, stand_in, &trial->stand_ins)
            if (effect_of(trial, *stand_in, *word) == EFFECT_DECIDES)
                return fail_for(trial, *stand_in);
    }
    return true;
}

bool unknown_values_are_only_text(struct job *job, const char *values, const struct outcome *output,
                                  struct rerun rerun)
{
    struct trial trial = {job, values, output, rerun, {0}};

    for (const char *at = values; (at = stand_in_within(at)); at++) {
        strings_add_once(job->arena, &trial.stand_ins,
                         arena_strndup(job->arena, at, STAND_IN_LENGTH));
        if (trial.stand_ins.count > MOST_UNKNOWN_VALUES)
            return FAIL(&job->error, "more than the limit of %d of its values are not in the plan",
                        MOST_UNKNOWN_VALUES);
    }
    VEC_EACH (const char *const, stand_in, &trial.stand_ins)
        if (!is_text_or_unused(&trial, *stand_in))
            return fail_for(&trial, *stand_in);
    return trial.stand_ins.count == 0 || no_word_decides(&trial);
}
