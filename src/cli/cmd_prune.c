#include "commands.h"
#include "console.h"
#include "inspect.h"
#include "writing.h"

#include "drarbac/backend/apply.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/check/run.h"
#include "drarbac/report/installed.h"

struct pruning {
    struct arena *arena;
    struct settings settings;
    const char *context;
    struct client *client;
    struct cluster *cluster;
    struct installed_patches patches;
};

static void log_line(void *context, const char *line)
{
    (void)context;
    console_say("%s", line);
}

static bool open_cluster(struct pruning *pruning, struct error *error)
{
    const struct settings *settings = &pruning->settings;
    const struct kubeconfig *config = inspect_prepare(pruning->arena, settings, error);

    if (!config)
        return false;
    pruning->context = text_or(settings->connection.context, kubeconfig_current_context(config));
    pruning->client = client_open(pruning->arena, config, &settings->connection,
                                  (struct client_log){log_line, NULL}, error);
    if (pruning->client)
        pruning->cluster = cluster_new(pruning->arena, pruning->client, settings->check.catalog);
    return pruning->client != NULL;
}

static bool find_patches(const struct pruning *pruning, struct installed_patches *patches,
                         struct error *error)
{
    struct source source = cluster_source(pruning->cluster);
    return check_patches(pruning->arena, &pruning->settings.check, &source, patches, error);
}

/* What would be deleted of a patch, each object with its version, as one text to compare. */
static const char *deletions_text(struct arena *arena, const struct installed_patch *patch)
{
    struct changes changes = plan_prune(arena, patch);
    struct buf text = {0};

    VEC_EACH (const struct change, change, &changes)
        buf_printf(&text, "%s %s\n", change_text(arena, change),
                   text_or(json_string(change->before->object, "metadata.resourceVersion"), ""));
    return buf_take(&text, arena);
}

/* While a prompt waits, an account may come back, or an install's role may lose a rule. */
static bool check_still_safe(struct arena *arena, const struct installed_patch *patch,
                             const struct installed_patches *now, struct error *error)
{
    VEC_EACH (const struct installed_patch, same, now)
        if (text_equal(same->name, patch->name) &&
            text_equal(deletions_text(arena, same), deletions_text(arena, patch)))
            return true;
    error_set(error, "the cluster has changed since the list was made, so %s was not removed",
              patch->name);
    return FAIL_HINT(error, "run the command again");
}

/* Those that can be removed. Each of the others is explained, and sets `status`. */
static struct installed_patches rehearse_all(const struct pruning *pruning, int *status)
{
    bool asks_server = !text_equal(pruning->settings.arguments->dry_run, "client");
    struct installed_patches ready = {0};
    struct error error;

    VEC_EACH (const struct installed_patch, patch, &pruning->patches) {
        struct changes changes = plan_prune(pruning->arena, patch);
        if (changes.count == 0 || interrupt_signal())
            continue;
        if (asks_server && !apply_rehearse(pruning->cluster, &changes, &error))
            *status = console_fail(&error);
        else
            *VEC_PUSH(pruning->arena, &ready) = *patch;
    }
    return ready;
}

/* A patch that cannot be removed does not hold up the others. */
static int remove_all(const struct pruning *pruning)
{
    struct arena *arena = pruning->arena;
    const struct arguments *arguments = pruning->settings.arguments;
    int status = EXIT_OK;
    const struct installed_patches ready = rehearse_all(pruning, &status);
    const char *amount =
        arena_printf(arena, "%zu patch%s", ready.count, ready.count == 1 ? "" : "es");
    struct installed_patches now = ready;
    struct error error;

    if (ready.count == 0 || interrupt_signal())
        return EXIT_UNKNOWN;
    if (writing_is_dry_run(arguments)) {
        console_say("%s would be removed (%s dry run).", amount, arguments->dry_run);
        return status;
    }
    int answer = writing_ask(arena, arguments, arena_printf(arena, "Remove %s?", amount));
    if (answer != EXIT_OK)
        return answer;
    if (!arguments->yes && !find_patches(pruning, &now, &error))
        return console_fail(&error);
    VEC_EACH (const struct installed_patch, patch, &ready) {
        struct changes changes = plan_prune(arena, patch);
        if (interrupt_signal())
            return EXIT_UNKNOWN;
        if (!check_still_safe(arena, patch, &now, &error))
            status = console_fail(&error);
        else if (!writing_make(arena, arguments, pruning->cluster, &changes))
            status = EXIT_UNKNOWN;
    }
    return status;
}

int prune_command(struct arena *arena, const struct arguments *arguments)
{
    struct pruning pruning = {.arena = arena};
    struct page page = console_page(arena, arguments, stdout);
    struct error error;
    size_t removable = 0;
    bool is_in_doubt = false;

    if (!settings_resolve(arena, arguments, &pruning.settings, &error) ||
        !open_cluster(&pruning, &error) || !find_patches(&pruning, &pruning.patches, &error))
        return interrupt_signal() ? EXIT_UNKNOWN : console_fail(&error);
    report_write_context(&page, pruning.context, client_server(pruning.client));
    report_write_installed(&page, &pruning.patches);
    console_write(stdout, page_take(&page));

    VEC_EACH (const struct installed_patch, patch, &pruning.patches) {
        removable += patch_is_removable(patch);
        is_in_doubt = is_in_doubt || patch->state == PATCH_UNKNOWN;
    }
    if (removable == 0)
        console_say("%s", pruning.patches.count > 0 ? "No patch is known to be safe to remove."
                                                    : "No patch was found.");
    int status = removable > 0 ? remove_all(&pruning) : EXIT_OK;
    return is_in_doubt ? EXIT_UNKNOWN : status;
}
