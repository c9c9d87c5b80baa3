/* One write to a cluster. `fix` and `prune` both apply these. */
#ifndef DRARBAC_PLAN_CHANGE_H
#define DRARBAC_PLAN_CHANGE_H

#include "drarbac/api/lookup.h"
#include "drarbac/rbac/permission.h"

enum change_action { CHANGE_CREATE, CHANGE_UPDATE, CHANGE_DELETE };

struct change {
    enum change_action action; /* a create, if the object could not be seen */
    /* The object's kind, namespace and name, and what was seen of it. The write depends on that. */
    const struct lookup *before;
    const cJSON *object;       /* as it shall be; NULL for a delete */
    struct permissions grants; /* all that the role holds, or the binding gives */
};

/* In the order in which they must be applied. */
struct changes {
    struct change *items;
    size_t count;
    size_t capacity;
};

/* Whether its object is a role, and not a binding. */
bool change_is_of_role(const struct change *change);
/* Whether `seen`, a lookup of its object, shows just what the change is to bring about. */
bool change_holds(const struct change *change, const struct lookup *seen);
/* Such as "Role kube-system/NAME". */
const char *change_text(struct arena *arena, const struct change *change);

#endif
