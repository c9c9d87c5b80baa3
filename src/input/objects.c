#include "objects.h"

#include "keep.h"

#include "drarbac/api/owner.h"
#include "drarbac/base/yaml.h"
#include "drarbac/input/stand_in.h"
#include "drarbac/workload/own_build.h"
#include "drarbac/workload/recognise.h"

#include <string.h>

static int line_of(const struct parsed *parsed, const cJSON *node)
{
    return parsed->is_yaml ? yaml_line(node) : parsed->line;
}

/* Sets the object aside for `error`, which is about `node`. */
static void add_fault(const struct parsed *parsed, const cJSON *node, struct error *error,
                      bool may_bear)
{
    const struct parsing *parsing = parsed->parsing;

    if (parsing->address)
        error_prefix(error, "%s", parsing->address);
    error_prefix(error, "%s:%d", parsing->name, line_of(parsed, node));
    struct unread *fault = keep_fault(parsing, line_of(parsed, node), error);
    if (may_bear)
        gist_add_tree(parsing->arena, parsing->focus, &fault->gist, parsed->node,
                      SIGNS_OF_TEXT | SIGN_NAMED);
}

/* Whether all within `node` only says what is patched, or sets what no verdict rests on. */
static bool is_harmless_patch(const cJSON *node)
{
    static const char *const harmless[] = {"apiVersion",
                                           "kind",
                                           "name",
                                           "namespace",
                                           "replicas",
                                           "resources",
                                           "tolerations",
                                           "affinity",
                                           "priorityClassName",
                                           "topologySpreadConstraints",
                                           "nodeSelector",
                                           "strategy",
                                           "annotations"};

    for (const cJSON *child = node->child; child; child = child->next) {
        const struct strings list = {(const char **)harmless, COUNT_OF(harmless), 0};
        if (!strings_have(&list, child->string) && (!child->child || !is_harmless_patch(child)))
            return false;
    }
    return true;
}

static bool has_hole(const char *text)
{
    return text && strstr(text, "{{");
}

/* A template whose holes are all within quotes is valid YAML. A namespace or a tag may be one. */
static const cJSON *template_hole(const cJSON *object, bool is_recognised)
{
    const cJSON *names[] = {json_at(object, "metadata.name"), json_at(object, "roleRef.name"),
                            json_member(object_pod_spec(object), "serviceAccountName")};
    const cJSON *containers = is_recognised ? NULL : object_containers(object);
    const cJSON *container;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (has_hole(cJSON_GetStringValue(names[i])))
            return names[i];
    cJSON_ArrayForEach (container, containers)
        if (has_hole(json_string(container, "image")))
            return json_member(container, "image");
    return NULL;
}

static bool runs_a_component(const struct catalog *catalog, const cJSON *workload,
                             const cJSON *container)
{
    VEC_EACH (const struct component, component, &catalog->components)
        if (container_runs(component, object_containers(workload), container))
            return true;
    return false;
}

static const cJSON *first_fault(const struct parsed *parsed, enum kind kind, bool *is_wanted,
                                struct error *error)
{
    const struct catalog *catalog = parsed->parsing->focus->catalog;
    const cJSON *fault = object_fault(kind, parsed->node, error);

    if (fault)
        return fault;
    *is_wanted = !kind_is_workload(kind) || workload_is_of_interest(catalog, parsed->node) ||
                 workload_may_be_own_build(catalog, parsed->node);
    if ((fault = template_hole(parsed->node, *is_wanted)))
        error_set(error, "a name or image holds {{");
    CONTAINERS_EACH (each, *is_wanted ? parsed->node : NULL)
        if (!fault && runs_a_component(catalog, parsed->node, each.at))
            fault = container_fault(each.at, error);
    return fault;
}

static bool has_image(const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    cJSON_ArrayForEach (container, containers)
        if (json_member(container, "image"))
            return true;
    return false;
}

/* What a person edits to move a component to another release. */
static int line_of_image(const struct parsed *parsed)
{
    CONTAINERS_EACH (each, parsed->node)
        if (json_member(each.at, "image") &&
            runs_a_component(parsed->parsing->focus->catalog, parsed->node, each.at))
            return line_of(parsed, json_member(each.at, "image"));
    return parsed->line;
}

