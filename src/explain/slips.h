/* Bindings whose subject is probably a slip for one of the checked accounts. */
#ifndef DRARBAC_EXPLAIN_SLIPS_H
#define DRARBAC_EXPLAIN_SLIPS_H

#include "context.h"

struct slip {
    const struct binding *binding;
    const struct subject *subject;
};

struct slips {
    struct slip *items;
    size_t count;
    size_t capacity;
};

/* The checked accounts, indexed, and then the slips for each. It ends with the context's arena. */
struct suspects *suspects_new(const struct explain_context *context);
/* Whether a binding names a checked account, or seems meant to. `suspects` is one. */
bool suspects_want(void *suspects, const struct binding *binding);
/* Finds the slips, and adds the lookups that tell whether their subjects are real accounts. */
void suspects_collect(struct suspects *suspects, const struct rbac *rbac, struct lookups *lookups);
/* The slips for one principal, after suspects_collect(). */
const struct slips *suspects_of(const struct suspects *suspects, const struct principal *principal);

#endif
