#include "drarbac/rbac/permission.h"

#include <string.h>

#define USER_PREFIX "system:serviceaccount:"
#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

enum { LONGEST_NAMESPACE = 63, LONGEST_NAME = 253 };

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

bool verb_is_read(const char *verb)
{
    return text_equal(verb, "get") || text_equal(verb, "list") || text_equal(verb, "watch");
}

static bool is_dns_name(const char *text, const char *characters, size_t longest)
{
    size_t length = strspn(text, characters);
    return length > 0 && length <= longest && !text[length] && !strchr("-.", text[0]) &&
           !strchr("-.", text[length - 1]);
}

bool permission_is_grantable(struct permission permission)
{
    struct resource resource = permission.resource;
    /* No subresource: `get` on nodes/proxy or pods/exec is far more than a read. */
    return verb_is_read(permission.verb) && !*resource.subresource &&
           is_dns_name(resource.name, LABEL_CHARACTERS, LONGEST_NAME) &&
           (*resource.group ? is_dns_name(resource.group, LABEL_CHARACTERS ".", LONGEST_NAME)
                            : !text_equal(resource.name, "secrets"));
}

bool permission_equal(struct permission left, struct permission right)
{
    return resource_equal(left.resource, right.resource) && text_equal(left.verb, right.verb);
}

bool permissions_have(const struct permissions *list, struct permission permission)
{
    VEC_EACH (const struct permission, item, list)
        if (permission_equal(*item, permission))
            return true;
    return false;
}

void permissions_add_once(struct arena *arena, struct permissions *list,
                          struct permission permission)
{
    if (!permissions_have(list, permission))
        *VEC_PUSH(arena, list) = permission;
}

static const char *verbs_in_prose(struct arena *arena, const struct permissions *list,
                                  struct resource resource)
{
    struct strings verbs = {0};
    VEC_EACH (const struct permission, item, list)
        if (resource_equal(item->resource, resource))
            strings_add_once(arena, &verbs, item->verb);
    return strings_in_prose(arena, &verbs);
}

const char *permissions_in_prose(struct arena *arena, const struct permissions *list)
{
    struct strings verbs_of_item = {0};
    struct strings clauses = {0};

    VEC_EACH (const struct permission, item, list)
        strings_add(arena, &verbs_of_item, verbs_in_prose(arena, list, item->resource));
    VEC_EACH (const char *const, verbs, &verbs_of_item) {
        struct strings names = {0};
        for (size_t i = 0; i < list->count; i++)
            if (text_equal(verbs_of_item.items[i], *verbs))
                strings_add_once(arena, &names, resource_path(arena, list->items[i].resource));
        strings_add_once(arena, &clauses,
                         arena_printf(arena, "%s on %s", *verbs, strings_in_prose(arena, &names)));
    }
    return strings_join(arena, &clauses, "; ");
}

bool account_parse(struct arena *arena, const char *text, struct account *account,
                   struct error *error)
{
    bool is_user = text_starts_with(text, USER_PREFIX);
    char *namespace = arena_strdup(arena, text + (is_user ? strlen(USER_PREFIX) : 0));
    struct account parsed = {namespace, cut(namespace, is_user ? ':' : '/')};

    if (!account_is_valid(parsed)) {
        error_set(error, "\"%s\" does not name a service account", text);
        return FAIL_HINT(error, "write NAMESPACE/NAME, such as kube-system/cluster-autoscaler");
    }
    *account = parsed;
    return true;
}

bool account_is_valid(struct account account)
{
    return is_dns_name(account.namespace, LABEL_CHARACTERS, LONGEST_NAMESPACE) &&
           is_dns_name(account.name, LABEL_CHARACTERS ".", LONGEST_NAME);
}

bool account_equal(struct account left, struct account right)
{
    return text_equal(left.namespace, right.namespace) && text_equal(left.name, right.name);
}

const char *account_text(struct arena *arena, struct account account)
{
    return arena_printf(arena, "%s/%s", account.namespace, account.name);
}

const char *account_user(struct arena *arena, struct account account)
{
    return arena_printf(arena, USER_PREFIX "%s:%s", account.namespace, account.name);
}

struct strings account_groups(struct arena *arena, struct account account)
{
    struct strings groups = {0};
    strings_add(arena, &groups, "system:serviceaccounts");
    strings_add(arena, &groups,
                arena_printf(arena, "system:serviceaccounts:%s", account.namespace));
    strings_add(arena, &groups, "system:authenticated");
    return groups;
}
