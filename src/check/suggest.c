#include "drarbac/check/suggest.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/product.h"

static void add_switch(struct buf *command, bool on, const char *flag)
{
    if (on)
        buf_printf(command, " %s", flag);
}

static void add_selection(struct arena *arena, struct buf *command,
                          const struct check_options *options, const struct suggestion *suggestion)
{
    const struct accounts *accounts =
        suggestion->accounts.count > 0 ? &suggestion->accounts : &options->accounts;
    const struct component *component = suggestion->component && suggestion->component->name
                                            ? suggestion->component
                                            : options->component;

    if (options->namespace && !options->self)
        buf_printf(command, " -n %s", text_shell_quote(arena, options->namespace));
    VEC_EACH (const struct account, account, accounts)
        buf_printf(command, " --service-account %s",
                   text_shell_quote(arena, account_text(arena, *account)));
    if (component)
        buf_printf(command, " --component %s", component->name);
    if (options->vendor && (!component || component == check_named_component(options)))
        buf_printf(command, " --vendor %s", text_shell_quote(arena, options->vendor->name));
    add_switch(command, options->all_components && !component, "--all-components");
    VEC_EACH (const struct target, target, &options->targets)
        if (!component || !target->component || target->component == component)
            buf_printf(command, " --target-version %s%s%s",
                       target->component ? target->component->name : "",
                       target->component ? "=" : "", version_text(arena, target->version));
    if (options->kubernetes.known)
        buf_printf(command, " --target-version kubernetes=%s",
                   version_text(arena, options->kubernetes));
}

static const char *finish(struct arena *arena, struct buf *command,
                          const struct check_options *options, const struct suggestion *suggestion)
{
    add_selection(arena, command, options, suggestion);
    add_switch(command, options->enable_dra, "--enable-dra");
    add_switch(command, options->filter.dra_only, "--dra-only");
    add_switch(command, options->filter.reads_only, "--reads-only");
    add_switch(command, options->ignore_other_identity, "--ignore-other-identity");
    add_switch(command, suggestion->flag != NULL, suggestion->flag);
    add_switch(command, options->allow_writes || suggestion->allow_writes, "--allow-writes");
    add_switch(command, options->has_program_flags, "--");
    VEC_EACH (const char *const, word, &options->program_flags)
        buf_printf(command, " %s", text_shell_quote(arena, *word));
    return buf_take(command, arena);
}

static void add_scope(struct buf *command, const struct check_options *options)
{
    VEC_EACH (const char *const, word, &options->scope)
        buf_printf(command, " %s", *word);
}

const char *suggest_check(struct arena *arena, const struct check_options *options,
                          struct suggestion suggestion)
{
    struct buf command = {0};

    buf_add(&command, PRODUCT_COMMAND " check");
    add_scope(&command, options);
    add_switch(&command, options->self && suggestion.accounts.count == 0, "--self");
    return finish(arena, &command, options, &suggestion);
}

const char *suggest_fix(struct arena *arena, const struct check_options *options,
                        struct source_abilities abilities, struct suggestion suggestion)
{
    struct buf command = {0};

    buf_add(&command, PRODUCT_COMMAND " fix");
    add_switch(&command, !abilities.accepts_changes, "--dry-run");
    /* The caller's own credentials cannot grant anything: an admin runs this. */
    VEC_EACH (const char *const, word, &options->scope)
        if (!options->self || text_starts_with(*word, "--log-file") ||
            text_starts_with(*word, "--catalog"))
            buf_printf(&command, " %s", *word);
    return finish(arena, &command, options, &suggestion);
}

struct suggestion suggestion_to_grant(struct arena *arena, const struct install *install,
                                      const struct permissions *permissions)
{
    struct suggestion suggestion = {.component = install->component};
    bool needs_name = install->principal->named || install->component->type == COMPONENT_OTHER;

    VEC_EACH (const struct permission, permission, permissions) {
        needs_name = needs_name || !permission_is_cluster_wide_read(*permission);
        suggestion.allow_writes = suggestion.allow_writes || !verb_is_read(permission->verb);
    }
    if (needs_name && install->principal->has_account)
        *VEC_PUSH(arena, &suggestion.accounts) = install->principal->account;
    return suggestion;
}

const char *suggest_connection(struct arena *arena, const struct check_options *options)
{
    struct buf flags = {0};
    VEC_EACH (const char *const, word, &options->scope)
        if (!text_starts_with(*word, "--catalog") && !text_starts_with(*word, "--log") &&
            !text_starts_with(*word, "--from-rbac"))
            buf_printf(&flags, " %s", *word);
    return buf_take(&flags, arena);
}

const char *suggest_prune(struct arena *arena, const struct check_options *options,
                          const struct account *account)
{
    return arena_printf(arena, PRODUCT_COMMAND " prune%s%s%s", suggest_connection(arena, options),
                        account ? " --service-account " : "",
                        account ? account_text(arena, *account) : "");
}