static void add_patch(const struct parsed *parsed, const struct document *about)
{
    const struct parsing *parsing = parsed->parsing;
    struct unread *patch = unread_add(parsing->arena, &parsing->contents->unread,
                                      DIAGNOSTIC_NOT_RENDERED, about->location,
                                      "%s:%d: %s %s has no image, so it is a patch, and may change "
                                      "what the workload needs. Check "
                                      "the result: give its kustomization to -k.",
                                      parsing->name, parsed->line, about->kind_name, about->name);

    if (is_harmless_patch(parsed->node) && json_member(parsed->node, "spec"))
        return;
    patch->gist.component = mention_in_name(parsing->focus, about->name);
    gist_add_word(parsing->arena, &patch->gist, about->name, TOPIC_WORKLOAD);
    gist_add_tree(parsing->arena, parsing->focus, &patch->gist, parsed->node, SIGNS_OF_TEXT);
}

/* These bear on a verdict only when they are looked up, and the lookup then tells of the fault. */
static bool is_only_looked_up(enum kind kind)
{
    return kind == KIND_CONFIG_MAP || kind == KIND_LEASE;
}

static const cJSON *without_bulk(struct arena *scratch, const cJSON *config_map)
{
    cJSON *copy = json_copy(scratch, config_map);
    cJSON *metadata = json_member(copy, "metadata");

    json_remove(copy, "binaryData");
    json_remove(metadata, "managedFields");
    json_remove(json_member(metadata, "annotations"),
                "kubectl.kubernetes.io/last-applied-configuration");
    return copy;
}

static void add_checked_kind(struct arena *scratch, const struct parsed *parsed,
                             struct document document)
{
    const cJSON *object = parsed->node;
    enum kind kind = document.kind;
    struct error error;
    bool is_wanted = false;
    const cJSON *fault = first_fault(parsed, kind, &is_wanted, &error);

    if (kind_is_workload(kind) && *document.name && !has_image(object) && (fault || !is_wanted)) {
        add_patch(parsed, &document);
        return;
    }
    if (fault) {
        error_prefix(&error, "%s%s%s", document.kind_name, *document.name ? " " : "",
                     document.name);
        add_fault(parsed, fault, &error, !is_only_looked_up(kind));
        if (!*document.name || !is_only_looked_up(kind))
            return;
        document.fault = error.message;
    } else if (kind_is_workload(kind)) {
        document.lacks_selector = kind != KIND_CRON_JOB && !json_at(object, "spec.selector");
        document.component = is_wanted ? mention_in_workload(parsed->parsing->focus, object) : NULL;
        document.location.line = is_wanted ? line_of_image(parsed) : parsed->line;
    } else if (kind == KIND_CONFIG_MAP) {
        document.component = mention_in_config_map(parsed->parsing->focus, object);
    }
    keep_document(parsed->parsing, document,
                  !is_wanted                ? NULL
                  : kind == KIND_CONFIG_MAP ? without_bulk(scratch, object)
                                            : object);
}

/* The kind that a slip in the kind or the group stands for; KIND_COUNT for a custom resource. */
static enum kind kind_meant_by(const char *name, const char *group)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (text_is_near(name, kind_info(kind)->name) &&
            (!strchr(group, '.') || text_is_near(group, kind_info(kind)->group)))
            return kind;
    return KIND_COUNT;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static void add_typed(struct arena *scratch, const struct parsed *parsed)
{
    const char *api_version = text_or(parsed->api_version, "");
    const char *version = text_base_name(api_version);
    struct document about = {
        .type = DOCUMENT_CUSTOM,
        .kind_name = parsed->kind,
        .group = arena_strndup(scratch, api_version,
                               (size_t)(version - api_version) - (version > api_version)),
        .name = text_or(object_name(parsed->node), ""),
        .namespace = text_or(object_namespace(parsed->node), NULL),
        .location = {parsed->parsing->name, parsed->line}};
    struct error error;

    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct kind_info *info = kind_info(kind);
        if (text_equal(version, "v1") && text_equal(parsed->kind, info->name) &&
            text_equal(about.group, info->group)) {
            about.type = DOCUMENT_OBJECT;
            about.kind = kind;
            about.kind_name = info->name;
            about.group = info->group;
            add_checked_kind(scratch, parsed, about);
            keep_other_uses(parsed->parsing, about, parsed->node);
            return;
        }
    }
    /* A mistyped kind or group must not be skipped: it could hide an autoscaler or a grant. */
    enum kind meant = kind_meant_by(parsed->kind, about.group);
    if (meant != KIND_COUNT) {
        const struct kind_info *info = kind_info(meant);
        error_set(&error, "no cluster takes this kind and apiVersion: write %s and %s%sv1",
                  info->name, info->group, *info->group ? "/" : "");
    } else if (!is_ascii(parsed->kind)) {
        error_set(&error, "the kind has a character that is not ASCII");
    } else if (text_equal(about.group, RBAC_GROUP)) {
        error_set(&error, RBAC_GROUP " has no kind \"%s\"", parsed->kind);
    } else {
        keep_other_uses(parsed->parsing, about, parsed->node);
        return;
    }
    add_fault(parsed, parsed->node, &error, !is_only_looked_up(meant));
}

