/*
 * A whole repository, in which a line "==> NAME" starts each file. An input of odd length is
 * checked with --render. No program can be found, so neither helm nor kustomize is ever run.
 */
#include "check_support.h"

#include "drarbac/base/path.h"
#include "drarbac/environment/environment.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#define FILE_MARK "\n==> "

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* A name that could lead out of the folder, or that cannot be made, is passed over. */
static void write_file(struct arena *arena, const char *folder, const char *section)
{
    const char *name = arena_strndup(arena, section, strcspn(section, "\n"));

    if (strstr(name, ".."))
        return;
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        mkdir(arena_printf(arena, "%s/%.*s", folder, (int)(slash - name), name), 0700);
    FILE *file = fopen(arena_printf(arena, "%s/%s", folder, name), "w");
    if (file && (fputs(section + strlen(name), file) < 0 || fclose(file) != 0))
        abort();
}

static void write_files(struct arena *arena, const char *folder, const char *text)
{
    for (const char *at = strstr(text, FILE_MARK); at;) {
        const char *start = at + strlen(FILE_MARK);
        at = strstr(start, FILE_MARK);
        write_file(arena, folder, at ? arena_strndup(arena, start, (size_t)(at - start)) : start);
    }
}

static void announce(const char *command)
{
    assert(*command);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena lasting;
    static struct catalog catalog;
    struct arena arena = {0};
    struct check_options options = {.catalog = &catalog,
                                    .invocation = {.recursive = true, .render = size % 2 == 1}};
    struct file_environments environments = {0};
    struct error error;
    char folder[] = "/tmp/drarbac-fuzz-XXXXXX";

    if (!catalog.kind && !catalog_load_embedded(&lasting, &catalog, &error))
        abort();
    if (!mkdtemp(folder) || setenv("PATH", "/nonexistent", 1) != 0)
        abort();
    write_files(&arena, folder, arena_strndup(&arena, (const char *)data, size));
    strings_add(&arena, &options.invocation.files, folder);
    /* Nothing that is merely found in a folder may abort a run. */
    if (!loader_load(loader_new(&arena, &options, announce), &options, &environments, &error))
        assert(strstr(error.message, "hold no") || strstr(error.message, "holds no"));
    VEC_EACH (const struct file_environment, each, &environments)
        check_source(&arena, &options, &each->source, &each->authorizer);
    arena_free(&arena);
    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 ? 0 : -1;
}
