#include "merge.h"

/* What tells the items of a list apart, of the merged lists that a verdict can rest on; or NULL. */
static const char *merge_key(const char *list)
{
    static const char *const by_name[] = {"containers", "initContainers", "env", "volumes"};

    for (size_t i = 0; i < COUNT_OF(by_name); i++)
        if (text_equal(list, by_name[i]))
            return "name";
    return text_equal(list, "volumeMounts") ? "mountPath" : NULL;
}

static bool merge_list(cJSON *whole, const cJSON *patch, const char *key)
{
    const cJSON *item;

    cJSON_ArrayForEach (item, patch) {
        const char *wanted = json_string(item, key);
        cJSON *same = whole->child;
        while (same && !text_equal(json_string(same, key), wanted))
            same = same->next;
        if (!wanted || !merge_workload(same ? same : json_add_object(whole, NULL), item))
            return false;
    }
    return true;
}

bool merge_workload(cJSON *whole, const cJSON *patch)
{
    const cJSON *member;

    cJSON_ArrayForEach (member, patch) {
        const char *name = member->string;
        cJSON *old = json_member(whole, name);
        if (text_starts_with(name, "$"))
            return false;
        if (cJSON_IsObject(member) && cJSON_IsObject(old)) {
            if (!merge_workload(old, member))
                return false;
        } else if (cJSON_IsArray(member) && cJSON_IsArray(old) && merge_key(name)) {
            if (!merge_list(old, member, merge_key(name)))
                return false;
        } else {
            json_remove(whole, name);
            json_add_copy(whole, name, cJSON_IsNull(member) ? NULL : member);
        }
    }
    return true;
}
