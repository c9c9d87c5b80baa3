/* The files of one run: where each may be read from, and what it holds. Each is parsed once. */
#ifndef DRARBAC_INPUT_FILE_H
#define DRARBAC_INPUT_FILE_H

#include "drarbac/input/parse.h"

enum {
    INPUT_MAX_BYTES = 256 << 20,  /* of all that is parsed or rendered in one run */
    INPUT_MAX_SEARCHED = 1 << 30, /* of all other text, which is only searched */
    INPUT_MAX_ENTRIES = 500000,   /* of all the folders that are walked */
};

/* The folder out of which nothing in the files may lead. */
struct checkout {
    const char *root; /* a real path */
    bool is_git;
    struct strings remotes; /* the last part of the URL of each */
};

struct file {
    const char *path; /* as the user would type it */
    const char *real; /* NULL for a pipe */
    const struct checkout *checkout;
    struct contents *contents; /* once it was parsed */
    bool was_counted;          /* against a limit */
};

/* Set the first three members, and zero the rest. All files and their contents live in that arena.
 */
struct input {
    struct arena *arena;
    struct focus focus;
    const char *current_folder; /* a real path */
    struct sensitive sensitive;
    struct map files;
    struct map checkouts;
    size_t bytes_parsed, bytes_searched, alias_bytes, entries_walked;
};

/* A real path as the user would type it. */
const char *input_shown(const struct input *input, struct arena *arena, const char *real);
/*
 * The checkout that holds a real folder: the git checkout, or else the current folder, or, for one
 * that is in neither, the folder itself.
 */
const struct checkout *input_checkout(struct input *input, const char *folder);
/* The one record of the regular file at a real path. */
struct file *input_file(struct input *input, const struct checkout *checkout, const char *real);
/* Counts text that a tool made. False, with `error` set, once the run is over its limit. */
MUST_CHECK bool input_afford(struct input *input, size_t bytes, struct error *error);
/* The way to parse text of this run that stands for the file `name`. */
struct parsing input_parsing(struct input *input, struct arena *arena, const char *name,
                             struct contents *contents);
/* The first document of YAML text; NULL if it has none, or is not valid. */
cJSON *input_tree(struct input *input, struct arena *arena, const char *text);

enum resolution {
    RESOLVED,
    RESOLVED_TO_NOTHING,
    /* By its dots or by a link. So is .git, which holds credentials, and any pipe or device. */
    RESOLVED_OUTSIDE,
};

/* Where `written` leads from a real folder. Sets `real` only if that is within the checkout. */
enum resolution checkout_resolve(struct arena *arena, const struct checkout *checkout,
                                 const char *folder, const char *written, const char **real);
/* Whether the checkout has remotes, and none has the name of this URL. Forks keep the name. */
bool checkout_is_other_than(const struct checkout *checkout, const char *url);

/* Fills the empty `content`, within the limit for files that are parsed. */
MUST_CHECK bool file_load(struct input *input, struct file *file, struct buf *content,
                          struct error *error);
/* Its text, in `arena`, with ASCII's SUB for each NUL; empty if it cannot be read. */
const char *file_text(struct input *input, struct arena *arena, struct file *file);
/* Its documents, as an array; NULL if it cannot be read, or is not valid YAML. */
cJSON *file_trees(struct input *input, struct arena *arena, struct file *file);
/* It as manifests. One that cannot be read holds an unread record that always bears. */
const struct contents *file_contents(struct input *input, struct file *file);
/* Adds what any text file speaks of. Other files add nothing. False if the limit is passed. */
MUST_CHECK bool file_add_gist(struct input *input, struct file *file, struct gist *gist,
                              unsigned signs);
/* Whether the name ends as kubectl wants it to in a folder. */
bool path_is_manifest(const char *path);

#endif
