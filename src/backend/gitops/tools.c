/* macOS keeps mkdtemp() among its extensions. */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "tools.h"

#include "drarbac/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *store_without_credentials(struct arena *arena, const char *text)
{
    const char *scheme = strstr(text, "://");
    if (!scheme)
        return text;
    const char *start = scheme + strlen("://");
    const char *host = start;
    for (const char *at = start; *at && *at != '/'; at++)
        if (*at == '@')
            host = at + 1;
    return arena_printf(arena, "%.*s%.*s", (int)(start - text), text, (int)strcspn(host, "?"),
                        host);
}

/* Values may be secret, and a temporary folder's name would make each report differ. */
static const char *shown_word(struct input *input, const char *word)
{
    struct arena *arena = input->arena;
    const char *temporary = strstr(word, input->temporary);

    if (text_starts_with(word, "--set")) {
        const char *key = strchr(word, '=') + 1;
        word = arena_printf(arena, "%.*s=...", (int)(key - word) + (int)strcspn(key, "="), word);
    } else if (temporary) {
        word = arena_printf(arena, "%.*sTEMP%s", (int)(temporary - word), word,
                            temporary + strlen(input->temporary));
    } else if (text_starts_with(word, "--values=")) {
        word = arena_printf(arena, "--values=%s", path_shown(input, strchr(word, '=') + 1));
    }
    return text_shell_quote(arena, store_without_credentials(arena, word));
}

static bool make_temporary(struct input *input, struct error *error)
{
    const char *parent = text_or(getenv("TMPDIR"), "/tmp");
    char *path = arena_printf(input->arena, "%s/kubectl-drarbac-XXXXXX", parent);

    if (input->temporary)
        return true;
    if (!mkdtemp(path))
        return FAIL(error, "no temporary folder can be made in %s: %s", parent, strerror(errno));
    input->temporary = text_or(path_real(input->arena, path), path);
    return temporary_write(path_join(input->arena, input->temporary, "kubeconfig"), "", 0, error);
}

bool tool_run(struct input *input, const struct strings *words, struct output *output,
              struct error *error)
{
    struct arena *arena = input->arena;
    struct strings shown = {0};
    struct process process = {.path = process_find(arena, words->items[0]),
                              .arguments = *words,
                              .output_limit = TOOL_MAX_OUTPUT,
                              .timeout_ms = TOOL_DEADLINE_MS};

    buf_free(&output->text);
    if (!process.path)
        return FAIL(error, "%s is not in PATH", words->items[0]);
    if (++input->programs_run > TOOL_MAX_RUNS)
        return FAIL(error, "the input needs more than the limit of %d commands", TOOL_MAX_RUNS);
    if (!make_temporary(input, error))
        return false;
    strings_add(arena, &process.variables,
                arena_printf(arena, "KUBECONFIG=%s/kubeconfig", input->temporary));
    strings_add(arena, &process.variables, "GIT_TERMINAL_PROMPT=0");

    VEC_EACH (const char *const, word, words)
        strings_add(arena, &shown, shown_word(input, *word));
    const char *command = strings_join(arena, &shown, " ");
    strings_add(arena, &output->commands, command);
    input->options->announce(command);

    struct error cause;
    return process_run(&process, &output->text, &cause) ||
           FAIL(error, "`%s` %s", command, cause.message);
}

const char *temporary_folder(struct input *input, struct error *error)
{
    if (!make_temporary(input, error))
        return NULL;
    const char *path =
        arena_printf(input->arena, "%s/%zu", input->temporary, ++input->temporary_count);
    if (mkdir(path, S_IRWXU) == 0)
        return path;
    error_set(error, "no temporary folder can be made: %s", strerror(errno));
    return NULL;
}

bool temporary_write(const char *path, const char *text, size_t length, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = descriptor < 0 ? NULL : must_allocate(fdopen(descriptor, "w"));
    bool written = file && fwrite(text, 1, length, file) == length;

    if (file && fclose(file) != 0)
        written = false;
    return written || FAIL(error, "a temporary file cannot be written: %s", strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    (void)remove(path);
    return 0;
}

void temporary_remove(struct input *input)
{
    enum { OPEN_FOLDERS = 16 };
    if (input->temporary)
        (void)nftw(input->temporary, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    input->temporary = NULL;
}
