#include "drarbac/input/stand_in.h"

#include "drarbac/api/object.h"
#include "drarbac/api/resource.h"
#include "drarbac/base/buf.h"

#include <string.h>

#define UNSEEN_VARIABLE "KNOWN_AFTER_APPLY"

/* Fields of a pod, a container or a volume, at any depth. */
static const char harmless_in_pods[] =
    " activeDeadlineSeconds affinity csi dnsConfig dnsPolicy emptyDir hostAliases hostname "
    "imagePullPolicy imagePullSecrets lifecycle livenessProbe nodeName nodeSelector os "
    "persistentVolumeClaim ports priorityClassName readinessGate readinessGates readinessProbe "
    "resources restartPolicy runtimeClassName schedulerName securityContext startupProbe subdomain "
    "terminationGracePeriodSeconds terminationMessagePolicy tolerations topologySpreadConstraints "
    "workingDir ";

const char *stand_in_text(struct arena *arena, size_t number)
{
    char *text = arena_strdup(arena, STAND_IN_PREFIX "aaaa");

    /* Digits could pass for a version. */
    for (size_t at = STAND_IN_LENGTH; number > 0 && text[--at] == 'a'; number /= 26)
        text[at] = (char)('a' + number % 26);
    return text;
}

const char *stand_in_within(const char *text)
{
    const char *found = text ? strstr(text, STAND_IN_PREFIX) : NULL;
    return found && strnlen(found, STAND_IN_LENGTH) == STAND_IN_LENGTH ? found : NULL;
}

const char *stand_in_path(struct arena *arena, const cJSON *tree, const char *stand_in)
{
    if (cJSON_IsString(tree))
        return strstr(tree->valuestring, stand_in) ? "" : NULL;
    for (const cJSON *child = tree ? tree->child : NULL; child; child = child->next) {
        const char *below = stand_in_path(arena, child, stand_in);
        if (below)
            return cJSON_IsArray(tree)
                       ? below
                       : arena_printf(arena, "%s%s%s", child->string, *below ? "." : "", below);
    }
    return NULL;
}

static bool holds_one(const cJSON *node)
{
    struct arena scratch = {0};
    bool holds = stand_in_path(&scratch, node, STAND_IN_PREFIX) != NULL;
    arena_free(&scratch);
    return holds;
}

/*
 * Removes each string with a stand-in, at any depth. It skips the members of `node` that `kept`
 * lists, each between spaces.
 */
static void prune(cJSON *node, const char *kept)
{
    struct arena scratch = {0};

    for (cJSON *child = node ? node->child : NULL, *next; child; child = next) {
        next = child->next;
        if (child->string && strstr(kept, arena_printf(&scratch, " %s ", child->string)))
            continue;
        if (stand_in_within(cJSON_GetStringValue(child)))
            cJSON_Delete(cJSON_DetachItemViaPointer(node, child));
        else
            prune(child, "");
    }
    arena_free(&scratch);
}

static void prune_harmless(struct arena *arena, cJSON *node)
{
    for (cJSON *child = node ? node->child : NULL, *next; child; child = next) {
        next = child->next;
        if (child->string && holds_one(child) &&
            strstr(harmless_in_pods, arena_printf(arena, " %s ", child->string)))
            cJSON_Delete(cJSON_DetachItemViaPointer(node, child));
        else if (text_equal(child->string, "secretKeyRef") ||
                 text_equal(child->string, "secretRef") || text_equal(child->string, "secret"))
            prune(child, "");
        else
            prune_harmless(arena, child);
    }
}

static void replace_in(cJSON *string, const char *replacement)
{
    struct buf text = {0};
    const char *rest = string->valuestring;

    for (const char *at; (at = stand_in_within(rest)); rest = at + STAND_IN_LENGTH)
        buf_printf(&text, "%.*s%s", (int)(at - rest), rest, replacement);
    buf_add(&text, rest);
    must_allocate(cJSON_SetValuestring(string, buf_text(&text)));
    buf_free(&text);
}

/* Tells whether any of the strings now refers to the variable that cannot be seen. */
static bool refer_to_unseen(cJSON *string)
{
    bool refers = stand_in_within(cJSON_GetStringValue(string));

    if (refers)
        replace_in(string, "$(" UNSEEN_VARIABLE ")");
    return refers;
}