/* Values, helmfiles and the settings of other tools lie beside manifests, and have no kind. */
static void add_kindless(const struct parsed *parsed)
{
    const struct parsing *parsing = parsed->parsing;
    const cJSON *node = parsed->node;
    struct error error;

    if (json_member(node, "roleRef") || json_member(node, "subjects") || object_containers(node) ||
        (json_array(node, "rules") && object_name(node))) {
        error_set(&error, "this object has no kind");
        add_fault(parsed, node, &error, true);
        return;
    }
    struct unread other = {.id = DIAGNOSTIC_NOT_RENDERED,
                           .location = {parsing->name, parsed->line},
                           .step = STEP_EXCLUDE};
    gist_add_tree(parsing->arena, parsing->focus, &other.gist, node, SIGNS_OF_TEXT);
    /* Many documents of plain data in one file make only one record. */
    const struct unreads *before = &parsing->contents->unread;
    if (!other.gist.component && other.gist.words.count == 0 && before->count > 0 &&
        before->items[before->count - 1].location.file == parsing->name)
        return;
    other.message =
        arena_printf(parsing->arena,
                     "%s %s. It is no manifest. If something is made from it, pipe that to -f -.",
                     parsing->name, unread_threat(parsing->arena, &other));
    *VEC_PUSH(parsing->arena, &parsing->contents->unread) = other;
}

struct parsed objects_item(struct arena *arena, struct parsed list, const cJSON *node, int line)
{
    const char *kind = json_string(list.node, "kind");

    if (text_ends_with(kind, "List") && !text_equal(kind, "List")) {
        list.kind = arena_strndup(arena, kind, strlen(kind) - strlen("List"));
        list.api_version = json_string(list.node, "apiVersion");
    }
    list.node = node;
    list.line = line;
    return list;
}

static void add_items(struct arena *scratch, const struct parsed *list, const cJSON *items)
{
    struct error error;

    if (items && !cJSON_IsArray(items)) {
        error_set(&error, "items must be a list");
        add_fault(list, items, &error, true);
        return;
    }
    for (const cJSON *item = items ? items->child : NULL; item; item = item->next)
        objects_add(objects_item(scratch, *list, item, line_of(list, item)));
}

static void add_unknowable(const struct parsed *parsed, const char *why)
{
    const struct parsing *parsing = parsed->parsing;
    struct unread *unread = unread_add(
        parsing->arena, &parsing->contents->unread, DIAGNOSTIC_NOT_RENDERED,
        (struct location){parsing->name, parsed->line}, "What becomes of %s %s is not known: %s.",
        text_or(json_string(parsed->node, "kind"), "the object"),
        text_or(object_name(parsed->node), ""), why);

    unread->step = STEP_CLUSTER;
    gist_add_tree(parsing->arena, parsing->focus, &unread->gist, parsed->node, SIGNS_OF_TEXT);
}

static struct unread *add_not_known(const struct parsed *parsed, const char *path)
{
    const struct parsing *parsing = parsed->parsing;

    return unread_add(
        parsing->arena, &parsing->contents->unread, DIAGNOSTIC_NOT_RENDERED,
        (struct location){parsing->name, parsed->line},
        "%s makes a %s whose field %s is not known before the apply. Apply what that depends on "
        "first, with -target, and plan again. To name another object, refer to its "
        "metadata[0].name and not to its id.",
        parsing->address, text_or(json_string(parsed->node, "kind"), "object"), path);
}

