#include "drarbac/rbac/account.h"

#include "drarbac/api/resource.h"

#include <string.h>

bool account_parse(struct arena *arena, const char *text, struct account *account,
                   struct error *error)
{
    bool is_user = text_starts_with(text, ACCOUNT_USER_PREFIX);
    struct strings parts =
        text_split(arena, text + (is_user ? strlen(ACCOUNT_USER_PREFIX) : 0), is_user ? ':' : '/');

    if (parts.count != 2 || !account_is_valid((struct account){parts.items[0], parts.items[1]})) {
        error_set(error, "\"%s\" does not name a service account", text);
        return FAIL_HINT(error, "write NAMESPACE/NAME, such as kube-system/cluster-autoscaler");
    }
    *account = (struct account){parts.items[0], parts.items[1]};
    return true;
}

bool account_of_user(struct arena *arena, const char *user, struct account *account)
{
    struct error ignored;
    return text_starts_with(user, ACCOUNT_USER_PREFIX) &&
           account_parse(arena, user, account, &ignored);
}

bool account_is_valid(struct account account)
{
    return name_is_label(account.namespace) && name_is_subdomain(account.name);
}

bool accounts_have(const struct accounts *list, struct account account)
{
    VEC_EACH (const struct account, item, list)
        if (account_equal(*item, account))
            return true;
    return false;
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
    return arena_printf(arena, ACCOUNT_USER_PREFIX "%s:%s", account.namespace, account.name);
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
