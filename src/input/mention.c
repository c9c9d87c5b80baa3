#include "drarbac/input/mention.h"

#include "pairs.h"

#include "drarbac/base/yaml.h"
#include "drarbac/workload/image.h"
#include "drarbac/workload/own_build.h"
#include "drarbac/workload/recognise.h"

#include <ctype.h>
#include <string.h>

/* How many words after `helm install` may still be its chart. */
enum { HELM_COMMAND_WORDS = 24 };

/* After a component's name, these make it the name of something that only goes with it. */
static const char *const companions[] = {
    "alert",
    "config",
    "crd",
    "dashboard",
    "ec2",
    "exporter",
    "iam",
    "irsa",
    "monitor",
    "node",
    "operator",
    "overprovision",
    "pool",
    "priorit",
    "provisioner",
    "resources",
    "servicemonitor",
    "setting",
    "template",
    "ui",
    "webhook",
    "secret",
    "podidentity",
    "pod-identity",
};

/* A name in lower case, with a hyphen before, between and after its words. */
struct spelling {
    char text[LONGEST_WORD * 2];
};

static void spell(const char *name, size_t length, struct spelling *words)
{
    size_t used = 0;

    words->text[used++] = '-';
    for (size_t i = 0; i < length && used + 4 < sizeof words->text; i++) {
        unsigned char letter = (unsigned char)name[i];
        if (i > 0 && isupper(letter) && islower((unsigned char)name[i - 1]))
            words->text[used++] = '-';
        words->text[used++] = isalnum(letter) ? (char)tolower(letter) : '-';
    }
    words->text[used++] = '-';
    words->text[used] = '\0';
}

/*
 * What follows `name` as whole words in `words`, from its hyphen on; or NULL. Hyphens within the
 * name do not count, so that clusterautoscaler and ClusterAutoScaler are both found.
 */
static const char *after_name(const char *words, const char *name)
{
    for (const char *start = words; *name && (start = strchr(start, '-')); start++) {
        const char *at = start + 1;
        const char *wanted = name;
        for (; *wanted; wanted++, at++) {
            wanted += *wanted == '-' && wanted[1];
            at += *at == '-' && wanted > name;
            if (*at != *wanted)
                break;
        }
        if (!*wanted && *at == '-')
            return at;
    }
    return NULL;
}

