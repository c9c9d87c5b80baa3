#include "drarbac/input/document.h"

#include <string.h>

cJSON *document_tree(struct arena *arena, const struct document *document)
{
    return document->text ? json_adopt(arena, must_allocate(cJSON_Parse(document->text))) : NULL;
}

bool document_is_workload(const struct document *document)
{
    return document->type == DOCUMENT_OBJECT && kind_is_workload(document->kind);
}

bool document_is_role(const struct document *document)
{
    return document->type == DOCUMENT_OBJECT &&
           (document->kind == KIND_ROLE || document->kind == KIND_CLUSTER_ROLE);
}

bool document_is_binding(const struct document *document)
{
    return document->type == DOCUMENT_OBJECT &&
           (document->kind == KIND_ROLE_BINDING || document->kind == KIND_CLUSTER_ROLE_BINDING);
}

bool document_is_release(const struct document *document)
{
    return text_equal(document->kind_name, RELEASE_KIND) &&
           text_equal(document->group, RELEASE_GROUP);
}

const char *document_title(struct arena *arena, const struct document *document,
                           const char *namespace)
{
    return arena_printf(arena, "%s %s%s%s", document->kind_name, text_or(namespace, ""),
                        namespace ? "/" : "", document->name);
}

bool text_has_placeholder(const char *text)
{
    return text && (strstr(text, "${") || strstr(text, "{{"));
}

static void add_gist_of_rbac(struct arena *arena, const cJSON *object, struct gist *gist)
{
    const cJSON *subjects = json_array(object, "subjects");
    const cJSON *labels = subjects ? NULL : json_at(object, "metadata.labels");
    const cJSON *item;

    cJSON_ArrayForEach (item, subjects) {
        const char *name = json_string(item, "name");
        gist_add_word(arena, gist, text_has_placeholder(name) ? WORD_FOR_ANY_ACCOUNT : name,
                      TOPIC_RBAC | TOPIC_NEAR_RBAC);
    }
    cJSON_ArrayForEach (item, labels)
        gist_add_word(arena, gist, item->string, TOPIC_LABEL);
}

void document_add_gist(struct arena *arena, const struct document *document, struct gist *gist)
{
    struct arena scratch = {0};

    if (document_is_workload(document) || document->type == DOCUMENT_OTHER_WORKLOAD) {
        gist->component = mention_or(gist->component, document->component);
        gist_add_word(arena, gist, document->name, TOPIC_WORKLOAD);
    } else if (document_is_role(document) || document_is_binding(document)) {
        gist_add_word(arena, gist, document->name, TOPIC_RBAC);
        add_gist_of_rbac(arena, document_tree(&scratch, document), gist);
    } else if (document->type == DOCUMENT_OBJECT) {
        gist->component = mention_or(gist->component, document->component);
        gist_add_word(arena, gist, document->name,
                      document->kind == KIND_SERVICE_ACCOUNT ? TOPIC_RBAC : TOPIC_SETTING);
    } else if (document->type == DOCUMENT_CUSTOM) {
        gist_add_word(arena, gist, document->kind_name, TOPIC_KIND);
        /* A source is looked up by its kind too, as many things bear the name of a chart. */
        gist_add_word(arena, gist,
                      arena_printf(&scratch, "%s/%s", document->kind_name, document->name),
                      TOPIC_SETTING);
    }
    arena_free(&scratch);
}

struct unread *unread_add(struct arena *arena, struct unreads *list, enum diagnostic_id id,
                          struct location location, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    struct unread *unread = VEC_PUSH(arena, list);
    *unread = (struct unread){.id = id, .location = location, .message = message};
    return unread;
}

bool unread_decides(const struct unread *unread, const struct interest *interest)
{
    return unread->always_bears || gist_bearing(&unread->gist, interest) & TOPICS_THAT_DECIDE;
}

bool unread_may_install(const struct unread *unread)
{
    return unread->always_bears || unread->gist.component;
}

const char *unread_threat(struct arena *arena, const struct unread *unread)
{
    return unread->gist.component
               ? arena_printf(arena, "may install %s", unread->gist.component->name)
           : unread->always_bears ? "may install anything"
                                  : "may change what is checked, or its grants";
}

const char *contents_look_alike(const struct contents *contents, const char *cluster)
{
    const char *first = cluster ? map_get(&contents->look_alikes, cluster) : "";
    return first ? first : cluster;
}
