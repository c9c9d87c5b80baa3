/* What would break an install that works today. */
#include "stages.h"

#include "drarbac/api/owner.h"
#include "drarbac/catalog/apis.h"
#include "drarbac/check/suggest.h"

/* What the upgrade would lack, beyond what is already `told`. */
static struct permissions new_gaps(struct arena *arena, const struct review *review,
                                   const struct upgrade *upgrade, struct permissions *told)
{
    struct permissions gaps = {0};

    VEC_EACH (const struct requirement, requirement, &upgrade->added) {
        struct permission permission = requirement->permission;
        if (review_decision(review, permission) == DECISION_NOT_ALLOWED &&
            !requirement_alternative(requirement, review) && !permissions_have(told, permission)) {
            *VEC_PUSH(arena, &gaps) = permission;
            *VEC_PUSH(arena, told) = permission;
        }
    }
    return gaps;
}

/* Why the cluster does not serve an API that the upgrade would read, or NULL. */
static const char *unserved_api(const struct context *context, const struct upgrade *upgrade)
{
    VEC_EACH (const struct requirement, requirement, &upgrade->added) {
        const char *why;
        if (requirement->need->api_version &&
            discovery_foresee(context->arena, context->discovery, context->options->catalog,
                              context->options->kubernetes, requirement->permission.resource,
                              requirement->need->api_version, &why) == SERVING_NO)
            return why;
    }
    return NULL;
}

/* Where the API is not served, `fix` would only report that no grant can help. */
static void advise_grant(const struct context *context, const struct finding *finding,
                         const struct upgrade *upgrade, struct diagnostic *diagnostic)
{
    const struct principal *principal = finding->install->principal;
    struct suggestion suggestion =
        suggestion_to_grant(context->arena, finding, &diagnostic->permissions);
    bool needs_name = false;

    VEC_EACH (const struct permission, gap, &diagnostic->permissions)
        needs_name |= requirements_find(&upgrade->added, *gap)->origin != ORIGIN_CATALOG;
    if (needs_name && principal->has_account && suggestion.accounts.count == 0)
        *VEC_PUSH(context->arena, &suggestion.accounts) = principal->account;
    if (upgrade->enables_dra)
        suggestion.enable_dra = true;
    else
        suggestion.release = upgrade->release;
    if (!unserved_api(context, upgrade))
        suggest_grant(context->arena, context->options, context->abilities, finding, suggestion,
                      diagnostic);
}

static void warn_of_releases(const struct context *context, const struct assessment *assessment,
                             const struct finding *finding, struct diagnostics *said)
{
    struct arena *arena = context->arena;
    struct permissions told = {0};
    struct strings told_flags = {0};

    VEC_EACH (const struct upgrade, upgrade, &assessment->upgrades) {
        if (upgrade->enables_dra)
            continue;
        const char *release = version_text(arena, upgrade->release);
        const char *unserved = unserved_api(context, upgrade);
        struct permissions gaps = new_gaps(arena, assessment->review, upgrade, &told);

        if (gaps.count > 0) {
            struct diagnostic *diagnostic =
                diagnostic_add(arena, said, DIAGNOSTIC_UPGRADE,
                               "Release %s also needs %s. Grant that before you upgrade.", release,
                               permissions_in_prose(arena, &gaps));
            diagnostic->permissions = gaps;
            advise_grant(context, finding, upgrade, diagnostic);
        }
        if (unserved && !diagnostics_find(said, DIAGNOSTIC_FUTURE_API_NOT_SERVED))
            diagnostic_add(arena, said, DIAGNOSTIC_FUTURE_API_NOT_SERVED,
                           "Release %s would not work here, whatever is granted: %s.", release,
                           unserved);
        VEC_EACH (const char *const, flag, &upgrade->fatal) {
            if (!strings_have(&told_flags, *flag))
                diagnostic_add(
                    arena, said, DIAGNOSTIC_FUTURE_FATAL_FLAG,
                    "Release %s exits at start-up on %s. Remove that flag when you upgrade.",
                    release, *flag);
            strings_add(arena, &told_flags, *flag);
        }
    }
}

static void warn_of_switching_on(const struct context *context, const struct assessment *assessment,
                                 const struct finding *finding, const struct upgrade *upgrade,
                                 struct diagnostics *said)
{
    struct arena *arena = context->arena;
    const struct chart_origin *origin = &finding->origin;
    const char *unserved = unserved_api(context, upgrade);
    struct permissions told = {0};
    struct permissions gaps = new_gaps(arena, assessment->review, upgrade, &told);
    bool has_advice =
        origin->known && origin->known->dra_advice && origin->version.known &&
        version_within(origin->version, origin->known->dra_advice_from, (struct version){0});

    if (unserved)
        diagnostic_add(arena, said, DIAGNOSTIC_FUTURE_API_NOT_SERVED,
                       "Switching DRA on would not work here, whatever is granted: %s.", unserved);
    if (gaps.count == 0)
        return;
    struct diagnostic *diagnostic = diagnostic_add(
        arena, said, DIAGNOSTIC_ENABLE_DRA, "With DRA on (%s) it also needs %s.%s%s%s",
        switch_text(arena, finding->dra->which), permissions_in_prose(arena, &gaps),
        unserved ? "" : " Grant that before you switch it on.", has_advice ? " " : "",
        has_advice ? origin->known->dra_advice : "");
    diagnostic->permissions = gaps;
    advise_grant(context, finding, upgrade, diagnostic);
}

static void warn_of_chart_trap(struct arena *arena, const struct finding *finding,
                               struct diagnostics *said)
{
    const struct chart_origin *origin = &finding->origin;
    const struct chart *chart = origin->known;
    struct owner owner;

    /* kops ships its own copy of the chart's output, which never had the variable. */
    if (finding->dra && !finding->dra->given && chart && chart->trap && origin->version.known &&
        version_within(origin->version, chart->trap_from, chart->trap_until) &&
        !(owner_of(arena, finding->install->workload.object, &owner) && owner.kind == OWNER_KOPS))
        diagnostic_add(arena, said, DIAGNOSTIC_CHART_TRAP, "%s", chart->trap);
}

struct diagnostics heads_up_describe(const struct context *context,
                                     const struct assessment *assessment,
                                     const struct finding *finding)
{
    struct diagnostics said = {0};

    if (finding->verdict == VERDICT_OK && assessment->review) {
        warn_of_releases(context, assessment, finding, &said);
        VEC_EACH (const struct upgrade, upgrade, &assessment->upgrades)
            if (upgrade->enables_dra)
                warn_of_switching_on(context, assessment, finding, upgrade, &said);
    }
    if (finding->install->workload.object)
        warn_of_chart_trap(context->arena, finding, &said);
    return said;
}
