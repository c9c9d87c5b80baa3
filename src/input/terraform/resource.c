#include "resource.h"

#include "typed.h"

#include "drarbac/base/yaml.h"
#include "drarbac/input/stand_in.h"

#include <string.h>

struct work {
    struct terraform *terraform;
    struct arena *scratch;
    const struct resource_change *resource;
    struct parsing parsing; /* with the resource's address */
    const char *cluster;
};

static cJSON *new_stand_in(struct work *work)
{
    return must_allocate(
        cJSON_CreateString(stand_in_text(work->scratch, work->terraform->stand_ins++)));
}

/* An unknown is absent from a map, and null in a list. */
static void put_stand_ins(struct work *work, cJSON *values, const cJSON *unknown)
{
    cJSON *item = cJSON_IsArray(values) ? values->child : NULL;

    for (const cJSON *mark = unknown ? unknown->child : NULL; mark; mark = mark->next) {
        if (mark->string && cJSON_IsObject(values) && cJSON_IsTrue(mark)) {
            json_remove(values, mark->string);
            cJSON_AddItemToObject(values, mark->string, new_stand_in(work));
        } else if (mark->string && mark->child) {
            put_stand_ins(work, json_member(values, mark->string), mark);
        } else if (item) {
            cJSON *next = item->next;
            if (cJSON_IsTrue(mark))
                cJSON_ReplaceItemViaPointer(values, item, new_stand_in(work));
            else
                put_stand_ins(work, item, mark);
            item = next;
        }
    }
}

static cJSON *first_document(struct work *work, const char *text)
{
    cJSON *all =
        text ? yaml_read_all(work->scratch, text, strlen(text), work->parsing.alias_bytes) : NULL;
    return all ? all->child : NULL;
}

static void add_sensitive_setting(struct work *work, const cJSON *setting)
{
    sensitive_add(work->parsing.sensitive,
                  cJSON_IsObject(setting) ? json_member(setting, "value") : setting);
}

/* Of a release's values and settings, the keys are the chart's, and so no secret. */
static void add_sensitive_value(struct work *work, const cJSON *value, const char *attribute)
{
    bool is_yaml = text_equal(attribute, "values");

    if (!value)
        return;
    if (cJSON_IsArray(value) && (is_yaml || text_starts_with(attribute, "set"))) {
        for (const cJSON *item = value->child; item; item = item->next)
            add_sensitive_value(work, item, attribute);
    } else if (is_yaml && first_document(work, cJSON_GetStringValue(value))) {
        sensitive_add(work->parsing.sensitive, first_document(work, value->valuestring));
    } else if (text_starts_with(attribute, "set")) {
        add_sensitive_setting(work, value);
    } else {
        sensitive_add(work->parsing.sensitive, value);
    }
}

static void add_marked(struct work *work, const cJSON *value, const cJSON *marks,
                       const char *attribute)
{
    const cJSON *item = value && cJSON_IsArray(value) ? value->child : NULL;

    if (cJSON_IsTrue(marks))
        add_sensitive_value(work, value, attribute);
    for (const cJSON *mark = marks && value ? marks->child : NULL; mark; mark = mark->next) {
        add_marked(work, mark->string ? json_member(value, mark->string) : item, mark,
                   attribute ? attribute : mark->string);
        item = item ? item->next : NULL;
    }
}

/* Where the provider's own copy of a manifest differs, it has masked a sensitive field. */
static void add_masked_fields(struct work *work, const cJSON *written, const cJSON *shown)
{
    if (cJSON_IsString(shown) && !cJSON_Compare(written, shown, true))
        sensitive_add(work->parsing.sensitive, written);
    for (const cJSON *each = cJSON_IsObject(shown) ? shown->child : NULL; each; each = each->next)
        add_masked_fields(work, json_member(written, each->string), each);
}

/* Terraform prints what it has not marked, so no secret is given away by these names. */
static void spare_unmarked_names(struct work *work, const cJSON *values, const cJSON *marks)
{
    static const char *const names[] = {"name", "namespace", "chart", "repository", "version"};

    for (size_t i = 0; cJSON_IsObject(marks) && i < COUNT_OF(names); i++)
        if (!json_member(marks, names[i]))
            sensitive_spare(work->parsing.sensitive, json_string(values, names[i]));
}

