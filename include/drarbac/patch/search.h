/* The steps that find the patches in a cluster and judge them. The caller fetches between them. */
#ifndef DRARBAC_PATCH_SEARCH_H
#define DRARBAC_PATCH_SEARCH_H

#include "drarbac/catalog/catalog.h"
#include "drarbac/diagnostic/diagnostic.h"
#include "drarbac/patch/installed.h"
#include "drarbac/rbac/role.h"

/* Whose patches are looked for: those of the accounts, else of the namespace, else all. */
struct patch_scope {
    const struct catalog *catalog;
    struct accounts accounts;
    const char *namespace;
};

struct patch_search;

/* Adds the listings of our bindings and, if `with_roles`, of our roles. It ends with `arena`. */
struct patch_search *patch_search_start(struct arena *arena, struct patch_scope scope,
                                        bool with_roles, struct object_listings *listings);
/* Once those are fetched: why some could not be listed, as a clause; or NULL. */
const char *patch_search_problem(const struct patch_search *search);
/* Groups the objects into patches, and adds the lookups of their accounts. */
void patch_search_add_accounts(struct patch_search *search, struct lookups *lookups);
/* Once those are fetched: a warning about the patches whose account is gone. */
struct diagnostics patch_search_orphans(const struct patch_search *search,
                                        const struct lookups *objects, const char *prune_command);

/* Adds the listings of the workloads that may run as those accounts. */
void patch_search_add_workloads(struct patch_search *search, struct object_listings *listings);
/* Whether a binding names one of the accounts. `search` is a patch_search. */
bool patch_search_wants(void *search, const struct binding *binding);
/* Once those are read: adds the bindings that may take a patch's place, and the rarer workloads. */
void patch_search_add_last(struct patch_search *search, const struct rbac *rbac,
                           struct lookups *lookups, struct object_listings *listings);
/* Once all is fetched: the patches, each with its state. */
struct installed_patches patch_search_finish(const struct patch_search *search,
                                             const struct lookups *objects,
                                             const struct rbac *rbac);

#endif
