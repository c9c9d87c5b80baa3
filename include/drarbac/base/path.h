/* Paths of files, and patterns for them. Results live in the arena given. */
#ifndef DRARBAC_BASE_PATH_H
#define DRARBAC_BASE_PATH_H

#include "drarbac/base/text.h"

/* These look at the disk. They follow links, and take NULL for a path that does not exist. */

/* The absolute path with no link and no dots in it; NULL if there is no such file. */
const char *path_real(struct arena *arena, const char *path);
bool path_is_folder(const char *path);
/* Whether it is a regular file, and so no pipe or device. */
bool path_is_file(const char *path);
/* Fills in the names of a folder's entries, sorted. On failure errno says why. */
MUST_CHECK bool path_list(struct arena *arena, const char *folder, struct strings *names);

/* The rest look only at the text. */

/* "." if it has no slash. */
const char *path_folder(struct arena *arena, const char *path);
/* A `folder` of "." or "" is left out. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
/* An absolute path without ".", ".." and doubled slashes. */
const char *path_clean(struct arena *arena, const char *path);
/* These two take clean, absolute paths. A folder is within itself, and leads to itself by ".". */
bool path_is_within(const char *path, const char *folder);
const char *path_relative(struct arena *arena, const char *from_folder, const char *to);
/* Whether a relative path matches a pattern in which `*` stops at a slash, and `**` does not. */
bool path_matches(const char *pattern, const char *path);

#endif
