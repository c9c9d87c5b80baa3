#include "slips.h"

#include <string.h>

struct principals {
    const struct principal **items;
    size_t count;
    size_t capacity;
};

struct suspects {
    const struct explain_context *context;
    struct map by_name; /* to struct principals, as is the next */
    struct map by_namespace;
    struct map slips; /* by NS/NAME: one list for each checked account */
};

static void index_by(struct arena *arena, struct map *index, const char *key,
                     const struct principal *principal)
{
    struct principals *list = map_get(index, key);
    if (!list)
        map_put(arena, index, key, list = arena_alloc(arena, sizeof *list));
    *VEC_PUSH(arena, list) = principal;
}

struct suspects *suspects_new(const struct explain_context *context)
{
    struct arena *arena = context->arena;
    struct suspects *suspects = arena_alloc(arena, sizeof *suspects);

    suspects->context = context;
    VEC_EACH (const struct finding, finding, context->findings) {
        const struct principal *principal = finding->install->principal;
        const char *key = account_text(arena, principal->account);
        if (map_get(&suspects->slips, key))
            continue;
        map_put(arena, &suspects->slips, key, arena_alloc(arena, sizeof(struct slips)));
        index_by(arena, &suspects->by_name, principal->account.name, principal);
        index_by(arena, &suspects->by_namespace, principal->account.namespace, principal);
    }
    return suspects;
}

static bool is_similar_name(const char *name, const char *other)
{
    return (*name && (strstr(name, other) || strstr(other, name))) || text_is_near(name, other);
}

static struct account account_of(const struct binding *binding, const struct subject *subject)
{
    return (struct account){text_or(subject->namespace, text_or(binding->namespace, "")),
                            subject->name};
}

/* NULL unless the account is checked. */
static struct slips *slips_for(struct arena *arena, const struct suspects *suspects,
                               struct account account)
{
    return map_get(&suspects->slips, account_text(arena, account));
}

/* The principals for which the subject is probably a slip. A checked account is never one. */
static struct principals meant_by(struct arena *arena, const struct suspects *suspects,
                                  const struct binding *binding, const struct subject *subject)
{
    struct account account = account_of(binding, subject);
    bool is_account = text_equal(subject->kind, "ServiceAccount");
    const struct principals *namesakes = map_get(&suspects->by_name, account.name);
    const struct principals *neighbours = map_get(&suspects->by_namespace, account.namespace);
    struct principals meant = {0};

    if (is_account && slips_for(arena, suspects, account))
        return meant;
    if (is_account && text_equal(account.name, "default"))
        namesakes = NULL;
    for (size_t i = 0; namesakes && i < namesakes->count; i++)
        *VEC_PUSH(arena, &meant) = namesakes->items[i];
    for (size_t i = 0; is_account && neighbours && i < neighbours->count; i++) {
        const char *name = neighbours->items[i]->account.name;
        if (text_equal(binding->name, name) || is_similar_name(account.name, name))
            *VEC_PUSH(arena, &meant) = neighbours->items[i];
    }
    return meant;
}

static bool may_include_checked(struct arena *arena, const struct suspects *suspects,
                                const struct binding *binding, const struct subject *subject)
{
    static const char group_prefix[] = "system:serviceaccounts:";
    struct account account = account_of(binding, subject);

    if (text_equal(subject->kind, "Group"))
        return text_equal(subject->name, "system:authenticated") ||
               text_equal(subject->name, "system:serviceaccounts") ||
               (text_starts_with(subject->name, group_prefix) &&
                map_get(&suspects->by_namespace, subject->name + strlen(group_prefix)));
    return (text_equal(subject->kind, "ServiceAccount") ||
            account_of_user(arena, subject->name, &account)) &&
           slips_for(arena, suspects, account);
}

bool suspects_want(void *suspects, const struct binding *binding)
{
    struct arena scratch = {0};
    bool wanted = false;

    VEC_EACH (const struct subject, subject, &binding->subjects)
        wanted = wanted || may_include_checked(&scratch, suspects, binding, subject) ||
                 meant_by(&scratch, suspects, binding, subject).count > 0;
    arena_free(&scratch);
    return wanted;
}

void suspects_collect(struct suspects *suspects, const struct rbac *rbac, struct lookups *lookups)
{
    struct arena *arena = suspects->context->arena;

    for (size_t i = 0; i < rbac->bindings.count; i++) {
        const struct binding *binding = rbac->bindings.items[i];
        VEC_EACH (const struct subject, subject, &binding->subjects) {
            struct principals meant = meant_by(arena, suspects, binding, subject);
            struct account account = account_of(binding, subject);
            for (size_t j = 0; j < meant.count; j++)
                *VEC_PUSH(arena, slips_for(arena, suspects, meant.items[j]->account)) =
                    (struct slip){binding, subject};
            if (meant.count > 0 && text_equal(subject->kind, "ServiceAccount") &&
                account_is_valid(account))
                lookups_add(arena, lookups, KIND_SERVICE_ACCOUNT, account.namespace, account.name);
        }
    }
}

const struct slips *suspects_of(const struct suspects *suspects, const struct principal *principal)
{
    return slips_for(suspects->context->arena, suspects, principal->account);
}
