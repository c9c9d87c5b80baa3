/* The files of one run: where each may be read from, and what it holds. Each is parsed once. */
#ifndef DRARBAC_INPUT_FILE_H
#define DRARBAC_INPUT_FILE_H

#include "drarbac/input/parse.h"

enum {
    INPUT_MAX_BYTES = 256 << 20,  /* of all that is parsed or rendered in one run */
    INPUT_MAX_SEARCHED = 1 << 30, /* of all other text, which is only searched */
    INPUT_MAX_ENTRIES = 500000,   /* of all the folders that are walked */
};

/* The user's repository. No path or link in its files may lead outside `root`. */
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
    bool was_counted;          /* its size was added to `bytes_parsed` or `bytes_searched` */
};

/* Set the first three members, and zero the rest. All files live in `arena`. */
struct input {
    struct arena *arena;
    struct focus focus;
    const char *current_folder; /* a real path */
    struct sensitive sensitive;
    struct map files;
    struct map checkouts;
    struct map committed; /* the answers of input_may_be_committed() */
    size_t bytes_parsed, bytes_searched, alias_bytes, entries_walked;
};

/* A real path as the user would type it. */
const char *input_shown(const struct input *input, struct arena *arena, const char *real);
/*
 * The checkout that holds a real folder: the git checkout, or else the current folder, or, for one
 * that is in neither, the folder itself.
 */
const struct checkout *input_checkout(struct input *input, const char *folder);
/* False only if the git checkout of a real folder surely tracks nothing of that name, anywhere. */
bool input_may_be_committed(struct input *input, const char *folder, const char *name);
/* The record of the regular file at a real path. Each call for that path gives the same one. */
struct file *input_file(struct input *input, const struct checkout *checkout, const char *real);
/* Counts a tool's output against INPUT_MAX_BYTES. False, with `error` set, once that is passed. */
MUST_CHECK bool input_afford(struct input *input, size_t bytes, struct error *error);
/* The settings for parsing text into `contents`. Locations will name the file `name`. */
struct parsing input_parsing(struct input *input, struct arena *arena, const char *name,
                             struct contents *contents);
/* The first document of YAML text; NULL if it has none, or is not valid. */
cJSON *input_tree(struct input *input, struct arena *arena, const char *text);

enum resolution {
    RESOLVED,
    RESOLVED_TO_NOTHING,
    /* By ".." or by a link. So does .git, which holds credentials, and any pipe or device. */
    RESOLVED_OUTSIDE,
};

/* Where `written` leads from a real folder. Sets `real` only if that is within the checkout. */
enum resolution checkout_resolve(struct arena *arena, const struct checkout *checkout,
                                 const char *folder, const char *written, const char **real);
/*
 * Whether `url` is surely another repository: the checkout has remotes, and none ends in the same
 * name. Only the name is compared, because a fork keeps it.
 */
bool checkout_is_other_than(const struct checkout *checkout, const char *url);

/* Fills the empty `content`, within the limit for files that are parsed. */
MUST_CHECK bool file_load(struct input *input, struct file *file, struct buf *content,
                          struct error *error);
/* Its text, in `arena`, with ASCII's SUB for each NUL; empty if it cannot be read. */
const char *file_text(struct input *input, struct arena *arena, struct file *file);
/* Its documents, as an array; NULL if it cannot be read, or is not valid YAML. */
cJSON *file_trees(struct input *input, struct arena *arena, struct file *file);
/* Its objects. If it cannot be read, they are one unread record with `always_bears` set. */
const struct contents *file_contents(struct input *input, struct file *file);
/* Adds the names that a text file mentions; a binary file adds none. False past the limit. */
MUST_CHECK bool file_add_gist(struct input *input, struct file *file, struct gist *gist,
                              unsigned signs);
/* Whether kubectl would read it from a folder: its name ends in .yaml, .yml or .json. */
bool path_is_manifest(const char *path);

#endif
