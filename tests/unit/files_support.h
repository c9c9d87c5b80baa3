/* For tests of the rooms that read files: a checkout in a temporary folder. */
#ifndef DRARBAC_TESTS_UNIT_FILES_SUPPORT_H
#define DRARBAC_TESTS_UNIT_FILES_SUPPORT_H

#include "core_support.h"

#include "drarbac/base/path.h"
#include "drarbac/input/file.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* About every component of the catalog. */
static inline struct input *input_of(struct arena *arena)
{
    struct input *input = arena_alloc(arena, sizeof *input);

    *input = (struct input){.arena = arena,
                            .focus.catalog = embedded_catalog(arena),
                            .current_folder = path_real(arena, ".")};
    VEC_EACH (const struct component, component, &input->focus.catalog->components)
        *VEC_PUSH(arena, &input->focus.components) = component;
    return input;
}

static inline struct contents *contents_of(struct arena *arena, const char *text)
{
    struct contents *contents = arena_alloc(arena, sizeof *contents);
    const struct parsing parsing = input_parsing(input_of(arena), arena, "f", contents);
    struct buf copy = {0};

    buf_add(&copy, text);
    parse_manifests(&parsing, &copy);
    return contents;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline void remove_folder(void *path)
{
    assert_int_equal(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

/* Makes the folders on the way too. */
static inline void write_file(struct arena *arena, const char *folder, const char *name,
                              const char *text)
{
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        mkdir(path_join(arena, folder, arena_strndup(arena, name, (size_t)(slash - name))), 0700);
    FILE *file = fopen(path_join(arena, folder, name), "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

/* The real path of a git checkout, alone in a new folder. Both end with the arena. */
static inline const char *checkout_new(struct arena *arena)
{
    char *above = arena_strdup(arena, "/tmp/drarbac-test-XXXXXX");

    assert_non_null(mkdtemp(above));
    arena_defer(arena, remove_folder, above);
    write_file(arena, above, "platform/.git/config", "\turl = git@git.example:team/platform.git\n");
    return path_real(arena, path_join(arena, above, "platform"));
}

#endif
