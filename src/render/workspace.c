/* macOS keeps mkdtemp() among its extensions. */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "workspace.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/digest.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/path.h"
#include "drarbac/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_COMPLAINT = 600 };

struct outcome *outcome_for(struct job *job, const char *key)
{
    struct arena *lasting = job->input->arena;
    const char *digest = digest_hex(job->arena, key);
    struct outcome *outcome = map_get(&job->renderer->outcomes, digest);

    if (!outcome)
        map_put(lasting, &job->renderer->outcomes, arena_strdup(lasting, digest),
                outcome = arena_alloc(lasting, sizeof *outcome));
    return outcome;
}

void outcome_finish(struct job *job, struct outcome *outcome, bool succeeded)
{
    outcome->is_done = true;
    outcome->failure = succeeded ? NULL : arena_strdup(job->input->arena, job->error.message);
}

bool outcome_use(struct job *job, const struct outcome *outcome)
{
    VEC_EACH (const char *const, command, &outcome->commands)
        strings_add_once(job->arena, &job->rendering->commands, *command);
    return !outcome->failure || FAIL(&job->error, "%s", outcome->failure);
}

/* The bytes at and below a path, which goes too if `removes`. No link is followed. */
static size_t sweep(const char *path, bool removes)
{
    struct arena scratch = {0};
    struct strings names = {0};
    struct stat status;

    if (lstat(path, &status) != 0)
        return 0;
    size_t bytes = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    /* An archive or a clone may hold a folder that its owner may not write to. */
    if (S_ISDIR(status.st_mode) && chmod(path, S_IRWXU) == 0 && path_list(&scratch, path, &names))
        VEC_EACH (const char *const, name, &names)
            bytes += sweep(path_join(&scratch, path, *name), removes);
    if (removes)
        (void)remove(path);
    arena_free(&scratch);
    return bytes;
}

static void clean_up(void *folder)
{
    sweep(folder, true);
}

/* The logins to registries stay where they are. Helm reads them, and puts them in no chart. */
static void add_logins(struct arena *arena, struct strings *variables)
{
    const char *home = text_or(getenv("HOME"), "/");
#ifdef __APPLE__
    const char *settings = path_join(arena, home, "Library/Preferences");
#else
    const char *settings = path_join(arena, home, ".config");
#endif
    const char *helm =
        text_or(getenv("HELM_CONFIG_HOME"),
                path_join(arena, text_or(getenv("XDG_CONFIG_HOME"), settings), "helm"));
    const char *registries =
        text_or(getenv("HELM_REGISTRY_CONFIG"), path_join(arena, helm, "registry/config.json"));

    if (path_is_file(registries))
        strings_add(arena, variables, arena_printf(arena, "HELM_REGISTRY_CONFIG=%s", registries));
    strings_add(arena, variables,
                arena_printf(arena, "DOCKER_CONFIG=%s",
                             text_or(getenv("DOCKER_CONFIG"), path_join(arena, home, ".docker"))));
}

static struct strings clean_environment(struct arena *arena, const char *folder)
{
    static const char *const passed[] = {"PATH",     "HTTPS_PROXY",   "HTTP_PROXY",
                                         "NO_PROXY", "https_proxy",   "http_proxy",
                                         "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"};
    struct strings variables = {0};

    for (size_t i = 0; i < COUNT_OF(passed); i++)
        if (getenv(passed[i]))
            strings_add(arena, &variables,
                        arena_printf(arena, "%s=%s", passed[i], getenv(passed[i])));
    strings_add(arena, &variables, arena_printf(arena, "HOME=%s/home", folder));
    strings_add(arena, &variables, arena_printf(arena, "TMPDIR=%s/home", folder));
    /* With no cluster, a chart's `lookup` finds nothing. */
    strings_add(arena, &variables, arena_printf(arena, "KUBECONFIG=%s/home/kubeconfig", folder));
    strings_add(arena, &variables, arena_printf(arena, "HELM_PLUGINS=%s/home/no-plugins", folder));
    strings_add(arena, &variables, "GIT_TERMINAL_PROMPT=0");
    strings_add(arena, &variables, "GIT_ALLOW_PROTOCOL=https:http:ssh");
    add_logins(arena, &variables);
    return variables;
}

