/* From the arguments of -f to files. */
#ifndef DRARBAC_INPUT_WALK_H
#define DRARBAC_INPUT_WALK_H

#include "drarbac/input/file.h"

/* A file below a folder. */
struct found_file {
    struct file *file;
    const char *path; /* from that folder, with no link resolved */
    bool is_link;
};

struct listing {
    VEC(struct found_file) files; /* sorted by path */
    /* Broken links, links out of the checkout, pipes, and unreadable folders (ending in /). */
    struct strings refused;
    struct strings linked_folders; /* the paths of links to folders, which are not followed */
    struct strings excluded;       /* the paths that a pattern left out */
    const char *problem;           /* why the listing is incomplete, or NULL */
};

/*
 * Lists the regular files at any depth below a real folder, into `arena`. Each of `excludes` is a
 * pattern for a path from that folder or for a name at any depth. Caches such as node_modules are
 * left out too. With NULL for `excludes` it lists what a GitOps tool would find, and so also the
 * caches that may be committed. It fails if the folder cannot be read, at the limit on entries, and
 * at an interrupt.
 */
MUST_CHECK bool walk_folder(struct input *input, struct arena *arena,
                            const struct checkout *checkout, const char *folder,
                            const struct strings *excludes, struct listing *listing,
                            struct error *error);

/* One argument of -f or -k. */
struct argument {
    const char *path; /* as it was given */
    const struct checkout *checkout;
    struct file *file;      /* if it names a file or a pipe */
    const char *folder;     /* else the real path of the folder */
    struct listing listing; /* of that folder, once it was walked */
};

/*
 * Finds out what `path` names; "-" is standard input. A pipe is read and parsed at once. It fails
 * if there is no such thing, or if a link in the checkout leads it outside.
 */
MUST_CHECK bool argument_open(struct input *input, const char *path, struct argument *argument,
                              struct error *error);
/* Parses its file. The user named it as manifests, so a file that is not may be an error. */
MUST_CHECK bool argument_parse(struct input *input, const struct argument *argument,
                               struct error *error);

#endif
