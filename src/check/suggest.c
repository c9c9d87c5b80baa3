#include "drarbac/check/suggest.h"

/* Drops the user's flags that are about other components. */
static void narrow_to(struct arena *arena, struct invocation *next,
                      const struct check_options *options, const struct component *component,
                      struct version release)
{
    next->component = component->name;
    next->all_components = false;
    if (component != check_named_component(options))
        next->vendor = NULL;
    next->targets.count = 0;
    VEC_EACH (const struct target, target, &options->targets)
        if (!release.known && target_is_for(options, target, component))
            *VEC_PUSH(arena, &next->targets) = (struct supposed_version){
                target->component ? component->name : NULL, target->version};
    if (release.known)
        *VEC_PUSH(arena, &next->targets) = (struct supposed_version){component->name, release};
}

static struct invocation changed(struct arena *arena, const struct check_options *options,
                                 const struct suggestion *suggestion)
{
    struct invocation next = invocation_copy(arena, &options->invocation);

    if (next.self)
        next.namespace = NULL;
    if (suggestion->accounts.count > 0) {
        next.accounts = suggestion->accounts;
        next.self = false;
    }
    if (suggestion->component && suggestion->component->name)
        narrow_to(arena, &next, options, suggestion->component, suggestion->release);
    next.allow_writes |= suggestion->allow_writes;
    next.allow_partial |= suggestion->allow_partial;
    next.enable_dra |= suggestion->enable_dra;
    next.with_cluster |= suggestion->with_cluster;
    next.logs |= suggestion->logs;
    return next;
}

const char *suggest_check(struct arena *arena, const struct check_options *options,
                          struct suggestion suggestion)
{
    struct invocation next = changed(arena, options, &suggestion);
    return invocation_text(arena, &next);
}

const char *suggest_fix(struct arena *arena, const struct check_options *options,
                        struct source_abilities abilities, struct suggestion suggestion)
{
    struct invocation next = changed(arena, options, &suggestion);

    next.command = INVOCATION_FIX;
    next.dry_run = !abilities.accepts_changes;
    /* The caller's own credentials cannot grant anything: an admin runs this. */
    if (options->self)
        next.connection.count = 0;
    next.self = false;
    return invocation_text(arena, &next);
}

const char *suggest_prune(struct arena *arena, const struct check_options *options,
                          const struct account *account)
{
    struct invocation next = {.command = INVOCATION_PRUNE,
                              .connection = options->invocation.connection,
                              .catalogs = options->invocation.catalogs};

    if (account)
        *VEC_PUSH(arena, &next.accounts) = *account;
    return invocation_text(arena, &next);
}

bool finding_is_vouched_for(const struct finding *finding)
{
    return finding->install->principal->named || finding->lists_nodes;
}

struct suggestion suggestion_to_grant(struct arena *arena, const struct finding *finding,
                                      const struct permissions *permissions)
{
    const struct install *install = finding->install;
    struct suggestion suggestion = {.component = install->component};
    bool needs_name = install->principal->named || !finding->lists_nodes ||
                      install->component->type == COMPONENT_OTHER;

    VEC_EACH (const struct permission, permission, permissions) {
        needs_name = needs_name || !permission_is_cluster_wide_read(*permission);
        suggestion.allow_writes = suggestion.allow_writes || !verb_is_read(permission->verb);
    }
    if (needs_name && install->principal->has_account)
        *VEC_PUSH(arena, &suggestion.accounts) = install->principal->account;
    return suggestion;
}

void suggest_grant(struct arena *arena, const struct check_options *options,
                   struct source_abilities abilities, const struct finding *finding,
                   struct suggestion suggestion, struct diagnostic *diagnostic)
{
    diagnostic->command = suggest_fix(arena, options, abilities, suggestion);
    if (!finding_is_vouched_for(finding))
        suggest_caution(arena, diagnostic);
}

void suggest_caution(struct arena *arena, struct diagnostic *diagnostic)
{
    if (!diagnostic->names_stranger)
        diagnostic->message = arena_printf(arena,
                                           "%s Caution: anyone may have made that workload. Name "
                                           "its account only if you trust it.",
                                           diagnostic->message);
    diagnostic->names_stranger = true;
}