static const char *after_component(const struct component *component, const struct spelling *words)
{
    const char *rest = after_name(words->text, component->name);
    VEC_EACH (const struct chart, chart, &component->charts)
        rest = rest ? rest : after_name(words->text, chart->chart);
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

static const struct component *named_by(const struct focus *focus, const char *text, size_t length)
{
    struct spelling words;

    spell(text, length, &words);
    VEC_EACH (const struct component *const, component, &focus->components) {
        const char *rest = after_component(*component, &words);
        if (rest && !has_companion(rest))
            return *component;
    }
    return NULL;
}

static bool is_checked(const struct focus *focus, const struct component *component)
{
    VEC_EACH (const struct component *const, each, &focus->components)
        if (*each == component)
            return true;
    return false;
}

const struct component *mention_in_workload(const struct focus *focus, const cJSON *workload)
{
    bool is_named = accounts_have(&focus->accounts, workload_account(workload));

    VEC_EACH (const struct component, component, &focus->catalog->components)
        if ((is_named || is_checked(focus, component)) &&
            (workload_runs(component, workload) ? !workload_is_excluded(component, workload)
                                                : workload_suspect(component, workload) != NULL))
            return component;
    VEC_EACH (const struct component *const, component, &focus->components)
        if (own_build_shows_by_mounts(*component, workload))
            return *component;
    return NULL;
}

const struct component *mention_in_config_map(const struct focus *focus, const cJSON *config_map)
{
    const cJSON *data = json_member(config_map, "data");
    const cJSON *file;

    VEC_EACH (const struct component *const, component, &focus->components)
        cJSON_ArrayForEach (file, data)
            if ((*component)->config_kind && cJSON_IsString(file) &&
                strstr(file->valuestring, (*component)->config_kind))
                return *component;
    return NULL;
}

const struct component *mention_in_name(const struct focus *focus, const char *name)
{
    size_t end = name ? strlen(name) : 0;
    while (end > 0 && name[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && name[start - 1] != '/')
        start--;
    return end > start ? named_by(focus, name + start, end - start) : NULL;
}

const struct component *mention_in_path(const struct focus *focus, const char *path)
{
    const struct component *found = NULL;
    struct spelling words;

    for (const char *part = text_or(path, ""); *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        const struct component *named = named_by(focus, part, length);
        spell(part, length, &words);
        /* karpenter/crds is not Karpenter; karpenter/config/default may well be. */
        if (named || (has_companion(words.text) && !text_equal(words.text, "-config-")))
            found = named;
        part += length;
    }
    return found;
}

const struct component *mention_in_url(const struct focus *focus, const char *url)
{
    struct spelling words;

    spell(text_or(url, ""), strlen(text_or(url, "")), &words);
    VEC_EACH (const struct component *const, component, &focus->components) {
        const char *rest = after_component(*component, &words);
        if (rest && !strstr(rest, "-crd"))
            return *component;
    }
    return NULL;
}

bool mention_is_of_other_software(const struct focus *focus, const char *chart)
{
    static const char *const neighbours[] = {"-pod-autoscaler-", "-proportional-", "overprovision",
                                             "-keda-", "-vpa-"};
    struct spelling words;

    if (!chart || strpbrk(chart, "${") || mention_in_name(focus, chart))
        return false;
    spell(text_base_name(chart), strlen(text_base_name(chart)), &words);
    VEC_EACH (const struct component *const, component, &focus->components)
        if (after_component(*component, &words))
            return true;
    for (size_t i = 0; i < COUNT_OF(neighbours); i++)
        if (strstr(words.text, neighbours[i]))
            return true;
    return false;
}

const struct component *mention_in_image(const struct focus *focus, const char *image)
{
    if (text_is_empty(image) || strstr(image, "://"))
        return NULL;
    VEC_EACH (const struct component *const, component, &focus->components)
        if (image_vendor(*component, image))
            return *component;
    return NULL;
}

/* A walk over pairs, which ends at the first that installs something. */
struct hunt {
    const struct focus *focus;
    unsigned signs;
    int helm_words_left;
    const struct component *found;
};

static bool is_chart_key(const char *words)
{
    return text_ends_with(words, "chart-") || text_ends_with(words, "-chart-name-") ||
           text_ends_with(words, "chartname-") || text_ends_with(words, "-chart-ref-") ||
           text_equal(words, "-package-ref-");
}

static bool is_image_key(const char *words)
{
    return text_ends_with(words, "image-") || text_ends_with(words, "-repository-") ||
           text_equal(words, "-new-name-");
}

/* Under any other key, it takes a release to tell an image from the name of a repository. */
static bool has_release_tag(const char *word)
{
    const char *colon = strrchr(word, ':');
    return colon && strchr(word, '/') && version_parse(colon + 1).known;
}

static bool is_manifest_address(const char *word)
{
    return text_ends_with(word, ".yaml") || text_ends_with(word, ".yml");
}

static const struct component *run_by(const struct focus *focus, const char *key, const char *word)
{
    VEC_EACH (const struct component *const, component, &focus->components)
        if (strings_have(&(*component)->marker_variables, word) ||
            (text_equal(key, "kind") && text_equal(word, (*component)->config_kind)) ||
            (text_equal(key, "command") &&
             strings_have(&(*component)->executables, text_base_name(word))))
            return *component;
    return NULL;
}

static const struct component *in_program(struct hunt *hunt, const char *key, const char *key_words,
                                          const char *value)
{
    const struct focus *focus = hunt->focus;

    if (text_equal(key, "helm") && (text_equal(value, "install") || text_equal(value, "upgrade")))
        hunt->helm_words_left = HELM_COMMAND_WORDS;
    if (hunt->helm_words_left > 0 && hunt->helm_words_left-- && strchr(value, '/') &&
        !is_manifest_address(value) && mention_in_name(focus, value))
        return mention_in_name(focus, value);
    if (text_equal(value, "true") && text_starts_with(key_words, "-enable-"))
        return mention_in_name(focus, key);
    if (text_starts_with(value, "http") && is_manifest_address(value) && text_equal(key, "-f"))
        return mention_in_url(focus, value);
    /* Terraform's resource, and the classes of the CDK's blueprints. */
    if (text_equal(key, "helm_release") ||
        (text_equal(key, "new") && text_ends_with(value, "AddOn")))
        return mention_in_name(focus, value);
    return run_by(focus, key, value);
}

static const struct component *in_pair(struct hunt *hunt, const char *key, const char *value)
{
    const struct focus *focus = hunt->focus;
    unsigned signs = hunt->signs;
    struct spelling words;

    if (signs & SIGN_ANY_NAME || (signs & SIGN_NAMED && text_equal(key, "name"))) {
        /* A word with a domain, such as karpenter.sh/nodepool, is a label that anyone may use. */
        const struct component *named =
            strchr(value, '.') && signs & SIGN_NAMED ? NULL : mention_in_name(focus, value);
        if (named)
            return named;
    }
    /* A key with a slash is a label, such as helm.sh/chart. */
    spell(key, strchr(key, '/') ? 0 : strlen(key), &words);
    if (signs & SIGN_CHART && is_chart_key(words.text) && mention_in_name(focus, value))
        return mention_in_name(focus, value);
    bool is_renamed_image = text_equal(key, "name") && strchr(value, '.') && strchr(value, '/');
    if (signs & SIGN_IMAGE &&
        (is_image_key(words.text) || is_renamed_image || has_release_tag(value)) &&
        mention_in_image(focus, value))
        return mention_in_image(focus, value);
    const char *dot = signs & SIGN_ADDON && text_equal(value, "true") ? strchr(key, '.') : NULL;
    if (text_equal(dot, ".enabled") || text_equal(dot, ".enable"))
        return named_by(focus, key, (size_t)(dot - key));
    return signs & SIGN_PROGRAM ? in_program(hunt, key, words.text, value) : NULL;
}

static bool visit_pair(void *context, const char *key, const char *value)
{
    struct hunt *hunt = context;
    hunt->found = in_pair(hunt, key, value);
    return hunt->found != NULL;
}

const struct component *mention_in_text(const struct focus *focus, const char *text, unsigned signs)
{
    struct hunt hunt = {.focus = focus, .signs = signs};
    pairs_of_text(text_or(text, ""), (struct pair_visitor){visit_pair, &hunt});
    return hunt.found;
}

/* eksctl has no switch: a version is what asks for the add-on. */
static bool is_switched_on(const cJSON *addon)
{
    const cJSON *state = json_member(addon, json_member(addon, "enable") ? "enable" : "enabled");
    return state ? cJSON_IsTrue(state) : !addon->string || json_member(addon, "version");
}

static const struct component *in_addons(const struct focus *focus, const cJSON *holder)
{
    const struct component *found = NULL;

    for (const cJSON *addon = holder ? holder->child : NULL; addon && !found; addon = addon->next)
        if (cJSON_IsObject(addon) && is_switched_on(addon))
            found = mention_in_name(focus, text_or(addon->string, json_string(addon, "name")));
    return found;
}

/* Deeper down, as in `dashboards: {karpenter: {enabled: true}}`, a name means something else. */
static const struct component *in_holder_of_addons(const struct focus *focus, const cJSON *node,
                                                   const char *key)
{
    if (cJSON_IsString(node) && text_equal(key, "values")) {
        struct arena scratch = {0};
        struct error ignored;
        cJSON *values;
        const struct component *found = NULL;
        if (yaml_next(yaml_open(&scratch, "", node->valuestring, strlen(node->valuestring)),
                      &values, &ignored))
            found = in_addons(focus, json_adopt(&scratch, values));
        arena_free(&scratch);
        return found;
    }
    bool holds =
        text_equal(node->string, "addons") ||
        (cJSON_IsObject(node) && (!key || text_equal(key, "spec") || text_equal(key, "values") ||
                                  text_equal(key, "valuesObject")));
    return holds ? in_addons(focus, node) : NULL;
}

static bool hunt_in_tree(struct hunt *hunt, const cJSON *node, const char *key)
{
    static const char *const chart_members[] = {"name", "refName", "path", "url"};

    /* Older charts label all that they make with `chart: NAME-VERSION`. */
    if (!(hunt->signs & SIGN_ANY_NAME) &&
        (text_equal(key, "labels") || text_equal(key, "matchLabels")))
        return false;
    if (pairs_of_node(node, key, (struct pair_visitor){visit_pair, hunt}))
        return true;
    /* A chart may be a map, as Crossplane's is. */
    for (size_t i = 0; key && strstr(key, "hart") && i < COUNT_OF(chart_members); i++)
        if (json_string(node, chart_members[i]) &&
            visit_pair(hunt, key, json_string(node, chart_members[i])))
            return true;
    if (hunt->signs & SIGN_ADDON && (hunt->found = in_holder_of_addons(hunt->focus, node, key)))
        return true;
    for (const cJSON *child = node->child; child; child = child->next)
        if (hunt_in_tree(hunt, child, cJSON_IsArray(node) ? key : child->string))
            return true;
    return false;
}

const struct component *mention_in_tree(const struct focus *focus, const cJSON *tree,
                                        unsigned signs)
{
    struct hunt hunt = {.focus = focus, .signs = signs};
    return tree && hunt_in_tree(&hunt, tree, NULL) ? hunt.found : NULL;
}
