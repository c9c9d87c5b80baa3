/* Commands to suggest, which keep the user's own choice of cluster or files and their what-ifs. */
#ifndef DRARBAC_CHECK_SUGGEST_H
#define DRARBAC_CHECK_SUGGEST_H

#include "drarbac/check/options.h"
#include "drarbac/check/result.h"
#include "drarbac/check/source.h"

/* How a suggested command differs from the one that is running. A zeroed one does not. */
struct suggestion {
    struct accounts accounts;          /* in place of the user's own, if there are any */
    const struct component *component; /* likewise */
    bool allow_writes;
    const char *flag; /* one more, already quoted; or NULL */
};

const char *suggest_check(struct arena *arena, const struct check_options *options,
                          struct suggestion suggestion);
/* It prints the patch instead of applying it where the source takes no changes. */
const char *suggest_fix(struct arena *arena, const struct check_options *options,
                        struct source_abilities abilities, struct suggestion suggestion);
/* Whatever it takes for `fix` to grant `permissions` to the install. */
struct suggestion suggestion_to_grant(struct arena *arena, const struct install *install,
                                      const struct permissions *permissions);
/* `prune` for one account, or with NULL for all. */
const char *suggest_prune(struct arena *arena, const struct check_options *options,
                          const struct account *account);
/* The flags of the scope that say how to reach the cluster, each after a space. */
const char *suggest_connection(struct arena *arena, const struct check_options *options);

#endif
