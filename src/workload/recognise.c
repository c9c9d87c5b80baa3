#include "drarbac/workload/recognise.h"

#include "drarbac/workload/image.h"
#include "drarbac/workload/launch.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_FLAG = 100 };

static const char *const naming_labels[] = {"app.kubernetes.io/name", "app.kubernetes.io/component",
                                            "app", "k8s-app", "role"};

static bool words_hold(const cJSON *words, const struct strings *names)
{
    const cJSON *word;
    cJSON_ArrayForEach (word, words)
        VEC_EACH (const char *const, name, names)
            if (cJSON_IsString(word) && strstr(word->valuestring, *name))
                return true;
    return false;
}

static bool has_marker(const struct component *component, const cJSON *container)
{
    const cJSON *variables = json_array(container, "env");
    const cJSON *variable;
    cJSON_ArrayForEach (variable, variables)
        if (strings_have(&component->marker_variables, json_string(variable, "name")))
            return true;
    return false;
}

static bool any_has_image(const struct component *component, const cJSON *containers)
{
    const cJSON *container;
    cJSON_ArrayForEach (container, containers)
        if (image_vendor(component, json_string(container, "image")))
            return true;
    return false;
}

/* Charts put a release's or a provider's name first. What comes after makes it another program. */
static bool ends_in_name(const struct component *component, const char *text)
{
    size_t length = strlen(component->name);
    return text_ends_with(text, component->name) &&
           (strlen(text) == length || text[strlen(text) - length - 1] == '-');
}

static bool has_usual_name(const struct component *component, const cJSON *container)
{
    const char *name = json_string(container, "name");
    return ends_in_name(component, name) || strings_have(&component->container_names, name);
}

static bool runs_executable(const struct component *component, const cJSON *container)
{
    if (!words_hold(json_array(container, "command"), &component->executables) &&
        !words_hold(json_array(container, "args"), &component->executables))
        return false;

    struct arena scratch = {0};
    bool runs =
        launch_read(&scratch, component, container, (struct environment){0}).runs_executable;
    arena_free(&scratch);
    return runs;
}

/* Whether a word is a flag whose name, or NAME=VALUE if the glob has an "=", matches the glob. */
static bool has_flag(const cJSON *container, const char *pattern)
{
    const cJSON *const lists[] = {json_array(container, "command"), json_array(container, "args")};
    const cJSON *word;
    char flag[LONGEST_FLAG + 1];

    for (size_t i = 0; pattern && i < COUNT_OF(lists); i++) {
        cJSON_ArrayForEach (word, lists[i]) {
            const char *text = cJSON_GetStringValue(word);
            if (!text_starts_with(text, "-"))
                continue;
            text += strspn(text, "-");
            int length = (int)strcspn(text, "=");
            const char *value =
                text[length] ? text + length + 1 : text_or(cJSON_GetStringValue(word->next), "");
            (void)snprintf(flag, sizeof flag, "%.*s=%s", length, text, value);
            if (!strchr(pattern, '='))
                flag[strcspn(flag, "=")] = '\0';
            if (fnmatch(pattern, flag, 0) == 0)
                return true;
        }
    }
    return false;
}

/* A mirror may give an image any name, but the program still gets its own flags. */
static bool has_own_flags(const struct component *component, const cJSON *container)
{
    bool found =
        has_usual_name(component, container) && has_flag(container, component->provider_flag);
    VEC_EACH (const char *const, pattern, &component->marker_flags)
        found = found || has_flag(container, *pattern);
    return found && !image_is_ruled_out(component, json_string(container, "image"));
}

bool container_runs(const struct component *component, const cJSON *containers,
                    const cJSON *container)
{
    const char *image = json_string(container, "image");

    if (words_hold(json_array(container, "command"), &component->not_commands))
        return false;
    /* A sidecar may be given the same variables as the container that it serves. */
    return image_vendor(component, image) ||
           ((has_marker(component, container) || has_own_flags(component, container)) &&
            !any_has_image(component, containers)) ||
           (ends_in_name(component, json_string(container, "name")) &&
            image_is_likely(component, image)) ||
           runs_executable(component, container);
}

bool workload_runs(const struct component *component, const cJSON *workload)
{
    CONTAINERS_EACH (each, workload)
        if (container_runs(component, object_containers(workload), each.at))
            return true;
    return false;
}

static const char *label_of(const cJSON *workload, const char *key)
{
    return text_or(object_label(object_pod_template(workload), key), object_label(workload, key));
}

/* `selector` is KEY=VALUE pairs between commas. */
static bool has_labels(struct arena *arena, const cJSON *workload, const char *selector)
{
    struct strings pairs = text_split(arena, selector, ',');
    VEC_EACH (const char *const, pair, &pairs) {
        struct strings sides = text_split(arena, *pair, '=');
        if (!text_equal(label_of(workload, sides.items[0]), sides.items[sides.count - 1]))
            return false;
    }
    return true;
}

bool workload_is_excluded(const struct component *component, const cJSON *workload)
{
    struct arena scratch = {0};
    bool excluded = false;

    VEC_EACH (const char *const, selector, &component->not_labels)
        excluded = excluded || has_labels(&scratch, workload, *selector);
    arena_free(&scratch);
    return excluded;
}

static bool is_labelled_as(const struct component *component, const cJSON *workload)
{
    for (size_t i = 0; i < COUNT_OF(naming_labels); i++)
        if (ends_in_name(component, object_label(workload, naming_labels[i])) ||
            ends_in_name(component, label_of(workload, naming_labels[i])))
            return true;
    return false;
}

/* As "cluster-autoscaler" or "aws-cluster-autoscaler", and unlike "wait-for-karpenter". */
static bool has_very_name(const struct component *component, const cJSON *container)
{
    const char *name = json_string(container, "name");
    VEC_EACH (const struct provider, provider, &component->providers)
        if (text_starts_with(name, provider->name) && name[strlen(provider->name)] == '-' &&
            text_equal(name + strlen(provider->name) + 1, component->name))
            return true;
    return text_equal(name, component->name);
}

const cJSON *workload_suspect(const struct component *component, const cJSON *workload)
{
    const cJSON *suspect = NULL;

    /* A CronJob that is named after an autoscaler restarts it, or cleans up after it. */
    if (component->type != COMPONENT_AUTOSCALER || json_at(workload, "spec.jobTemplate"))
        return NULL;
    bool is_named_as = strstr(text_or(object_name(workload), ""), component->name) &&
                       is_labelled_as(component, workload);
    CONTAINERS_EACH (each, workload) {
        const char *image = text_or(json_string(each.at, "image"), "");
        bool has_name =
            is_named_as ? has_usual_name(component, each.at) : has_very_name(component, each.at);
        /* Pause pods that keep spare room are often named after the autoscaler. */
        if (!suspect && has_name && !text_starts_with(text_base_name(image), "pause") &&
            !image_is_ruled_out(component, image))
            suspect = each.at;
    }
    return suspect && !workload_runs(component, workload) &&
                   !workload_is_excluded(component, workload)
               ? suspect
               : NULL;
}

bool workload_is_of_interest(const struct catalog *catalog, const cJSON *workload)
{
    VEC_EACH (const struct component, component, &catalog->components)
        if (workload_runs(component, workload) || workload_suspect(component, workload))
            return true;
    return false;
}

struct account workload_account(const cJSON *workload)
{
    const cJSON *pod = object_pod_spec(workload);
    return (struct account){text_or(object_namespace(workload), ""),
                            text_or(json_string(pod, "serviceAccountName"),
                                    text_or(json_string(pod, "serviceAccount"), "default"))};
}
