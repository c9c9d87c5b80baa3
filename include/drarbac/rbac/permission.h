/* The vocabulary of authorization: who, which resource, which verb, and the answer. */
#ifndef DRARBAC_RBAC_PERMISSION_H
#define DRARBAC_RBAC_PERMISSION_H

#include "drarbac/base/error.h"
#include "drarbac/base/text.h"

#define DRA_GROUP "resource.k8s.io"
#define RBAC_GROUP "rbac.authorization.k8s.io"

/* No member is NULL: the core group and "no subresource" are "". */
struct resource {
    const char *group;
    const char *name;
    const char *subresource;
};

struct resources {
    struct resource *items;
    size_t count;
    size_t capacity;
};

/* Always cluster-wide, as an informer's request is. */
struct permission {
    struct resource resource;
    const char *verb;
};

struct permissions {
    struct permission *items;
    size_t count;
    size_t capacity;
};

struct account {
    const char *namespace;
    const char *name;
};

enum decision { DECISION_UNKNOWN, DECISION_ALLOWED, DECISION_NOT_ALLOWED, DECISION_DENIED };

/* Reads kubectl's spelling, NAME[.GROUP][/SUBRESOURCE]. */
struct resource resource_parse(struct arena *arena, const char *text);
/* NAME[/SUBRESOURCE], as a rule spells it. */
const char *resource_path(struct arena *arena, struct resource resource);
bool resource_equal(struct resource left, struct resource right);
bool resource_is_dra(struct resource resource);

bool verb_is_read(const char *verb);
/* Whether a patch may hold it: a read of one plainly named resource, and never Secrets. */
bool permission_is_grantable(struct permission permission);
bool permission_equal(struct permission left, struct permission right);
bool permissions_have(const struct permissions *list, struct permission permission);
void permissions_add_once(struct arena *arena, struct permissions *list,
                          struct permission permission);
/* "list and watch on nodes and pods; watch on jobs". */
const char *permissions_in_prose(struct arena *arena, const struct permissions *list);

/* Reads NS/NAME or system:serviceaccount:NS:NAME. */
MUST_CHECK bool account_parse(struct arena *arena, const char *text, struct account *account,
                              struct error *error);
/* Whether the API server would accept both names. */
bool account_is_valid(struct account account);
bool account_equal(struct account left, struct account right);
/* NS/NAME. */
const char *account_text(struct arena *arena, struct account account);
/* The user name and the three groups that the account's token carries. */
const char *account_user(struct arena *arena, struct account account);
struct strings account_groups(struct arena *arena, struct account account);

#endif
