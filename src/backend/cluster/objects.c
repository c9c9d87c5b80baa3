/* Where objects are on the server, and whether what came back can be trusted. */
#include "live.h"

bool reply_is(const struct reply *reply, int status)
{
    return reply->status == status && text_equal(json_string(reply->json, "kind"), "Status");
}

const char *collection_path(struct arena *arena, struct resource resource, const char *version,
                            const char *namespace)
{
    return arena_printf(arena, "/api%s%s/%s%s%s/%s", *resource.group ? "s/" : "",
                        client_escape(arena, resource.group), client_escape(arena, version),
                        namespace ? "/namespaces/" : "",
                        namespace ? client_escape(arena, namespace) : "",
                        client_escape(arena, resource.name));
}

const char *kind_path(struct arena *arena, enum kind kind, const char *namespace, const char *name)
{
    const struct kind_info *info = kind_info(kind);
    const char *path =
        collection_path(arena, (struct resource){info->group, info->plural, ""}, "v1", namespace);
    return name ? arena_printf(arena, "%s/%s", path, client_escape(arena, name)) : path;
}

static bool refuse_reply(enum kind kind, struct error *error)
{
    error_prefix(error, "the server's answer for %s is malformed", kind_info(kind)->plural);
    return FAIL_HINT(error, "check any proxy on the way, and try again");
}

bool object_is_sound(enum kind kind, const cJSON *object, struct error *error)
{
    if (object_fault(kind, object, error))
        return refuse_reply(kind, error);
    if (!kind_info(kind)->namespaced || object_namespace(object))
        return true;
    error_set(error, "an object has no namespace");
    return refuse_reply(kind, error);
}