static void note_sensitive(struct work *work, const struct attributes *attributes)
{
    const cJSON *values = attributes->values;

    /* Its provider marks every body as sensitive, so that mark says nothing. */
    if (text_equal(work->resource->type, "kubectl_manifest")) {
        add_masked_fields(work, first_document(work, json_string(values, "yaml_body")),
                          first_document(work, json_string(values, "yaml_body_parsed")));
        return;
    }
    add_marked(work, values, attributes->sensitive, NULL);
    if (text_equal(work->resource->type, "helm_release")) {
        add_sensitive_value(work, json_array(values, "set_sensitive"), "set");
        spare_unmarked_names(work, values, attributes->sensitive);
    } else if (attributes == &work->resource->after) {
        spare_unmarked_names(work, cJSON_GetArrayItem(json_array(values, "metadata"), 0),
                             cJSON_GetArrayItem(json_array(attributes->sensitive, "metadata"), 0));
        spare_unmarked_names(work, json_at(values, "manifest.metadata"),
                             json_at(attributes->sensitive, "manifest.metadata"));
    }
}

/* The release that is there now, as far as Helm may carry it over into the next. */
static void add_installed(struct work *work, cJSON *spec)
{
    const cJSON *metadata = json_member(work->resource->before.values, "metadata");

    metadata = cJSON_IsArray(metadata) ? metadata->child : metadata;
    if (!metadata || work->resource->is_new)
        return;
    cJSON *installed = json_add_object(spec, "installed");
    json_add_copy(installed, "values", json_member(metadata, "values"));
    json_add_copy(installed, "version", json_member(metadata, "version"));
    json_add_copy(installed, "revision", json_member(metadata, "revision"));
}

static cJSON *release_of(struct work *work, cJSON *values)
{
    static const char *const results[] = {"id", "manifest", "metadata", "resources",
                                          "repository_password"};
    cJSON *release = json_new_object(work->scratch);
    cJSON *metadata = json_add_object(release, "metadata");

    for (size_t i = 0; i < COUNT_OF(results); i++)
        json_remove(values, results[i]);
    json_add_string(release, "apiVersion", RELEASE_GROUP "/v1");
    json_add_string(release, "kind", RELEASE_KIND);
    json_add_string(metadata, "name", json_string(values, "name"));
    json_add_string(metadata, "namespace", text_or(json_string(values, "namespace"), "default"));
    add_installed(work, json_add_copy(release, "spec", values));
    return release;
}

/* The provider applies only the first document. */
static cJSON *manifest_of_text(struct work *work, const cJSON *values)
{
    const cJSON *written = first_document(work, json_string(values, "yaml_body"));
    const char *namespace = json_string(values, "override_namespace");

    if (!cJSON_IsObject(json_member(written, "metadata")))
        return NULL;
    cJSON *object = json_copy(work->scratch, written);
    namespace = text_or(namespace, text_or(object_namespace(written), "default"));
    json_remove(json_member(object, "metadata"), "namespace");
    json_add_string(json_member(object, "metadata"), "namespace", namespace);
    return object;
}

/* NULL if it is of another type, or if nothing of it is known. */
static cJSON *object_of(struct work *work, const struct attributes *attributes)
{
    const struct resource_change *resource = work->resource;

    if (!cJSON_IsObject(attributes->values) || !provider_is_of_clusters(resource->provider))
        return NULL;
    cJSON *values = json_copy(work->scratch, attributes->values);
    put_stand_ins(work, values, attributes->unknown);
    if (text_equal(resource->type, "helm_release"))
        return release_of(work, values);
    if (text_equal(resource->type, "kubectl_manifest"))
        return manifest_of_text(work, values);
    /* Its `object` is padded with nulls and unknowns. */
    if (text_equal(resource->type, "kubernetes_manifest"))
        return json_string(values, "manifest.kind") ? json_member(values, "manifest") : NULL;
    cJSON *object = typed_object(work->scratch, resource->type, values);
    cJSON *pod = (cJSON *)object_pod_spec(object);
    if (resource->declared.omits_account && stand_in_within(json_string(pod, "serviceAccountName")))
        json_remove(pod, "serviceAccountName");
    return object;
}

static struct unread *add_unread(struct work *work, const char *why)
{
    const struct parsing *parsing = &work->parsing;
    struct unread *unread =
        unread_add(parsing->arena, &parsing->contents->unread, DIAGNOSTIC_NOT_RENDERED,
                   (struct location){parsing->name, work->resource->line}, "%s in %s %s",
                   work->resource->address, parsing->name, why);

