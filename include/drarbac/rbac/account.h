/* Service accounts, and who the API server takes one for. */
#ifndef DRARBAC_RBAC_ACCOUNT_H
#define DRARBAC_RBAC_ACCOUNT_H

#include "drarbac/base/error.h"
#include "drarbac/base/text.h"

#define ACCOUNT_USER_PREFIX "system:serviceaccount:"

struct account {
    const char *namespace;
    const char *name;
};

struct accounts {
    struct account *items;
    size_t count;
    size_t capacity;
};

/* Reads NS/NAME or system:serviceaccount:NS:NAME. */
MUST_CHECK bool account_parse(struct arena *arena, const char *text, struct account *account,
                              struct error *error);
/* Whether `user`, which may be NULL, is a service account's user name. If so, sets `account`. */
MUST_CHECK bool account_of_user(struct arena *arena, const char *user, struct account *account);
/* Whether the API server would accept both names. */
bool account_is_valid(struct account account);
bool account_equal(struct account left, struct account right);
bool accounts_have(const struct accounts *list, struct account account);
/* Gives NS/NAME. */
const char *account_text(struct arena *arena, struct account account);
/* The user name and the three groups that the account's token carries. */
const char *account_user(struct arena *arena, struct account account);
struct strings account_groups(struct arena *arena, struct account account);

#endif
