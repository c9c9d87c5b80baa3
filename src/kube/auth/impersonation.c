#include "impersonation.h"

#include "../http/url.h"
#include "drarbac/base/encoding.h"

#include <string.h>

static void add(struct arena *arena, struct strings *headers, const char *field, const char *value)
{
    strings_add(arena, headers,
                arena_printf(arena, "Impersonate-%s: %s", field, text_or(value, "")));
}

static void add_extra(struct arena *arena, struct strings *headers, const char *key,
                      const char *value)
{
    add(arena, headers, arena_printf(arena, "Extra-%s", url_escape(arena, key)), value);
}

static bool add_extras(struct arena *arena, const cJSON *in_file, const struct strings *in_flags,
                       struct strings *headers, struct error *error)
{
    struct strings replaced = {0};
    for (size_t i = 0; i < in_flags->count; i++) {
        const char *pair = in_flags->items[i];
        size_t key_length = strcspn(pair, "=");
        if (!key_length || !pair[key_length])
            return FAIL(error, "--as-user-extra takes KEY=VALUE");
        const char *key = arena_strndup(arena, pair, key_length);
        strings_add(arena, &replaced, key);
        add_extra(arena, headers, key, pair + key_length + 1);
    }

    const cJSON *values;
    cJSON_ArrayForEach (values, in_file) {
        if (strings_have(&replaced, values->string) ||
            json_member(in_file, values->string) != values)
            continue;
        for (const cJSON *value = values->child; value; value = value->next)
            add_extra(arena, headers, values->string, cJSON_GetStringValue(value));
    }
    return true;
}

bool impersonation_headers(struct arena *arena, const cJSON *user,
                           const struct connection_flags *flags, struct strings *headers,
                           struct error *error)
{
    const char *name = text_or(flags->as, json_string(user, "as"));
    const char *uid = text_or(flags->as_uid, json_string(user, "as-uid"));
    struct strings groups =
        flags->as_groups.count ? flags->as_groups : json_strings(arena, user, "as-groups");

    if (!text_is_empty(name))
        add(arena, headers, "User", name);
    if (!text_is_empty(uid))
        add(arena, headers, "Uid", uid);
    for (size_t i = 0; i < groups.count; i++)
        add(arena, headers, "Group", groups.items[i]);
    if (!add_extras(arena, json_member(user, "as-user-extra"), &flags->as_user_extra, headers,
                    error))
        return false;

    if (headers->count && text_is_empty(name)) {
        error_set(error, "a group, uid or extra cannot be impersonated without a user");
        return FAIL_HINT(error, "give --as too");
    }
    for (size_t i = 0; i < headers->count; i++)
        if (!fits_in_header(headers->items[i]))
            return FAIL(error, "a name to impersonate holds a control character");
    return true;
}
