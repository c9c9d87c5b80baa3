/* What would break an autoscaler that works today. */
#include "stages.h"
#include "suggest.h"

#include "drarbac/check/owner.h"

/* What the scenario would lack, beyond what is already `told`. */
static struct permissions new_gaps(struct arena *arena, struct finding *finding,
                                   const struct scenario *scenario, struct permissions *told)
{
    struct permissions gaps = {0};
    VEC_EACH (const struct demand, demand, &scenario->demands) {
        enum decision decision =
            review_question(arena, &finding->holder->review, demand->permission)->decision;
        if (!demand->condition && decision == DECISION_NOT_ALLOWED &&
            !permissions_have(told, demand->permission)) {
            *VEC_PUSH(arena, &gaps) = demand->permission;
            *VEC_PUSH(arena, told) = demand->permission;
        }
    }
    return gaps;
}

/* `change` begins the sentence. Returns whether there was anything to say. */
static bool warn_of_api(struct check *check, struct finding *finding,
                        const struct scenario *scenario, const char *change)
{
    VEC_EACH (const struct demand, demand, &scenario->demands) {
        const char *why;
        if (demand->condition || !demand->need->api_version ||
            discovery_foresee(check->arena, check->discovery, check->options->catalog,
                              check->options->kubernetes, demand->permission.resource,
                              demand->need->api_version, &why) != SERVING_NO)
            continue;
        remark_add(check->arena, &finding->remarks, REMARK_HEADS_UP, "api-not-served", NULL,
                   "%s would not work here, whatever is granted: %s.", change, why);
        return true;
    }
    return false;
}

static void warn_of_upgrades(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    struct permissions told = {0};
    struct strings told_flags = {0};
    bool told_api = false;

    VEC_EACH (const struct outlook, outlook, &finding->outlooks) {
        if (outlook->enables_dra)
            continue;
        const char *release = version_text(arena, outlook->scenario.release);
        struct permissions gaps = new_gaps(arena, finding, &outlook->scenario, &told);
        const char *flag =
            arena_printf(arena, "--target-version %s=%s", finding->component->name, release);

        if (gaps.count > 0)
            remark_add(arena, &finding->remarks, REMARK_HEADS_UP, "upgrade",
                       suggest_fix_with(check, finding, flag),
                       "Release %s also needs %s. Grant that before you upgrade.", release,
                       permissions_in_prose(arena, &gaps));
        told_api = told_api || warn_of_api(check, finding, &outlook->scenario,
                                           arena_printf(arena, "Release %s", release));
        VEC_EACH (const struct setting, setting, &outlook->scenario.settings) {
            if (!setting->fatal || strings_have(&told_flags, setting->fatal))
                continue;
            strings_add(arena, &told_flags, setting->fatal);
            remark_add(arena, &finding->remarks, REMARK_HEADS_UP, "fatal-flag", NULL,
                       "Release %s exits at start-up on %s. Remove that flag when you upgrade.",
                       release, setting->fatal);
        }
    }
}

static void warn_of_switching_on(struct check *check, struct finding *finding,
                                 const struct setting *dra)
{
    struct arena *arena = check->arena;

    VEC_EACH (const struct outlook, outlook, &finding->outlooks) {
        struct permissions told = {0};
        struct permissions gaps = new_gaps(arena, finding, &outlook->scenario, &told);
        if (!outlook->enables_dra)
            continue;
        warn_of_api(check, finding, &outlook->scenario, "Switching DRA on");
        if (gaps.count > 0)
            remark_add(arena, &finding->remarks, REMARK_HEADS_UP, "enable-dra",
                       suggest_fix_with(check, finding, "--enable-dra"),
                       "With DRA on (%s) it also needs %s. Grant that before you switch it on.",
                       toggle_text(arena, dra->toggle), permissions_in_prose(arena, &gaps));
    }
}

static void warn_of_chart_trap(struct check *check, struct finding *finding,
                               const struct setting *dra)
{
    const cJSON *object = finding->workload.object;
    struct origin origin = origin_of(check->arena, finding, object);
    struct owner owner;

    /* kops ships its own copy of the chart's output, which never had the variable. */
    if (dra->given || !origin.known || !origin.known->trap || !origin.version.known ||
        !version_within(origin.version, origin.known->trap_from, (struct version){0}) ||
        (owner_of(check->arena, object, &owner) && owner.kind == OWNER_KOPS))
        return;
    remark_add(check->arena, &finding->remarks, REMARK_HEADS_UP, "chart-trap", NULL, "%s",
               origin.known->trap);
}

void stage_heads_up(struct check *check, struct finding *finding)
{
    const struct setting *dra = scenario_setting(&finding->scenario, DRA_SWITCH);

    if (finding->verdict == VERDICT_OK)
        warn_of_upgrades(check, finding);
    if (dra && finding->verdict == VERDICT_OK)
        warn_of_switching_on(check, finding, dra);
    if (dra)
        warn_of_chart_trap(check, finding, dra);
}
