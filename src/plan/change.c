#include "drarbac/plan/change.h"

#include "drarbac/patch/patch.h"

bool change_is_of_role(const struct change *change)
{
    return change->before->kind == patch_role_kind(change->before->namespace);
}

bool change_holds(const struct change *change, const struct lookup *seen)
{
    static const char *const members[] = {"rules", "aggregationRule", "roleRef", "subjects"};

    if (change->action == CHANGE_DELETE)
        return seen->outcome == LOOKUP_ABSENT;
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const cJSON *wanted = json_member(change->object, members[i]);
        const cJSON *found = json_member(seen->object, members[i]);
        if ((wanted || found) && !cJSON_Compare(wanted, found, true))
            return false;
    }
    return patch_is_ours(seen->object);
}

const char *change_text(struct arena *arena, const struct change *change)
{
    const struct lookup *before = change->before;
    return arena_printf(arena, "%s %s%s%s", kind_info(before->kind)->name,
                        text_or(before->namespace, ""), before->namespace ? "/" : "", before->name);
}
