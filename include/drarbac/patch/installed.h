/* The patches that a cluster holds, and whether each is still needed. */
#ifndef DRARBAC_PATCH_INSTALLED_H
#define DRARBAC_PATCH_INSTALLED_H

#include "drarbac/api/lookup.h"
#include "drarbac/rbac/account.h"
#include "drarbac/rbac/permission.h"

enum patch_state {
    PATCH_UNKNOWN, /* something that it depends on could not be read */
    PATCH_NEEDED,
    PATCH_EDITED,     /* someone else has changed it, manages it, or uses its role */
    PATCH_ORPHANED,   /* its account and workload are gone */
    PATCH_SUPERSEDED, /* the install's own roles grant all that it does */
};

/* The objects that bear our label and one name, or a part of them that has a state of its own. */
struct installed_patch {
    const char *name;
    const char *part;          /* NULL for the whole; else which, such as "in team-a" */
    struct account account;    /* both members are NULL if its name and bindings tell none */
    struct lookups objects;    /* all found; bindings before roles, and then by namespace */
    struct permissions grants; /* what its roles hold, as far as that can be read */
    enum patch_state state;
    const char *reason; /* a sentence for people */
};

/* Sorted by name. */
struct installed_patches {
    struct installed_patch *items;
    size_t count;
    size_t capacity;
};

/* Whether it is orphaned or superseded. */
bool patch_is_removable(const struct installed_patch *patch);
/* Such as "orphaned". */
const char *patch_state_name(enum patch_state state);

#endif
