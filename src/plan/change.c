#include "drarbac/plan/change.h"

const char *change_text(struct arena *arena, const struct change *change)
{
    const struct lookup *before = change->before;
    return arena_printf(arena, "%s %s%s%s", kind_info(before->kind)->name,
                        text_or(before->namespace, ""), before->namespace ? "/" : "", before->name);
}