static bool open_workspace(struct job *job)
{
    struct renderer *renderer = job->renderer;
    struct arena *lasting = job->input->arena;
    const char *parent = text_or(getenv("TMPDIR"), "/tmp");
    char *path = arena_printf(lasting, "%s/kubectl-drarbac-XXXXXX", parent);

    interrupt_insist();
    if (!mkdtemp(path))
        return FAIL(&job->error, "no temporary folder can be made in %s: %s", parent,
                    strerror(errno));
    renderer->folder = text_or(path_real(lasting, path), path);
    renderer->variables = clean_environment(lasting, renderer->folder);
    arena_defer(lasting, clean_up, path);
    return workspace_write(job, path_join(job->arena, renderer->folder, "home/kubeconfig"), "", 0);
}

const char *workspace_folder(struct job *job)
{
    struct renderer *renderer = job->renderer;

    if (!renderer->folder && !open_workspace(job))
        return NULL;
    const char *path =
        arena_printf(job->arena, "%s/%zu", renderer->folder, ++renderer->folders_made);
    if (mkdir(path, S_IRWXU) == 0)
        return path;
    error_set(&job->error, "no temporary folder can be made: %s", strerror(errno));
    return NULL;
}

static bool is_within_disk_limit(struct job *job)
{
    return job->renderer->bytes_on_disk <= RENDER_MAX_DISK ||
           FAIL(&job->error, "rendering needs more than the limit of %d MiB of disk",
                RENDER_MAX_DISK >> 20);
}

static void make_folders_above(struct job *job, const char *path)
{
    const char *folder = path_folder(job->arena, path);

    if (mkdir(folder, S_IRWXU) == 0 || errno != ENOENT)
        return;
    make_folders_above(job, folder);
    (void)mkdir(folder, S_IRWXU);
}

