#include "drarbac/patch/patch.h"

#include "drarbac/base/digest.h"
#include "drarbac/base/product.h"

#include <string.h>

enum { LONGEST_NAME = 253, DIGEST_DIGITS = 32, GRANTS_DIGITS = 10 };

static const char *name_within(struct arena *arena, struct account account, int longest)
{
    /* Neither part can hold a colon, and a cut name has one more than any whole one. */
    const char *name = arena_printf(arena, PRODUCT_NAME ":%s:%s", account.namespace, account.name);
    if (strlen(name) <= (size_t)longest)
        return name;
    return arena_printf(arena, "%.*s:%.*s", longest - DIGEST_DIGITS - 1, name, DIGEST_DIGITS,
                        digest_hex(arena, name));
}

const char *patch_name(struct arena *arena, struct account account)
{
    return name_within(arena, account, LONGEST_NAME);
}

/* What stands before the digest of the grants. */
static const char *name_stem(struct arena *arena, struct account account)
{
    return arena_printf(arena,
                        "%s:", name_within(arena, account, LONGEST_NAME - GRANTS_DIGITS - 1));
}

const char *patch_name_for_grants(struct arena *arena, struct account account,
                                  const struct permissions *grants)
{
    struct strings lines = {0};

    VEC_EACH (const struct permission, grant, grants)
        strings_add(arena, &lines,
                    arena_printf(arena, "%s %s %s %s", grant->verb,
                                 resource_text(arena, grant->resource),
                                 text_or(grant->namespace, ""), text_or(grant->name, "")));
    strings_sort(&lines);
    return arena_printf(arena, "%s%.*s", name_stem(arena, account), GRANTS_DIGITS,
                        digest_hex(arena, strings_join(arena, &lines, "\n")));
}

bool patch_name_is_for(struct arena *arena, const char *name, struct account account)
{
    if (!text_starts_with(name, PRODUCT_NAME ":"))
        return false;
    const char *stem = name_stem(arena, account);
    return text_equal(name, patch_name(arena, account)) ||
           (text_starts_with(name, stem) && strlen(name) == strlen(stem) + GRANTS_DIGITS);
}

bool patch_is_ours(const cJSON *object)
{
    return text_equal(object_label(object, PATCH_LABEL), PRODUCT_NAME);
}

enum kind patch_role_kind(const char *namespace)
{
    return namespace ? KIND_ROLE : KIND_CLUSTER_ROLE;
}

enum kind patch_binding_kind(const char *namespace)
{
    return namespace ? KIND_ROLE_BINDING : KIND_CLUSTER_ROLE_BINDING;
}

void patch_add_lookups(struct arena *arena, struct lookups *lookups, struct account account,
                       const char *namespace)
{
    const char *name = patch_name(arena, account);
    lookups_add(arena, lookups, patch_role_kind(namespace), namespace, name);
    lookups_add(arena, lookups, patch_binding_kind(namespace), namespace, name);
}

bool patch_binding_is_intact(struct arena *arena, const struct lookup *binding,
                             struct account account)
{
    struct binding parsed =
        binding_parse(arena, binding->kind, binding->namespace, binding->object);
    VEC_EACH (const struct subject, subject, &parsed.subjects)
        if (!text_equal(subject->kind, "ServiceAccount") ||
            !account_equal(account, (struct account){subject->namespace, subject->name}))
            return false;
    return text_equal(parsed.role_name, parsed.name) &&
           parsed.role_kind == patch_role_kind(binding->namespace);
}