/* The known part of a role or binding is judged. The rest matters only if a grant is missing. */
static void add_unknown_grants(const struct parsed *parsed, struct unknown_grants unknown)
{
    struct arena *arena = parsed->parsing->arena;
    const cJSON *labels = json_at(parsed->node, "metadata.labels");
    const cJSON *label;

    if (unknown.subjects)
        gist_add_word(arena, &add_not_known(parsed, "subjects")->gist, WORD_FOR_ANY_ACCOUNT,
                      TOPIC_NEAR_RBAC);
    if (unknown.labels)
        gist_add_word(arena, &add_not_known(parsed, "metadata.labels")->gist, WORD_FOR_ANY_LABEL,
                      TOPIC_MORE_RULES);
    if (unknown.rules) {
        struct gist *gist = &add_not_known(parsed, "rules")->gist;
        gist_add_word(arena, gist, object_name(parsed->node), TOPIC_MORE_RULES);
        cJSON_ArrayForEach (label, labels)
            gist_add_word(arena, gist, label->string, TOPIC_MORE_RULES);
    }
}

/* Marks the object as its resource's. False if it is set aside, for a value that is not known. */
static bool take_from_plan(struct arena *scratch, struct parsed *parsed)
{
    const struct parsing *parsing = parsed->parsing;
    cJSON *object = json_copy(scratch, parsed->node);
    const struct unknown_grants unknown = stand_ins_take_grants(object);
    const char *path = stand_ins_settle(scratch, object);

    parsed->node = object;
    parsed->is_yaml = false;
    add_unknown_grants(parsed, unknown);
    if (!path) {
        owner_mark_terraform(object, parsing->address);
        return true;
    }
    struct unread *unread = add_not_known(parsed, path);
    gist_add_tree(parsing->arena, parsing->focus, &unread->gist, object,
                  SIGNS_OF_TEXT | (json_member(object, "spec") ? SIGN_NAMED : 0));
    if (json_member(object, "spec"))
        unread->gist.component =
            mention_or(unread->gist.component, mention_in_workload(parsing->focus, object));
    gist_add_word(parsing->arena, &unread->gist, object_name(object),
                  json_member(object, "spec")   ? TOPIC_WORKLOAD
                  : json_member(object, "data") ? TOPIC_SETTING
                                                : TOPIC_RBAC);
    return false;
}

/* What SOPS has encrypted could be anything, as a variable's value could. */
static void mark_encrypted(cJSON *node)
{
    for (cJSON *child = node->child; child; child = child->next) {
        if (text_starts_with(cJSON_GetStringValue(child), "ENC["))
            must_allocate(cJSON_SetValuestring(child, "${ENCRYPTED_BY_SOPS}"));
        mark_encrypted(child);
    }
}

static void add_map(struct arena *scratch, struct parsed parsed)
{
    const struct parsing *parsing = parsed.parsing;
    const char *own_kind = json_string(parsed.node, "kind");
    const cJSON *items = json_member(parsed.node, "items");

    /* As for kubectl, whatever has a list of items is a List. */
    if (cJSON_IsArray(items) || text_equal(own_kind, "List") ||
        (items && text_ends_with(own_kind, "List"))) {
        parsing->contents->objects_seen += own_kind != NULL;
        add_items(scratch, &parsed, items);
        return;
    }
    if (parsing->edit) {
        cJSON *edited = json_copy(scratch, parsed.node);
        const char *why = parsing->edit(parsing->context, scratch, edited);
        if (why) {
            add_unknowable(&parsed, why);
            return;
        }
        parsed.node = edited;
        parsed.is_yaml = false;
    }
    if (parsing->address && !take_from_plan(scratch, &parsed))
        return;
    if (json_member(parsed.node, "sops")) {
        cJSON *marked = json_copy(scratch, parsed.node);
        mark_encrypted(marked);
        parsed.node = marked;
        parsed.is_yaml = false;
    }
    parsed.api_version = text_or(json_string(parsed.node, "apiVersion"), parsed.api_version);
    parsed.kind = text_or(json_string(parsed.node, "kind"), parsed.kind);
    if (text_is_empty(parsed.kind)) {
        add_kindless(&parsed);
    } else {
        parsing->contents->objects_seen++;
        add_typed(scratch, &parsed);
    }
}

void objects_add(struct parsed parsed)
{
    struct arena scratch = {0};

    if (cJSON_IsObject(parsed.node))
        add_map(&scratch, parsed);
    else if (cJSON_IsArray(parsed.node))
        add_items(&scratch, &parsed, parsed.node);
    else if (!cJSON_IsNull(parsed.node))
        add_kindless(&parsed);
    arena_free(&scratch);
}

void parse_object(const struct parsing *parsing, const cJSON *object, int line)
{
    objects_add((struct parsed){.parsing = parsing, .node = object, .line = line});
}
