#include "commands.h"
#include "console.h"
#include "inspect.h"
#include "inspect_files.h"
#include "undo.h"
#include "writing.h"

#include "drarbac/api/owner.h"
#include "drarbac/backend/apply.h"
#include "drarbac/base/file.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/yaml.h"
#include "drarbac/report/installed.h"
#include "drarbac/report/text.h"

enum { VALUES_MAX_BYTES = 4 << 20 };

static bool check_mode(const struct arguments *arguments, struct error *error)
{
    bool prints_only = text_equal(arguments->dry_run, "client");

    if (arguments->with_cluster && !prints_only)
        error_set(error, "--with-cluster only reads the cluster, so fix can only print the patch");
    else if (arguments->files.count + arguments->kustomizations.count > 0 && !prints_only)
        error_set(error, "fix -f contacts no cluster, so it can only print the patch");
    else if (arguments->self && !prints_only)
        error_set(error, "an account cannot grant itself what it lacks, so --self can only print "
                         "the patch");
    else if (arguments->output && !writing_is_dry_run(arguments))
        error_set(error, "-o sets the format of a dry run");
    else
        return true;
    return FAIL_HINT(error, "use --dry-run%s", writing_is_dry_run(arguments) ? "=client" : "");
}

static bool rehearse_all(const struct inspection *inspection, struct error *error)
{
    VEC_EACH (const struct patch, patch, &inspection->report.plan.patches)
        if (!apply_rehearse(inspection->cluster, &patch->changes, error))
            return false;
    return true;
}

static bool read_values_file(struct arena *arena, const char *path, struct values_files *files,
                             struct error *error)
{
    struct buf content = {0};
    cJSON *document = NULL;

    if (!file_read(path, VALUES_MAX_BYTES, &content, error))
        return false;
    size_t length = content.length;
    struct yaml_reader *reader = yaml_open(arena, path, buf_take(&content, arena), length);
    do {
        if (!yaml_next(reader, &document, error))
            return false;
        *VEC_PUSH(arena, files) =
            (struct values_file){path, document ? json_adopt(arena, document) : NULL};
        if (document && !cJSON_IsObject(document) && !cJSON_IsNull(document))
            return FAIL(error, "%s is not a map of Helm values", path);
    } while (document);
    return true;
}

/* The values say so in a comment, but they usually go straight into a file. */
static void warn_of_roles_left_out(struct arena *arena, const struct plan *plan)
{
    VEC_EACH (const struct patch, patch, &plan->patches)
        VEC_EACH (const struct change, change, &patch->changes)
            if (change_is_of_role(change) && change->before->namespace)
                console_say("These values cannot hold %s. Apply the plain patch for that.",
                            change_text(arena, change));
}

static int print_patch(struct arena *arena, const struct settings *settings,
                       const struct inspection *inspection)
{
    const struct cluster_report *report = &inspection->report;
    struct error error;
    struct values_files values = {0};

    VEC_EACH (const char *const, path, &settings->arguments->values)
        if (settings->format->is_values && !read_values_file(arena, *path, &values, &error))
            return console_fail(&error);
    const char *text = settings->format->patch(arena, report, &values, &error);
    if (!text)
        return console_fail(&error);
    if (console_would_mask(text)) {
        error_set(&error, "the patch would show a value that the plan marks as sensitive");
        error_set_hint(&error, "take the mark off the names of the account and its namespace, or "
                               "run fix on the cluster after the apply");
        return console_fail(&error);
    }
    console_write_objects(arena, text);
    if (settings->format->is_values)
        warn_of_roles_left_out(arena, &report->plan);
    if (settings->format->is_values && *text && values.count == 0)
        console_say("Add --values with your present values, or Helm will drop any rules that they "
                    "have under this key.");
    if (!text_equal(settings->arguments->dry_run, "server") || report->plan.patches.count == 0)
        return EXIT_OK;
    if (!rehearse_all(inspection, &error))
        return console_fail(&error);
    console_say("The patch can be applied (server dry run).");
    return EXIT_OK;
}

static bool apply_one(struct arena *arena, const struct settings *settings, struct cluster *cluster,
                      const struct patch *patch)
{
    struct page page = console_page(arena, settings->arguments, stdout);
    struct error error;

    if (!writing_make(arena, settings->arguments, cluster, &patch->changes))
        return false;
    bool confirmed = apply_confirm(cluster, patch, &error);
    if (confirmed)
        page_paragraph(&page, TONE_GOOD, "Confirmed",
                       arena_printf(arena, "%s now has %s.",
                                    account_text(arena, patch->principal->account),
                                    permissions_in_prose(arena, &patch->mends)));
    else
        console_fail(&error);
    struct strings undo = undo_commands(
        arena, &patch->changes, invocation_connection_text(arena, &settings->check.invocation));
    VEC_EACH (const char *const, command, &undo)
        page_line(&page, "To undo", *command);
    console_write(stdout, page_take(&page));
    return confirmed;
}

/* A patch that was committed to git is put back as it is there, unless that is changed too. */
static void warn_of_owners(struct page *page, const struct plan *plan)
{
    struct owner owner;

    VEC_EACH (const struct patch, patch, &plan->patches)
        VEC_EACH (const struct change, change, &patch->changes)
            if (!change_holds(change, change->before) &&
                owner_of(page->arena, change->before->object, &owner))
                page_paragraph(page, TONE_DOUBT, "Warning",
                               arena_printf(page->arena,
                                            "%s is managed by %s, which may undo this change. Put "
                                            "the output of --dry-run there too.",
                                            change_text(page->arena, change), owner.text));
}

static int apply_all(struct arena *arena, const struct settings *settings,
                     const struct inspection *inspection)
{
    const struct cluster_report *report = &inspection->report;
    struct page page = console_page(arena, settings->arguments, stderr);
    struct error error;

    page_newline(&page);
    page_write(&page, TONE_STRONG, "Patch");
    page_newline(&page);
    page_block(&page, "  ", format_named(NULL)->patch(arena, report, NULL, &error));
    page_newline(&page);
    report_write_gains(&page, &report->plan);
    warn_of_owners(&page, &report->plan);
    report_write_context(&page, report->context, report->server);
    console_write(stderr, page_take(&page));

    if (!rehearse_all(inspection, &error)) {
        console_fail(&error);
        console_say("Nothing was changed.");
        return EXIT_UNKNOWN;
    }
    int status = writing_ask(arena, settings->arguments, "Apply this patch?");
    if (status != EXIT_OK)
        return status;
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
    if (settings.reads_files)
        inspection = (struct inspection){.report = *inspect_one_environment(arena, &settings)};
    else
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
    if (writing_is_dry_run(arguments))
        status = print_patch(arena, &settings, &inspection);
    else if (report->plan.patches.count > 0)
        status = apply_all(arena, &settings, &inspection);
    if (report->plan.patches.count > 0 && status == EXIT_OK && left != EXIT_OK)
        console_say("The patch does not solve everything above.");
    return status > left ? status : left;
}
