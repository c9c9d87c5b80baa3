#include "drarbac/api/resource.h"

#include <string.h>

#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

enum { LONGEST_LABEL = 63, LONGEST_SUBDOMAIN = 253 };

/* Ends `text` at the first `separator`, and gives what followed, or "". */
static const char *cut(char *text, char separator)
{
    char *at = strchr(text, separator);
    if (!at)
        return "";
    *at = '\0';
    return at + 1;
}

struct resource resource_parse(struct arena *arena, const char *text)
{
    char *name = arena_strdup(arena, text);
    const char *subresource = cut(name, '/');
    return (struct resource){cut(name, '.'), name, subresource};
}

const char *resource_text(struct arena *arena, struct resource resource)
{
    return arena_printf(arena, "%s%s%s%s%s", resource.name, *resource.group ? "." : "",
                        resource.group, *resource.subresource ? "/" : "", resource.subresource);
}

const char *resource_path(struct arena *arena, struct resource resource)
{
    return *resource.subresource ? arena_printf(arena, "%s/%s", resource.name, resource.subresource)
                                 : resource.name;
}

bool resource_equal(struct resource left, struct resource right)
{
    return text_equal(left.name, right.name) && text_equal(left.group, right.group) &&
           text_equal(left.subresource, right.subresource);
}

bool resource_is_dra(struct resource resource)
{
    return text_equal(resource.group, DRA_GROUP);
}

bool resource_is_plain(struct resource resource)
{
    return name_is_label(resource.name) &&
           (!*resource.group || name_is_subdomain(resource.group)) &&
           (!*resource.subresource || name_is_label(resource.subresource));
}

static bool is_dns_name(const char *text, const char *characters, size_t longest)
{
    size_t length = strspn(text, characters);
    return length > 0 && length <= longest && !text[length] && !strchr("-.", text[0]) &&
           !strchr("-.", text[length - 1]);
}

bool name_is_label(const char *text)
{
    return is_dns_name(text, LABEL_CHARACTERS, LONGEST_LABEL);
}

bool name_is_subdomain(const char *text)
{
    return is_dns_name(text, LABEL_CHARACTERS ".", LONGEST_SUBDOMAIN);
}
