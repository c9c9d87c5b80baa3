#include "schema.h"

#include "drarbac/base/yaml.h"
#include "encoding.h"

const struct field schema_string = {NULL, FIELD_STRING, NULL};

struct place {
    const char *file;
    const char *name; /* of the nearest named field */
    bool inside;      /* the node is an item of that field */
};

static bool has_type(const cJSON *node, enum field_type type)
{
    switch (type) {
    case FIELD_STRING:
        return cJSON_IsString(node);
    case FIELD_BASE64:
        return cJSON_IsString(node) && base64_is_valid(node->valuestring);
    case FIELD_BOOL:
        return cJSON_IsBool(node);
    case FIELD_MAP:
        return cJSON_IsObject(node);
    case FIELD_LIST:
        return cJSON_IsArray(node);
    }
    return false;
}

static bool refuse(const cJSON *node, enum field_type type, struct place place, struct error *error)
{
    static const char *const wanted[] = {
        [FIELD_STRING] = "a string", [FIELD_BASE64] = "base64", [FIELD_BOOL] = "true or false",
        [FIELD_MAP] = "a map",       [FIELD_LIST] = "a list",
    };
    error_set(error, "%s:%d: %s%s must be %s", place.file, yaml_line(node),
              place.inside ? "each item of " : "", place.name, wanted[type]);
    if (type == FIELD_STRING && yaml_scalar_text(node))
        error_set_hint(error, "put the value in quotes");
    else if (type == FIELD_BOOL && cJSON_IsString(node))
        error_set_hint(error, "write it without quotes");
    else if (type == FIELD_BASE64)
        error_set_hint(error, "look for spaces in it, or a lost end");
    return false;
}

static bool check(const cJSON *node, const struct field *field, struct place place,
                  struct error *error)
{
    if (!node || cJSON_IsNull(node))
        return true;
    if (!has_type(node, field->type))
        return refuse(node, field->type, place, error);
    if (!field->inner)
        return true;

    if (field->type == FIELD_LIST || text_equal(field->inner->name, "*")) {
        place.inside = true;
        for (const cJSON *item = node->child; item; item = item->next)
            if (!check(item, field->inner, place, error))
                return false;
        return true;
    }
    for (const struct field *member = field->inner; member->name; member++)
        if (!check(json_member(node, member->name), member,
                   (struct place){place.file, member->name, false}, error))
            return false;
    return true;
}

bool schema_check(const cJSON *document, const struct field *fields, const char *file,
                  struct error *error)
{
    return check(document, &(struct field){NULL, FIELD_MAP, fields},
                 (struct place){file, "the document", false}, error);
}
