#include "drarbac/base/shape.h"

#include "drarbac/base/encoding.h"

#include <assert.h>
#include <string.h>

enum { LONGEST_KEY = 63 };

/* Names the part of the shape's path that comes before `rest`. */
static const cJSON *fault(const cJSON *node, const struct shape *shape, const char *rest,
                          const char *problem, struct error *error)
{
    if (rest == shape->path)
        error_set(error, "the document %s", problem);
    else
        error_set(error, "%.*s %s", (int)(rest - shape->path), shape->path, problem);
    return node;
}

/* What is wrong with `value`, or NULL. */
static const char *type_problem(const cJSON *value, enum shape_type type)
{
    switch (type) {
    case SHAPE_STRING:
    case SHAPE_REQUIRED_STRING:
        if (cJSON_IsString(value))
            return NULL;
        return cJSON_IsNumber(value) || cJSON_IsBool(value) ? "must be a string: put it in quotes"
                                                            : "must be a string";
    case SHAPE_BASE64:
        return cJSON_IsString(value) && base64_is_valid(value->valuestring)
                   ? NULL
                   : "must be base64: look for spaces in it, or a lost end";
    case SHAPE_BOOL:
        return cJSON_IsBool(value) ? NULL : "must be true or false, without quotes";
    case SHAPE_MAP:
        return cJSON_IsObject(value) ? NULL : "must be a map";
    }
    return NULL;
}

/* Checks `node`, to which the shape's path has led as far as `rest`. */
static const cJSON *walk(const cJSON *node, const struct shape *shape, const char *rest,
                         struct error *error)
{
    if (!node || cJSON_IsNull(node))
        return NULL;
    if (!*rest) {
        const char *problem = type_problem(node, shape->type);
        return problem ? fault(node, shape, rest, problem, error) : NULL;
    }
    bool is_list = *rest == '[';
    if (is_list ? !cJSON_IsArray(node) : !cJSON_IsObject(node))
        return fault(node, shape, rest, is_list ? "must be a list" : "must be a map", error);

    if (is_list || text_starts_with(rest, ".*")) {
        const cJSON *found = NULL;
        for (const cJSON *child = node->child; child && !found; child = child->next)
            found = walk(child, shape, rest + 2, error);
        return found;
    }

    char key[LONGEST_KEY + 1] = {0};
    rest += *rest == '.';
    size_t length = strcspn(rest, ".[");
    assert(length <= LONGEST_KEY);
    memcpy(key, rest, length);
    rest += length;
    const cJSON *member = json_member(node, key);
    if (!member && !*rest && shape->type == SHAPE_REQUIRED_STRING)
        return fault(node, shape, rest, "is missing", error);
    return walk(member, shape, rest, error);
}

const cJSON *shape_fault(const cJSON *document, const struct shape *shapes, struct error *error)
{
    const cJSON *found = NULL;
    for (; shapes->path && !found; shapes++)
        found = walk(document, shapes, shapes->path, error);
    return found;
}
