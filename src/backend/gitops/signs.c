#include "signs.h"

#include "drarbac/workload/image.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 512 };

/* After a component's name, these make it the name of something that only goes with it. */
static const char *const companions[] = {
    "alert",    "config",  "crd",         "dashboard", "ec2nodeclass",   "exporter",
    "iam",      "irsa",    "monitor",     "node",      "operator",       "overprovision",
    "pool",     "priorit", "provisioner", "resources", "servicemonitor", "setting",
    "template", "ui",      "webhook",     "secret",    "podidentity",    "pod-identity",
};

/* In lower case, with a hyphen before, between and after its words. */
static void spell_words(const char *text, size_t length, char words[LONGEST_WORD])
{
    size_t used = 0;
    words[used++] = '-';
    for (size_t i = 0; i < length && used + 2 < LONGEST_WORD; i++)
        words[used++] =
            isalnum((unsigned char)text[i]) ? (char)tolower((unsigned char)text[i]) : '-';
    words[used++] = '-';
    words[used] = '\0';
}

/*
 * What follows `name` as whole words in `words`, from its hyphen on; or NULL. The name's own
 * hyphens may be left out, as in clusterAutoscaler.
 */
static const char *after_name(const char *words, const char *name)
{
    for (const char *start = words; *name && (start = strchr(start, '-')); start++) {
        const char *at = start + 1;
        const char *wanted = name;
        for (; *wanted && (*at == *wanted || *wanted == '-'); wanted++)
            at += *at == *wanted;
        if (!*wanted && *at == '-')
            return at;
    }
    return NULL;
}

static const char *after_component(const struct component *component, const char *words)
{
    const char *rest = after_name(words, component->name);
    VEC_EACH (const struct chart, chart, &component->charts)
        rest = rest ? rest : after_name(words, chart->chart);
    return rest;
}

static bool has_companion(const char *words)
{
    for (const char *at = words; (at = strchr(at, '-')); at++)
        for (size_t i = 0; i < COUNT_OF(companions); i++)
            if (text_starts_with(at + 1, companions[i]))
                return true;
    return false;
}

static const struct component *named_by(const struct input *input, const char *text, size_t length)
{
    char words[LONGEST_WORD];

    spell_words(text, length, words);
    VEC_EACH (const struct component *const, component, &input->options->components) {
        const char *rest = after_component(*component, words);
        if (rest && !has_companion(rest))
            return *component;
    }
    return NULL;
}

