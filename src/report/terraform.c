/* The patch as resources of Terraform's kubernetes provider. */
#include "writers.h"

#include "drarbac/api/object.h"

#include <ctype.h>
#include <string.h>

/* In HCL, ${ and %{ begin a template unless the sign is doubled. */
static void add_string(struct buf *out, struct arena *arena, const cJSON *string)
{
    const char *json = text_escape_json(arena, json_compact(arena, string));

    for (const char *at = json; *at; at++) {
        if (*at == '\\' && (at[1] == 'b' || at[1] == 'f'))
            buf_add(out, *++at == 'b' ? "\\u0008" : "\\u000c");
        else if (*at == '\\')
            buf_append(out, at++, 2);
        else if ((*at == '$' || *at == '%') && at[1] == '{')
            buf_printf(out, "%c%c", *at, *at);
        else
            buf_add_char(out, *at);
    }
}

static const char *snake_case(struct arena *arena, const char *name)
{
    struct buf snake = {0};

    for (const char *at = name; *at; at++)
        buf_printf(&snake, "%s%c", at > name && isupper((unsigned char)*at) ? "_" : "",
                   tolower((unsigned char)*at));
    return buf_take(&snake, arena);
}

static const char *key_of(struct arena *arena, const cJSON *member, bool is_map)
{
    struct buf key = {0};

    if (!is_map)
        return snake_case(arena, member->string);
    add_string(&key, arena, json_adopt(arena, must_allocate(cJSON_CreateString(member->string))));
    return buf_take(&key, arena);
}

/* The signs are aligned as `terraform fmt` wants them, and maps come last. */
static void add_attributes(struct buf *out, struct arena *arena, const cJSON *block, int indent,
                           bool is_map)
{
    const cJSON *member;
    size_t width = 0;

    cJSON_ArrayForEach (member, block)
        if (!cJSON_IsObject(member) && strlen(key_of(arena, member, is_map)) > width)
            width = strlen(key_of(arena, member, is_map));
    cJSON_ArrayForEach (member, block) {
        if (cJSON_IsObject(member))
            continue;
        buf_printf(out, "%*s%-*s = %s", indent, "", (int)width, key_of(arena, member, is_map),
                   cJSON_IsArray(member) ? "[" : "");
        if (!cJSON_IsArray(member))
            add_string(out, arena, member);
        for (const cJSON *item = member->child; item; item = item->next) {
            add_string(out, arena, item);
            buf_add(out, item->next ? ", " : "");
        }
        buf_add(out, cJSON_IsArray(member) ? "]\n" : "\n");
    }
    cJSON_ArrayForEach (member, block) {
        if (!cJSON_IsObject(member))
            continue;
        buf_printf(out, "%*s%s = {\n", indent, "", member->string);
        add_attributes(out, arena, member, indent + 2, true);
        buf_printf(out, "%*s}\n", indent, "");
    }
}

static void add_block(struct buf *out, struct arena *arena, const char *name, const cJSON *block)
{
    if (!block)
        return;
    buf_printf(out, "  %s {\n", name);
    add_attributes(out, arena, block, 4, false);
    buf_add(out, "  }\n");
}

/* Two names may differ only in signs that a label cannot hold. */
static const char *label_of(struct arena *arena, const cJSON *object, struct strings *taken)
{
    const char *namespace = object_namespace(object);
    char *stem = arena_printf(arena, "%s%s%s", object_name(object), namespace ? "_in_" : "",
                              text_or(namespace, ""));
    const char *label = stem;

    for (char *at = stem; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? *at : '_');
    const char *kind = json_string(object, "kind");
    for (int number = 2; strings_have(taken, arena_printf(arena, "%s.%s", kind, label)); number++)
        label = arena_printf(arena, "%s_%d", stem, number);
    strings_add(arena, taken, arena_printf(arena, "%s.%s", kind, label));
    return label;
}

static const char *hcl_of(struct arena *arena, const cJSON *object, struct strings *taken)
{
    const cJSON *rules = json_array(object, "rules");
    const cJSON *subjects = json_array(object, "subjects");
    const cJSON *item;
    cJSON *metadata = json_copy(arena, json_member(object, "metadata"));
    struct buf out = {0};

    json_remove(metadata, "resourceVersion");
    buf_printf(&out, "resource \"kubernetes_%s_v1\" \"%s\" {\n",
               snake_case(arena, json_string(object, "kind")), label_of(arena, object, taken));
    add_block(&out, arena, "metadata", metadata);
    cJSON_ArrayForEach (item, rules)
        add_block(&out, arena, "rule", item);
    add_block(&out, arena, "role_ref", json_member(object, "roleRef"));
    cJSON_ArrayForEach (item, subjects)
        add_block(&out, arena, "subject", item);
    buf_add(&out, "}\n");
    return buf_take(&out, arena);
}

const char *patch_as_terraform(struct arena *arena, const struct cluster_report *report,
                               const struct values_files *values, struct error *error)
{
    struct strings resources = {0};
    struct strings labels = {0};

    (void)values;
    (void)error;
    VEC_EACH (const struct patch, patch, &report->plan.patches)
        VEC_EACH (const struct change, change, &patch->changes)
            strings_add(arena, &resources, hcl_of(arena, change->object, &labels));
    return strings_join(arena, &resources, "\n");
}