static void settle_container(cJSON *container)
{
    cJSON *lists[] = {json_array(container, "command"), json_array(container, "args"),
                      json_array(container, "env")};
    cJSON *image = json_member(container, "image");
    cJSON *item;
    bool refers = false;

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        cJSON_ArrayForEach (item, lists[i])
            refers |= refer_to_unseen(cJSON_IsObject(item) ? json_member(item, "value") : item);
    if (refers && (lists[2] || !json_member(container, "env"))) {
        cJSON *variable = must_allocate(cJSON_CreateObject());
        json_add_string(variable, "name", UNSEEN_VARIABLE);
        json_add_object(json_add_object(variable, "valueFrom"), "knownAfterApply");
        cJSON_InsertItemInArray(lists[2] ? lists[2] : json_add_array(container, "env"), 0,
                                variable);
    }
    /* The registry and the tag do not say which program it is. */
    const char *name = text_base_name(text_or(cJSON_GetStringValue(image), ""));
    const char *first = stand_in_within(name);
    if (*name && (!first || first > name + strcspn(name, ":@")))
        replace_in(image, "unknown");
}

static void settle_workload(struct arena *arena, cJSON *workload)
{
    cJSON *pod = (cJSON *)object_pod_spec(workload);
    cJSON *lists[] = {json_array(pod, "containers"), json_array(pod, "initContainers")};
    cJSON *container;

    for (cJSON *holder = workload; holder && holder != pod;) {
        prune(holder, holder == workload ? " metadata spec " : " spec template jobTemplate ");
        cJSON *next = json_member(holder, "jobTemplate");
        next = next ? next : json_member(holder, "template");
        holder = next ? next : json_member(holder, "spec");
    }
    prune_harmless(arena, pod);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        cJSON_ArrayForEach (container, lists[i])
            settle_container(container);
}

/* Removes the items of a list that hold one, or all of it if it is one. Tells whether it did. */
static bool take_items(cJSON *object, const char *field)
{
    cJSON *list = json_member(object, field);

    if (!holds_one(list))
        return false;
    for (cJSON *item = list->child, *next; item; item = next) {
        next = item->next;
        if (holds_one(item))
            cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
    if (!list->child)
        json_remove(object, field);
    return true;
}

struct unknown_grants stand_ins_take_grants(cJSON *object)
{
    const char *kind = json_string(object, "kind");

    if (!text_starts_with(json_string(object, "apiVersion"), RBAC_GROUP "/"))
        return (struct unknown_grants){0};
    return (struct unknown_grants){.rules = take_items(object, "rules"),
                                   .subjects = take_items(object, "subjects"),
                                   .labels = text_equal(kind, "ClusterRole") &&
                                             take_items(json_member(object, "metadata"), "labels")};
}

const char *stand_ins_settle(struct arena *arena, cJSON *object)
{
    const char *name = json_string(object, "kind");
    enum kind kind = 0;

    if (!holds_one(object))
        return NULL;
    if (holds_one(json_member(object, "kind")) || holds_one(json_member(object, "apiVersion")))
        return "kind";
    while (kind < KIND_COUNT && !text_equal(name, kind_info(kind)->name))
        kind++;
    /* In any other kind it stays, as text that matches no name. */
    if (kind == KIND_COUNT)
        return NULL;
    prune(json_member(object, "metadata"),
          kind == KIND_CLUSTER_ROLE ? " name " : " name namespace ");
    if (kind_is_workload(kind))
        settle_workload(arena, object);
    else
        prune(object, " metadata rules aggregationRule roleRef subjects data "
                      "automountServiceAccountToken ");
    /* Nothing refers to a binding by its name, so a dot turns that stand-in into plain text. */
    cJSON *own_name = json_at(object, "metadata.name");
    if ((kind == KIND_ROLE_BINDING || kind == KIND_CLUSTER_ROLE_BINDING) &&
        stand_in_within(cJSON_GetStringValue(own_name)))
        strstr(own_name->valuestring, STAND_IN_PREFIX)[strlen("known")] = '.';
    return stand_in_path(arena, object, STAND_IN_PREFIX);
}
