#include "commands.h"
#include "console.h"
#include "inspect.h"

#include "drarbac/backend/apply.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/check/owner.h"
#include "drarbac/check/patch.h"
#include "drarbac/report/report.h"

#include <strings.h>
#include <unistd.h>

static bool is_dry_run(const struct arguments *arguments)
{
    return arguments->dry_run && !text_equal(arguments->dry_run, "none");
}

static bool check_mode(const struct arguments *arguments, struct error *error)
{
    bool prints_only = text_equal(arguments->dry_run, "client");

    if (arguments->files.count > 0 && !prints_only)
        error_set(error, "fix -f contacts no cluster, so it can only print the patch");
    else if (arguments->self && !prints_only)
        error_set(error, "an account cannot grant itself what it lacks, so --self can only print "
                         "the patch");
    else if (arguments->output && !is_dry_run(arguments))
        error_set(error, "-o sets the format of a dry run");
    else
        return true;
    return FAIL_HINT(error, "use --dry-run%s", is_dry_run(arguments) ? "=client" : "");
}

static const char *values_of(struct arena *arena, const struct cluster_report *report,
                             struct error *error)
{
    const struct patch *patch = &report->patches.items[0];
    const char *key = NULL;

    if (report->patches.count > 1) {
        error_set(error, "%zu accounts have gaps, and values are for one release",
                  report->patches.count);
        error_set_hint(error, "pick one with --component or --service-account");
        return NULL;
    }
    VEC_EACH (const struct finding, finding, &report->findings) {
        if (finding->holder != patch->holder || finding_gaps(arena, finding).count == 0)
            continue;
        key = origin_rules_key(arena, &finding->origin, error);
        if (!key) {
            error_prefix(error, "there are no Helm values for %s", finding_text(arena, finding));
            error_set_hint(error,
                           "leave out -o helm-values: the plain patch survives Helm upgrades");
            return NULL;
        }
    }
    return key ? helm_values(arena, key, &patch->grants) : NULL;
}

static int print_patch(struct arena *arena, const struct arguments *arguments,
                       const struct inspection *inspection)
{
    const struct cluster_report *report = &inspection->report;
    struct error error;

    const char *text = text_equal(arguments->output, "helm-values")
                           ? values_of(arena, report, &error)
                       : text_equal(arguments->output, "json") ? patches_json(arena, report)
                                                               : patches_yaml(arena, report);
    if (!text)
        return console_fail(&error);
    console_write(stdout, text);
    VEC_EACH (const struct patch, patch, &report->patches)
        if (arguments->files.count > 0 && !patch->holder->own_role->object &&
            !text_equal(arguments->output, "helm-values"))
            console_say("If the cluster already has ClusterRole %s, this would replace its rules. "
                        "To keep them, give that role with -f too.",
                        patch->name);
    if (!text_equal(arguments->dry_run, "server"))
        return EXIT_OK;

    VEC_EACH (const struct patch, patch, &report->patches) {
        if (!apply_rehearse(inspection->cluster, patch, &error))
            return console_fail(&error);
        console_say("ClusterRole and ClusterRoleBinding %s can be applied (server dry run)",
                    patch->name);
    }
    return EXIT_OK;
}

static bool user_agrees(struct arena *arena)
{
    char answer[16];

    console_write(stderr, "Apply this patch? [y/N] ");
    if (!interrupt_await_input(STDIN_FILENO) || !fgets(answer, sizeof answer, stdin)) {
        console_write(stderr, "\n");
        return false;
    }
    const char *word = text_trim(arena, answer);
    return strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0;
}

static void tell_progress(const struct patch *patch, struct apply_progress progress)
{
    static const char *const states[] = {[WRITE_NOT_DONE] = "was not applied",
                                         [WRITE_UNSURE] = "may or may not have been applied",
                                         [WRITE_DONE] = "was applied"};
    if (progress.role == WRITE_NOT_DONE) {
        console_say("Nothing was changed for %s.", patch->name);
        return;
    }
    console_say("ClusterRole %s %s; its ClusterRoleBinding %s.", patch->name, states[progress.role],
                states[progress.binding]);
    console_say("Run the command again to finish: that is safe.");
}

static bool apply_one(struct arena *arena, const struct settings *settings, struct cluster *cluster,
                      const struct patch *patch)
{
    struct apply_progress progress;
    struct error error;

    if (!apply_patch(cluster, patch, &progress, &error)) {
        console_fail(&error);
        tell_progress(patch, progress);
        return false;
    }
    console_write(stdout, arena_printf(arena, "Applied ClusterRole and ClusterRoleBinding %s.\n",
                                       patch->name));
    bool confirmed = apply_confirm(cluster, patch, &error);
    if (confirmed)
        console_write(stdout, arena_printf(arena, "Confirmed: %s now has %s.\n",
                                           account_text(arena, patch->holder->review.account),
                                           permissions_in_prose(arena, &patch->gaps)));
    else
        console_fail(&error);
    console_write(
        stdout,
        arena_printf(
            arena, "To undo it%s:\n  %s\n",
            patch->holder->own_role->object ? ", and any earlier patch with it" : "",
            text_escape(arena, patch_undo_command(arena, patch->name, &settings->check.scope))));
    return confirmed;
}

static int apply_all(struct arena *arena, const struct settings *settings,
                     const struct inspection *inspection)
{
    const struct arguments *arguments = settings->arguments;
    const struct cluster_report *report = &inspection->report;
    struct page page = console_page(arena, arguments, stderr);
    struct error error;

    page_newline(&page);
    page_write(&page, TONE_STRONG,
               arena_printf(arena, "Patch for context %s (%s)", text_or(report->context, "(none)"),
                            report->server));
    page_newline(&page);
    page_block(&page, "  ", patches_yaml(arena, report));
    page_newline(&page);
    console_write(stderr, page_take(&page));

    if (!arguments->yes && !isatty(STDIN_FILENO)) {
        error_set(&error, "there is no terminal to ask on, so nothing was changed");
        error_set_hint(&error, "add --yes to apply the patch, or --dry-run to print it");
        return console_fail(&error);
    }
    if (!arguments->yes && !user_agrees(arena)) {
        console_say("Nothing was changed.");
        return EXIT_MISSING;
    }
    VEC_EACH (const struct patch, patch, &report->patches)
        if (!apply_one(arena, settings, inspection->cluster, patch))
            return EXIT_UNKNOWN;
    return EXIT_OK;
}

int fix_command(struct arena *arena, const struct arguments *arguments)
{
    struct settings settings;
    struct inspection inspection;
    struct error error;

    if (!check_mode(arguments, &error) || !settings_resolve(arena, arguments, &settings, &error))
        return console_fail(&error);
    inspect(arena, &settings, &inspection);
    if (interrupt_signal())
        return EXIT_UNKNOWN;

    const struct cluster_report *report = &inspection.report;
    if (report->error)
        return console_fail(report->error);
    struct page page = console_page(arena, arguments, stderr);
    report_write_brief(&page, report);
    console_write(stderr, page_take(&page));

    int left = verdict_exit_status(report->verdict_after_fix);
    int status = EXIT_OK;
    if (report->patches.count == 0)
        console_say("%s", left == EXIT_OK ? "Nothing is missing." : "There is no patch to make.");
    else if (is_dry_run(arguments))
        status = print_patch(arena, arguments, &inspection);
    else
        status = apply_all(arena, &settings, &inspection);
    if (report->patches.count > 0 && status == EXIT_OK && left != EXIT_OK)
        console_say("The patch does not settle everything above.");
    return status > left ? status : left;
}
