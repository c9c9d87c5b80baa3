#include "drarbac/diagnostic/diagnostic.h"

enum diagnostic_kind diagnostic_kind(const struct diagnostic *diagnostic)
{
    return diagnostic_info(diagnostic->id)->kind;
}

static struct diagnostic *insert(struct arena *arena, struct diagnostics *list,
                                 struct diagnostic added)
{
    VEC_EACH (struct diagnostic, diagnostic, list)
        if (diagnostic->id == added.id && text_equal(diagnostic->message, added.message))
            return diagnostic;

    struct diagnostic *slot = VEC_PUSH(arena, list);
    for (; slot > list->items && diagnostic_kind(slot - 1) > diagnostic_kind(&added); slot--)
        *slot = slot[-1];
    *slot = added;
    return slot;
}

struct diagnostic *diagnostic_add(struct arena *arena, struct diagnostics *list,
                                  enum diagnostic_id id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return insert(arena, list, (struct diagnostic){.id = id, .message = message});
}

void diagnostics_merge(struct arena *arena, struct diagnostics *list,
                       const struct diagnostics *more)
{
    VEC_EACH (const struct diagnostic, diagnostic, more)
        insert(arena, list, *diagnostic);
}

bool diagnostics_have(const struct diagnostics *list, enum diagnostic_kind kind)
{
    VEC_EACH (const struct diagnostic, diagnostic, list)
        if (diagnostic_kind(diagnostic) == kind)
            return true;
    return false;
}

const struct diagnostic *diagnostics_find(const struct diagnostics *list, enum diagnostic_id id)
{
    VEC_EACH (const struct diagnostic, diagnostic, list)
        if (diagnostic->id == id)
            return diagnostic;
    return NULL;
}
