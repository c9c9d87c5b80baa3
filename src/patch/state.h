/* Whether one installed patch is still needed. */
#ifndef DRARBAC_PATCH_STATE_H
#define DRARBAC_PATCH_STATE_H

#include "drarbac/patch/installed.h"
#include "drarbac/patch/lasting.h"
#include "drarbac/rbac/role.h"

/* What the cluster shows of the account that a patch is for. */
struct account_use {
    const struct role_parts *parts;
    const char *problem; /* why the rest is not known, as a clause; or NULL */
    bool exists;
    const char *workload; /* one that names it, such as "Deployment NAME"; or NULL */
    bool is_managed;      /* a workload bears an owner's marks */
    bool is_known;        /* the catalog has a workload's program */
    bool may_get_dra;     /* such a program may `get` a DRA resource */
};

/*
 * Adds the patch to `judged`, with its grants, state and reason. If only what a tenant can make
 * keeps it, it is added in parts, so that the rest can go. `rbac` has the bindings of its account
 * and roles, and `objects` what lasting_add_lookups() added.
 */
void patch_judge(struct arena *arena, struct installed_patch patch, struct account_use use,
                 const struct rbac *rbac, const struct lookups *objects,
                 struct installed_patches *judged);

#endif
