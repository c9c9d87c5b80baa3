#include "commands.h"
#include "console.h"
#include "inspect.h"

#include "drarbac/backend/apply.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/check/suggest.h"
#include "drarbac/report/text.h"

#include <strings.h>
#include <unistd.h>

static bool is_dry_run(const struct arguments *arguments)
{
    return arguments->dry_run && !text_equal(arguments->dry_run, "none");
}

static bool check_mode(const struct arguments *arguments, struct error *error)
{
    bool prints_only = text_equal(arguments->dry_run, "client");

    if (arguments->files.count + arguments->kustomizations.count > 0 && !prints_only)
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

static int print_patch(struct arena *arena, const struct settings *settings,
                       const struct inspection *inspection)
{
    const struct cluster_report *report = &inspection->report;
    struct error error;
    const char *text = settings->format->patch(arena, report, &error);

    if (!text)
        return console_fail(&error);
    console_write(stdout, text);
    VEC_EACH (const struct patch, patch, &report->plan.patches) {
        VEC_EACH (const struct change, change, &patch->changes)
            if (settings->reads_files && !settings->format->is_values && !change->before->object &&
                json_member(change->object, "rules"))
                console_say("If the cluster already has %s, this would replace its rules. "
                            "To keep them, give that role with -f too.",
                            change_text(arena, change));
        if (!text_equal(settings->arguments->dry_run, "server"))
            continue;
        if (!apply_rehearse(inspection->cluster, patch, &error))
            return console_fail(&error);
        console_say("Patch %s can be applied (server dry run)", patch->name);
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

static void tell_progress(struct arena *arena, const struct patch *patch,
                          struct apply_progress progress)
{
    if (progress.done == 0 && !progress.next_is_unsure) {
        console_say("Nothing was changed for %s.", patch->name);
        return;
    }
    for (size_t i = 0; i < patch->changes.count; i++)
        console_say("%s %s.", change_text(arena, &patch->changes.items[i]),
                    i < progress.done ? "was applied"
                    : i == progress.done && progress.next_is_unsure
                        ? "may or may not have been applied"
                        : "was not applied");
    console_say("Run the command again to finish: that is safe.");
}

static bool apply_one(struct arena *arena, const struct settings *settings, struct cluster *cluster,
                      const struct patch *patch)
{
    struct apply_progress progress;
    struct error error;

    if (!apply_patch(cluster, patch, &progress, &error)) {
        console_fail(&error);
        tell_progress(arena, patch, progress);
        return false;
    }
    VEC_EACH (const struct change, change, &patch->changes)
        console_write(stdout, arena_printf(arena, "Applied %s.\n", change_text(arena, change)));
    bool confirmed = apply_confirm(cluster, patch, &error);
    if (confirmed)
        console_write(stdout, arena_printf(arena, "Confirmed: %s now has %s.\n",
                                           account_text(arena, patch->principal->account),
                                           permissions_in_prose(arena, &patch->mends)));
    else
        console_fail(&error);
    for (size_t i = 0; i < patch->changes.count; i += 2) {
        const struct lookup *role = patch->changes.items[i].before;
        const char *undo =
            arena_printf(arena, "kubectl delete %s %s%s%s%s",
                         role->namespace ? "rolebinding,role" : "clusterrolebinding,clusterrole",
                         patch->name, role->namespace ? " -n " : "", text_or(role->namespace, ""),
                         suggest_connection(arena, &settings->check));
        console_write(stdout, arena_printf(arena, "To undo it%s:\n  %s\n",
                                           role->object ? ", and any earlier patch with it" : "",
                                           text_escape(arena, undo)));
    }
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
    page_block(&page, "  ", format_named(NULL)->patch(arena, report, &error));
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
    VEC_EACH (const struct patch, patch, &report->plan.patches)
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

    int left = verdict_exit_status(report->plan.verdict_after);
    int status = EXIT_OK;
    if (report->plan.patches.count == 0)
        console_say("%s", left == EXIT_OK ? "Nothing is missing." : "There is no patch to make.");
    if (is_dry_run(arguments))
        status = print_patch(arena, &settings, &inspection);
    else if (report->plan.patches.count > 0)
        status = apply_all(arena, &settings, &inspection);
    if (report->plan.patches.count > 0 && status == EXIT_OK && left != EXIT_OK)
        console_say("The patch does not settle everything above.");
    return status > left ? status : left;
}