    unread->step = STEP_CLUSTER;
    return unread;
}

static void add_gist_of_object(struct work *work, struct unread *unread, const cJSON *object)
{
    gist_add_tree(work->parsing.arena, work->parsing.focus, &unread->gist, object, SIGNS_OF_TEXT);
}

/* Only its name in the configuration, and what it was before, say what it may be. */
static void add_unknown_manifest(struct work *work, const cJSON *before)
{
    const char *type = strstr(work->resource->address, work->resource->type);
    struct unread *unread = add_unread(
        work, "has a manifest that is not known before the apply, or is not valid. Apply what it "
              "depends on first, with -target, or check the cluster afterwards.");

    add_gist_of_object(work, unread, before);
    unread->gist.component = mention_or(
        unread->gist.component,
        mention_in_name(work->parsing.focus, type ? type + strlen(work->resource->type) : NULL));
    gist_add_word(work->parsing.arena, &unread->gist, WORD_FOR_ANY_ACCOUNT, TOPIC_NEAR_RBAC);
}

/* These change a few fields of an object that something else makes. */
static unsigned topics_of_edit(const struct resource_change *resource)
{
    if (text_equal(resource->type, "kubernetes_env"))
        return TOPIC_WORKLOAD;
    if (text_equal(resource->type, "kubernetes_config_map_v1_data"))
        return TOPIC_SETTING | TOPIC_WORKLOAD;
    return text_equal(resource->type, "kubernetes_labels") &&
                   text_equal(json_string(resource->after.values, "kind"), "ClusterRole")
               ? TOPIC_LABEL
               : 0;
}

/*
 * Tells whether a resource of another provider may install or grant anything. A cloud's roles and
 * registries are often named after the component, so only a chart, a container or RBAC counts.
 */
static bool add_gist_of_other_provider(struct work *work, struct gist *gist)
{
    const cJSON *values = work->resource->after.values;
    const char *text = json_compact(work->scratch, values);
    unsigned signs = strstr(text, "containers") ? SIGNS_OF_VALUES : SIGN_CHART;

    /* "hart" finds both chart and helmChart. */
    if (signs == SIGN_CHART && !strstr(text, "hart") && !strstr(text, RBAC_GROUP))
        return false;
    gist_add_tree(work->scratch, work->parsing.focus, gist, values, signs);
    return gist->component || strstr(text, RBAC_GROUP);
}

static void add_other_type(struct work *work)
{
    const struct resource_change *resource = work->resource;
    const cJSON *values = resource->after.values;
    const cJSON *metadata = json_array(values, "metadata");
    const cJSON *labels = json_member(values, "labels");
    unsigned topics = topics_of_edit(resource);
    struct gist gist = {0};
    const cJSON *label;

    if (topics == TOPIC_LABEL)
        cJSON_ArrayForEach (label, labels)
            gist_add_word(work->scratch, &gist, label->string, topics);
    else if (topics)
        gist_add_word(work->scratch, &gist, json_string(metadata ? metadata->child : NULL, "name"),
                      topics);
    else if (provider_is_of_clusters(resource->provider) ||
             !add_gist_of_other_provider(work, &gist))
        return;
    struct unread *unread =
        add_unread(work, "is of a type that is not read, and may install, change or grant to what "
                         "is checked. Check the cluster after the apply.");
    unread->gist.component = gist.component;
    VEC_EACH (const struct word, word, &gist.words)
        gist_add_word(work->parsing.arena, &unread->gist, word->text, word->topics);
}

static const char *identity_of(struct arena *arena, const cJSON *object)
{
    return arena_printf(arena, "%s %s/%s", text_or(json_string(object, "kind"), ""),
                        text_or(object_namespace(object), ""), text_or(object_name(object), ""));
}

static void add_removed(struct work *work, const cJSON *object)
{
    struct contents *contents = work->parsing.contents;
    struct arena *arena = work->parsing.arena;
    struct contents parsed = {0};
    struct parsing parsing = work->parsing;

    parsing.arena = work->scratch;
    parsing.contents = &parsed;
    parse_object(&parsing, object, work->resource->line);
    struct document removed = {.type = DOCUMENT_CUSTOM,
                               .kind_name = text_or(json_string(object, "kind"), ""),
                               .group = "",
                               .name = text_or(object_name(object), "")};
    if (parsed.documents.count > 0)
        removed = *parsed.documents.items[0];
    else if (!text_equal(removed.kind_name, "Namespace"))
        return;
    struct document *kept = arena_alloc(arena, sizeof *kept);
    *kept = (struct document){.type = removed.type,
                              .kind = removed.kind,
                              .kind_name = arena_strdup(arena, removed.kind_name),
                              .group = arena_strdup(arena, removed.group),
                              .name = arena_strdup(arena, removed.name),
                              .namespace = arena_strdup(arena, removed.namespace),
                              .location = {parsing.name, work->resource->line},
                              .address = parsing.address,
                              .cluster = work->cluster};
    *VEC_PUSH(arena, &contents->removed) = kept;
}