bool workspace_write(struct job *job, const char *path, const char *text, size_t length)
{
    job->renderer->bytes_on_disk += length;
    if (interrupt_signal())
        return FAIL(&job->error, "interrupted");
    if (!is_within_disk_limit(job))
        return false;
    make_folders_above(job, path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = descriptor < 0 ? NULL : must_allocate(fdopen(descriptor, "w"));
    bool written = file && fwrite(text, 1, length, file) == length;

    if (file && fclose(file) != 0)
        written = false;
    return written || FAIL(&job->error, "a temporary file cannot be written: %s", strerror(errno));
}

bool workspace_copy(struct job *job, struct file *file, const char *path)
{
    struct buf content = {0};
    bool copied = file_load(job->input, file, &content, &job->error) &&
                  workspace_write(job, path, buf_text(&content), content.length);
    buf_free(&content);
    return copied;
}

void workspace_remove(struct job *job, const char *folder)
{
    size_t bytes = folder ? sweep(folder, true) : 0;
    size_t *total = &job->renderer->bytes_on_disk;
    *total -= bytes < *total ? bytes : *total;
}

/* The name of a temporary folder would make each report differ, and tell the reader nothing. */
static const char *shown(struct job *job, const char *text, struct stand_in place)
{
    struct arena *arena = job->arena;

    if (place.original) {
        const char *original = input_shown(job->input, arena, place.original);
        text = text_replace(arena, text, arena_printf(arena, "%s/", place.folder),
                            text_equal(original, ".") ? "" : arena_printf(arena, "%s/", original));
        text = text_replace(arena, text, place.folder, original);
    }
    text = text_replace(arena, text_replace(arena, text, place.folder, "TEMP"),
                        job->renderer->folder, "TEMP");
    return text_without_credentials(arena, text);
}

/* The tools put warnings first and the cause last, which is where a long one is cut. */
static const char *complaint(struct job *job, const char *errors, struct stand_in place)
{
    const char *last = strstr(errors, "rror: ");
    /* Helm's advice is about a flag that our own command does not have. */
    const char *cause = text_replace(job->arena, last ? last + strlen("rror: ") : errors,
                                     "Use --debug flag to render out invalid YAML", "");
    char *text = text_trim(job->arena, shown(job, cause, place));
    size_t length = strlen(text);

    for (char *at = text; *at; at++)
        if (*at == '\n' || *at == '\t')
            *at = ' ';
    if (length <= LONGEST_COMPLAINT)
        return text;
    return arena_printf(job->arena, "%.*s ... %s", LONGEST_COMPLAINT / 4, text,
                        text + length - LONGEST_COMPLAINT * 3 / 4);
}

static const char *command_text(struct job *job, const struct strings *words, struct stand_in place)
{
    struct strings quoted = {0};

    VEC_EACH (const char *const, word, words)
        strings_add(job->arena, &quoted, text_shell_quote(job->arena, shown(job, *word, place)));
    return strings_join(job->input->arena, &quoted, " ");
}

/* The words that tell one rendering from another, for the report. Standard error has them all. */
static struct strings telling_words(struct arena *arena, const struct strings *words)
{
    static const char *const routine[] = {"--skip-", "--untar",
                                          "--destination=", "--values=", "--api-versions="};
    struct strings kept = {0};

    VEC_EACH (const char *const, word, words) {
        bool is_routine = text_equal(*word, "--");
        for (size_t i = 0; i < COUNT_OF(routine); i++)
            is_routine |= text_starts_with(*word, routine[i]);
        if (!is_routine)
            strings_add(arena, &kept, *word);
    }
    return kept;
}

bool workspace_run(struct job *job, const struct strings *words, struct stand_in place,
                   struct outcome *outcome)
{
    struct renderer *renderer = job->renderer;
    long long left = RENDER_MAX_SECONDS * 1000LL - renderer->milliseconds_used;
    struct buf output = {0};
    struct buf errors = {0};
    struct error cause;
    const struct process process = {
        .path = process_find(job->arena, words->items[0]),
        .arguments = *words,
        .variables = renderer->variables,
        .detached = true,
        .confined_to = (size_t)TOOL_MAX_MEMORY_MIB << 20,
        .errors = &errors,
        .output_limit = TOOL_MAX_OUTPUT,
        .timeout_ms = left < TOOL_MAX_SECONDS * 1000LL ? left : TOOL_MAX_SECONDS * 1000LL};

    if (!process.path)
        return FAIL(&job->error, "%s is not in PATH", words->items[0]);
    if (left <= 0)
        return FAIL(&job->error, "rendering took more than the limit of %d s", RENDER_MAX_SECONDS);
    if (!is_within_disk_limit(job) || !input_afford(job->input, 0, &job->error))
        return false;
    const char *command = command_text(job, words, place);
    const struct strings telling = telling_words(job->arena, words);
    strings_add(job->input->arena, &outcome->commands, command_text(job, &telling, place));
    renderer->announce(command);

    /* A chart can print a value in a form, such as base64, that nothing could recognise. */
    bool withholds = job->recipe->address && job->input->sensitive.values.count > 0 &&
                     text_equal(words->items[1], "template");
    int64_t started = clock_now_ms();
    bool succeeded =
        process_run(&process, &output, &cause) ||
        FAIL(&job->error, "`%s` %s%s%s", command, cause.message, errors.length ? ": " : "",
             withholds ? "its message is withheld, as it may quote a sensitive value"
                       : complaint(job, buf_text(&errors), place));
    renderer->milliseconds_used += clock_now_ms() - started;
    renderer->bytes_on_disk = sweep(renderer->folder, false);
    succeeded = succeeded && is_within_disk_limit(job) &&
                input_afford(job->input, output.length, &job->error);
    outcome->text = succeeded ? buf_take(&output, job->input->arena) : NULL;
    buf_free(&output);
    buf_free(&errors);
    return succeeded;
}
