#include "undo.h"

static const char *kubectl_kind(const struct change *change)
{
    if (change_is_of_role(change))
        return change->before->namespace ? "role" : "clusterrole";
    return change->before->namespace ? "rolebinding" : "clusterrolebinding";
}

static const char *command(struct arena *arena, const char *verb, const char *kinds,
                           const struct lookup *object, const char *rest)
{
    return arena_printf(arena, "kubectl %s %s %s%s%s%s", verb, kinds, object->name,
                        object->namespace ? " -n " : "", text_or(object->namespace, ""), rest);
}

/* Deleting an object that was there before would also take away what an earlier patch granted. */
static const char *undo_one(struct arena *arena, const struct change *change,
                            const char *connection)
{
    if (change->action == CHANGE_CREATE)
        return command(arena, "delete", kubectl_kind(change), change->before, connection);

    const char *member = change_is_of_role(change) ? "rules" : "subjects";
    const cJSON *earlier = json_array(change->before->object, member);
    const char *patch =
        arena_printf(arena, "{\"%s\":%s}", member, earlier ? json_compact(arena, earlier) : "[]");
    return command(
        arena, "patch", kubectl_kind(change), change->before,
        arena_printf(arena, "%s --type=merge -p %s", connection, text_shell_quote(arena, patch)));
}

struct strings undo_commands(struct arena *arena, const struct changes *changes,
                             const char *connection)
{
    struct strings commands = {0};

    for (size_t i = 0; i + 1 < changes->count; i += 2) {
        const struct change *role = &changes->items[i];
        const struct change *binding = role + 1;
        if (role->action == CHANGE_CREATE && binding->action == CHANGE_CREATE) {
            const char *both =
                arena_printf(arena, "%s,%s", kubectl_kind(binding), kubectl_kind(role));
            strings_add(arena, &commands, command(arena, "delete", both, role->before, connection));
            continue;
        }
        if (!change_holds(binding, binding->before))
            strings_add(arena, &commands, undo_one(arena, binding, connection));
        if (!change_holds(role, role->before))
            strings_add(arena, &commands, undo_one(arena, role, connection));
    }
    return commands;
}