/* The order of a plan's resources says nothing of which is applied last. */
static void doubt_twin(struct work *work, const struct document *document, const cJSON *object)
{
    struct terraform *terraform = work->terraform;
    const char *key = arena_printf(terraform->arena, "%s %s", text_or(document->cluster, ""),
                                   identity_of(work->scratch, object));
    const struct document *twin = map_get(&terraform->grants, key);
    const cJSON *other = twin ? document_tree(work->scratch, twin) : NULL;
    static const char *const fields[] = {"rules", "aggregationRule", "roleRef", "subjects"};

    map_put(terraform->arena, &terraform->grants, key, (void *)document);
    for (size_t i = 0; other && i < COUNT_OF(fields); i++) {
        const cJSON *ours = json_member(object, fields[i]);
        const cJSON *theirs = json_member(other, fields[i]);
        if (ours == theirs || cJSON_Compare(ours, theirs, true))
            continue;
        struct unread *unread = add_unread(
            work, arena_printf(work->scratch,
                               "and %s make the same %s, and differ. If they are for two clusters, "
                               "give a plan, which shows that, or check each cluster.",
                               twin->address, document->kind_name));
        add_gist_of_object(work, unread, object);
        add_gist_of_object(work, unread, other);
        return;
    }
}

static void add_object(struct work *work, const cJSON *object)
{
    const struct contents *contents = work->parsing.contents;
    size_t first = contents->documents.count;

    if (!work->resource->declared.is_placed) {
        add_gist_of_object(
            work,
            add_unread(work,
                       "has a provider with for_each, or is no longer in the configuration, so the "
                       "plan does not say which cluster it is in. Check each cluster."),
            object);
        return;
    }
    parse_object(&work->parsing, object, work->resource->line);
    for (size_t i = first; i < contents->documents.count; i++) {
        struct document *document = contents->documents.items[i];
        document->cluster = work->cluster;
        if (document_is_role(document) || document_is_binding(document))
            doubt_twin(work, document, object);
    }
}

static void add_to_cluster(struct work *work, const cJSON *before, const cJSON *after)
{
    const struct resource_change *resource = work->resource;
    struct unreads *unread = &work->parsing.contents->unread;
    size_t first_unread = unread->count;

    if (before &&
        (resource->is_destroyed || (after && !text_equal(identity_of(work->scratch, before),
                                                         identity_of(work->scratch, after)))))
        add_removed(work, before);
    if (after)
        add_object(work, after);
    else if (resource->after.values && provider_is_of_clusters(resource->provider) &&
             text_ends_with(resource->type, "_manifest"))
        add_unknown_manifest(work, before);
    else if (resource->after.values)
        add_other_type(work);
    for (size_t i = first_unread; i < unread->count; i++)
        unread->items[i].cluster = work->cluster;
}

void resource_add(struct terraform *terraform, struct arena *scratch,
                  const struct resource_change *resource)
{
    struct work work = {terraform, scratch, resource, *terraform->parsing, NULL};
    const cJSON *after = object_of(&work, &resource->after);
    const cJSON *before = resource->before.values == resource->after.values
                              ? after
                              : object_of(&work, &resource->before);
    size_t unread_before = work.parsing.contents->unread.count;

    if (before || after) {
        work.parsing.address = arena_strdup(work.parsing.arena, resource->address);
        note_sensitive(&work, &resource->before);
        note_sensitive(&work, &resource->after);
        sensitive_spare(work.parsing.sensitive, resource->address);
    }
    VEC_EACH (const char *const, cluster, &resource->declared.clusters) {
        work.cluster = *cluster;
        add_to_cluster(&work, before, after);
        /* Most resources are a cloud's, and mean nothing to any cluster. */
        if (!before && !after && work.parsing.contents->unread.count == unread_before)
            return;
    }
}
