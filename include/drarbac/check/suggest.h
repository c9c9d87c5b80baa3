/*
 * Commands to suggest, which keep the user's own choice of cluster or files and their what-ifs.
 *
 * Anyone who can create a Deployment can make it look like an autoscaler, and `fix` trusts an
 * account that --service-account names. So a command names a stranger, an account that nothing
 * vouches for, only beside a caution, and never closes a report.
 */
#ifndef DRARBAC_CHECK_SUGGEST_H
#define DRARBAC_CHECK_SUGGEST_H

#include "drarbac/check/options.h"
#include "drarbac/check/result.h"
#include "drarbac/check/source.h"

/* How a suggested command differs from the one that is running. A zeroed one does not. */
struct suggestion {
    struct accounts accounts;          /* in place of the user's own, if there are any */
    const struct component *component; /* likewise */
    struct version release;            /* of that component, for --target-version */
    bool allow_writes;
    bool allow_partial;
    bool enable_dra;
    bool logs;
    bool with_cluster;
};

const char *suggest_check(struct arena *arena, const struct check_options *options,
                          struct suggestion suggestion);
/* It prints the patch instead of applying it where the source takes no changes. */
const char *suggest_fix(struct arena *arena, const struct check_options *options,
                        struct source_abilities abilities, struct suggestion suggestion);
/* `prune` for one account, or with NULL for all. */
const char *suggest_prune(struct arena *arena, const struct check_options *options,
                          const struct account *account);

/* Whether the user named its account, or that can list nodes, which takes an admin's grant. */
bool finding_is_vouched_for(const struct finding *finding);
/* Whatever it takes for `fix` to grant `permissions` to the finding's account. */
struct suggestion suggestion_to_grant(struct arena *arena, const struct finding *finding,
                                      const struct permissions *permissions);
/* Sets the diagnostic's command to `fix` for the finding, with a caution if that is a stranger. */
void suggest_grant(struct arena *arena, const struct check_options *options,
                   struct source_abilities abilities, const struct finding *finding,
                   struct suggestion suggestion, struct diagnostic *diagnostic);
/* Adds the caution to a diagnostic whose command names a stranger. */
void suggest_caution(struct arena *arena, struct diagnostic *diagnostic);

#endif
