#include "suggest.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/product.h"

/* `account` and `component` narrow the command, and may be NULL. */
static const char *fix_command(const struct check *check, const struct account *account,
                               const struct component *component, const char *flag)
{
    const struct check_options *options = check->options;
    struct arena *arena = check->arena;
    struct buf command = {0};

    buf_add(&command, PRODUCT_COMMAND " fix");
    if (!check->source->abilities.proves_absence)
        buf_add(&command, " --dry-run");
    /* The caller's own credentials cannot grant anything: an admin runs this. */
    if (!options->self)
        VEC_EACH (const char *const, word, &options->scope)
            buf_printf(&command, " %s", *word);
    if (options->namespace && !options->self)
        buf_printf(&command, " -n %s", text_shell_quote(arena, options->namespace));
    if (account)
        buf_printf(&command, " --service-account %s", account_text(arena, *account));
    else
        VEC_EACH (const struct account, named, &options->accounts)
            buf_printf(&command, " --service-account %s", account_text(arena, *named));
    if (component && component->name)
        buf_printf(&command, " --component %s", component->name);
    VEC_EACH (const struct target, target, &options->targets)
        if (!component || !target->component || target->component == component)
            buf_printf(&command, " --target-version %s%s%s",
                       target->component ? target->component->name : "",
                       target->component ? "=" : "", version_text(arena, target->version));
    if (options->kubernetes.known)
        buf_printf(&command, " --target-version kubernetes=%s",
                   version_text(arena, options->kubernetes));
    if (options->enable_dra)
        buf_add(&command, " --enable-dra");
    if (options->dra_only)
        buf_add(&command, " --dra-only");
    if (flag)
        buf_printf(&command, " %s", flag);
    return buf_take(&command, arena);
}

static const struct account *named_account(const struct holder *holder)
{
    return holder->named && holder->has_account ? &holder->review.account : NULL;
}

const char *suggest_fix(const struct check *check)
{
    return fix_command(check, check->options->self ? named_account(check->holders.items[0]) : NULL,
                       check->options->component, NULL);
}

const char *suggest_fix_of_account(const struct check *check, const struct finding *finding)
{
    return fix_command(check, &finding->holder->review.account, check->options->component, NULL);
}

const char *suggest_fix_with(const struct check *check, const struct finding *finding,
                             const char *flag)
{
    return fix_command(check, named_account(finding->holder), finding->component, flag);
}
