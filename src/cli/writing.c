#include "writing.h"

#include "commands.h"
#include "console.h"

#include "drarbac/backend/apply.h"
#include "drarbac/base/interrupt.h"

#include <strings.h>
#include <unistd.h>

bool writing_is_dry_run(const struct arguments *arguments)
{
    return arguments->dry_run && !text_equal(arguments->dry_run, "none");
}

static bool user_agrees(struct arena *arena, const char *question)
{
    char answer[16];

    console_write(stderr, arena_printf(arena, "%s [y/N] ", question));
    if (!interrupt_await_input(STDIN_FILENO) || !fgets(answer, sizeof answer, stdin)) {
        console_write(stderr, "\n");
        return false;
    }
    const char *word = text_trim(arena, answer);
    return strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0;
}

int writing_ask(struct arena *arena, const struct arguments *arguments, const char *question)
{
    struct error error;

    if (arguments->yes)
        return EXIT_OK;
    if (!isatty(STDIN_FILENO)) {
        error_set(&error, "there is no terminal to ask on, so nothing was changed");
        error_set_hint(&error, "add --yes to go ahead, or --dry-run to only look");
        return console_fail(&error);
    }
    if (user_agrees(arena, question))
        return EXIT_OK;
    console_say("Nothing was changed.");
    return EXIT_MISSING;
}

/* Lists the changes that the run has made, and returns how many those are. */
static size_t tell_made(struct page *page, const struct changes *changes, size_t done)
{
    size_t made = 0;

    for (const struct change *change = changes->items; change < changes->items + done; change++) {
        if (change_holds(change, change->before))
            continue;
        page_paragraph(page, TONE_GOOD, change->action == CHANGE_DELETE ? "Deleted" : "Applied",
                       change_text(page->arena, change));
        made++;
    }
    console_write(stdout, page_take(page));
    return made;
}

static void tell_rest(struct page *page, const struct changes *changes,
                      struct apply_progress progress)
{
    for (size_t i = progress.done; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        bool is_unsure = i == progress.done && progress.stop == APPLY_UNSURE;
        if (!change_holds(change, change->before))
            page_paragraph(page, TONE_DOUBT, is_unsure ? "Not known" : "Not done",
                           change_text(page->arena, change));
    }
    console_write(stderr, page_take(page));
    console_say("%s", progress.stop == APPLY_REFUSED
                          ? "This will be refused again until the cause above is mended."
                          : "Run the command again to finish: that is safe.");
}

bool writing_make(struct arena *arena, const struct arguments *arguments, struct cluster *cluster,
                  const struct changes *changes)
{
    struct page out = console_page(arena, arguments, stdout);
    struct page err = console_page(arena, arguments, stderr);
    struct apply_progress progress;
    struct error error;
    bool applied = apply_changes(cluster, changes, &progress, &error);
    size_t made = tell_made(&out, changes, progress.done);

    if (applied)
        return true;
    console_fail(&error);
    if (made == 0 && progress.stop != APPLY_UNSURE)
        console_say("Nothing was changed in this patch.");
    else
        tell_rest(&err, changes, progress);
    return false;
}