const struct component *sign_in_name(const struct input *input, const char *name)
{
    size_t end = name ? strlen(name) : 0;
    while (end > 0 && name[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && name[start - 1] != '/')
        start--;
    return end > start ? named_by(input, name + start, end - start) : NULL;
}

const struct component *sign_in_path(const struct input *input, const char *path)
{
    const struct component *found = NULL;
    char words[LONGEST_WORD];

    for (const char *part = text_or(path, ""); *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        const struct component *named = named_by(input, part, length);
        spell_words(part, length, words);
        /* karpenter/crds is not Karpenter; karpenter/config/default may well be. */
        if (named || (has_companion(words) && !text_equal(words, "-config-")))
            found = named;
        part += length;
    }
    return found;
}

bool chart_is_other_software(const struct input *input, const char *chart)
{
    char words[LONGEST_WORD];

    if (!chart || strpbrk(chart, "${") || sign_in_name(input, chart))
        return false;
    spell_words(text_base_name(chart), strlen(text_base_name(chart)), words);
    VEC_EACH (const struct component *const, component, &input->options->components)
        if (after_component(*component, words))
            return true;
    return strstr(words, "-pod-autoscaler-") || strstr(words, "-proportional-") ||
           strstr(words, "overprovision") || strstr(words, "-keda-") || strstr(words, "-vpa-");
}

const struct component *sign_in_image(const struct input *input, const char *image)
{
    if (text_is_empty(image) || strstr(image, "://"))
        return NULL;
    VEC_EACH (const struct component *const, component, &input->options->components)
        if (image_vendor(*component, image))
            return *component;
    return NULL;
}

static bool is_chart_key(const char *words)
{
    return text_ends_with(words, "chart-") || text_ends_with(words, "chartname-") ||
           text_ends_with(words, "-chart-name-") || text_ends_with(words, "-chart-ref-") ||
           text_equal(words, "-chartref-") || text_equal(words, "-packageref-");
}

static const struct component *sign_in_pair(const struct input *input, const char *key,
                                            const char *value, int signs)
{
    char words[LONGEST_WORD];
    const struct component *found = signs & SIGN_NAME ? sign_in_name(input, value) : NULL;

    /* A key with a slash is a label, such as helm.sh/chart. */
    if (found || !key || strchr(key, '/'))
        return found;
    spell_words(key, strlen(key), words);
    if (signs & SIGN_CHART && is_chart_key(words))
        return sign_in_name(input, value);
    if (signs & SIGN_IMAGE &&
        (text_ends_with(words, "image-") || text_ends_with(words, "-repository-") ||
         text_equal(words, "-newname-")))
        return sign_in_image(input, value);
    if (signs & SIGN_SWITCH && text_starts_with(words, "-enable-") && text_equal(value, "true"))
        return sign_in_name(input, key);
    const char *dot = signs & SIGN_ADDON && text_equal(value, "true") ? strchr(key, '.') : NULL;
    if (text_equal(dot, ".enabled") || text_equal(dot, ".enable"))
        return named_by(input, key, (size_t)(dot - key));
    return NULL;
}

/* It reads YAML, templates and HCL alike, as a row of words of which each may be the next's key. */
const struct component *sign_in_text(const struct input *input, const char *text, int signs)
{
    static const char gaps[] = " \t\r\n\"'{}[](),=";
    char words[2][LONGEST_WORD] = {""};
    size_t turn = 0;

    for (const char *at = text_or(text, ""); *(at += strspn(at, gaps));) {
        bool is_comment = *at == '#' || text_starts_with(at, "//");
        size_t length = strcspn(at, is_comment ? "\n" : gaps);
        size_t kept = length - (at[length - 1] == ':');
        if (!is_comment && kept > 0) {
            turn = 1 - turn;
            (void)snprintf(words[turn], LONGEST_WORD, "%.*s", (int)(kept < LONGEST_WORD ? kept : 0),
                           at);
            const struct component *found =
                sign_in_pair(input, words[1 - turn], words[turn], signs);
            if (found)
                return found;
        }
        at += length;
    }
    return NULL;
}

/* eksctl has no switch: a version is what asks for the add-on. */
static bool is_switched_on(const cJSON *addon)
{
    const cJSON *state = json_member(addon, json_member(addon, "enable") ? "enable" : "enabled");
    return state ? cJSON_IsTrue(state) : !addon->string || json_member(addon, "version");
}

/* Deeper down, as in `dashboards: {karpenter: {enabled: true}}`, a name means something else. */
static const struct component *sign_in_addons(const struct input *input, const cJSON *holder)
{
    const char *key = holder->string;
    const struct component *found = NULL;

    if (text_equal(key, "values") && cJSON_IsString(holder))
        return sign_in_tree(input, documents_of_text(input->arena, holder->valuestring),
                            SIGN_ADDON);
    if (!text_equal(key, "addons") &&
        !(cJSON_IsObject(holder) && (!key || text_equal(key, "spec") || text_equal(key, "values") ||
                                     text_equal(key, "valuesObject"))))
        return NULL;
    for (const cJSON *addon = holder->child; addon && !found; addon = addon->next)
        if (cJSON_IsObject(addon) && is_switched_on(addon))
            found = sign_in_name(input, text_or(addon->string, json_string(addon, "name")));
    return found;
}

/* A chart may be a map, as Crossplane's is, and Flux's chartRef. */
static const struct component *sign_in_chart_map(const struct input *input, const cJSON *map)
{
    static const char *const keys[] = {"name", "refName", "path", "url"};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_string(map, keys[i]))
            return sign_in_pair(input, map->string, json_string(map, keys[i]), SIGN_CHART);
    return NULL;
}

const struct component *sign_in_tree(const struct input *input, const cJSON *tree, int signs)
{
    /* Older charts label all that they make with `chart: NAME-VERSION`. */
    if (!tree || (!(signs & SIGN_NAME) &&
                  (text_equal(tree->string, "labels") || text_equal(tree->string, "matchLabels"))))
        return NULL;
    const struct component *found = signs & SIGN_NAME ? sign_in_name(input, tree->string) : NULL;
    if (cJSON_IsString(tree)) {
        found = sign_or(found, sign_in_pair(input, tree->string, tree->valuestring, signs));
        /* Values and patches are often YAML within a string. */
        if (!found && strstr(tree->valuestring, ": "))
            found = sign_in_text(input, tree->valuestring, signs);
    }
    if (!found && signs & SIGN_CHART)
        found = sign_in_chart_map(input, tree);
    if (!found && signs & SIGN_ADDON)
        found = sign_in_addons(input, tree);
    /* A parameter, like a step of a JSON patch, is a key and its value under two other keys. */
    if (!found && json_string(tree, "value")) {
        const char *key = text_or(json_string(tree, "name"),
                                  text_base_name(text_or(json_string(tree, "path"), "")));
        found = sign_in_pair(input, key, json_string(tree, "value"), signs);
    }
    for (const cJSON *child = tree->child; child && !found; child = child->next)
        found = sign_in_tree(input, child, signs);
    return found;
}

struct answer *sign_answer(struct input *input, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *question = arena_vprintf(input->arena, format, arguments);
    va_end(arguments);
    struct answer *answer = map_get(&input->signs, question);
    if (!answer) {
        answer = arena_alloc(input->arena, sizeof *answer);
        map_put(input->arena, &input->signs, question, answer);
    }
    return answer;
}

const struct component *sign_in_file(struct input *input, const char *path, int signs)
{
    if (!path_is_file(path))
        return NULL;
    struct answer *answer = sign_answer(input, "file %d %s", signs, path);
    struct arena scratch = {0};

    if (!answer->known) {
        const char *text = store_file_text(input, &scratch, path, NULL);
        *answer = (struct answer){true, sign_in_text(input, text, signs)};
        if (!answer->component && signs & SIGN_ADDON)
            answer->component = sign_in_tree(input, documents_of_text(&scratch, text), SIGN_ADDON);
    }
    arena_free(&scratch);
    return answer->component;
}
