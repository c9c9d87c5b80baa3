/* The commands for many clusters, in few lines. */
#include "text_parts.h"

#include <string.h>

enum { MOST_WITHOUT_LOOP = 3 };

/* Commands that differ only in their context. */
struct family {
    const char *pattern;
    struct strings contexts; /* quoted */
    struct strings commands;
};

/* The command with "$name" in place of its context, or as it is if it names none. */
static const char *pattern_of(struct arena *arena, const char *command, const char *quoted)
{
    static const char *const flags[] = {"--context", "--environment", "-f", "-k"};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *words = arena_printf(arena, " %s %s", flags[i], quoted);
        const char *start = strstr(command, words);
        const char *rest = start ? start + strlen(words) : NULL;
        if (rest && (*rest == ' ' || !*rest))
            return arena_printf(arena, "%.*s %s \"$name\"%s", (int)(start - command), command,
                                flags[i], rest);
    }
    return command;
}

static void write_family(struct page *page, size_t indent, const struct family *family)
{
    if (page->style.width == 0 || family->commands.count <= MOST_WITHOUT_LOOP) {
        VEC_EACH (const char *const, command, &family->commands)
            page_command(page, indent, *command);
        return;
    }
    page_command(page, indent,
                 arena_printf(page->arena, "for name in %s; do",
                              strings_join(page->arena, &family->contexts, " ")));
    page_command(page, indent + PAGE_INDENT, family->pattern);
    page_command(page, indent, "done");
}

void write_cluster_commands(struct page *page, size_t indent,
                            const struct cluster_commands *commands)
{
    struct arena *arena = page->arena;
    VEC(struct family *) families = {0};
    struct map by_pattern = {0};
    struct map seen = {0};

    VEC_EACH (const struct cluster_command, item, commands) {
        if (map_get(&seen, item->command))
            continue;
        const char *quoted = text_shell_quote(arena, item->context);
        const char *pattern = pattern_of(arena, item->command, quoted);
        struct family *family = map_get(&by_pattern, pattern);
        if (!family) {
            family = *VEC_PUSH(arena, &families) = arena_alloc(arena, sizeof *family);
            family->pattern = pattern;
            map_put(arena, &by_pattern, pattern, family);
        }
        map_put(arena, &seen, item->command, family);
        strings_add(arena, &family->contexts, quoted);
        strings_add(arena, &family->commands, item->command);
    }
    for (size_t i = 0; i < families.count; i++)
        write_family(page, indent, families.items[i]);
}
