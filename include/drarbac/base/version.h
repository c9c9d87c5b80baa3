/* Release numbers as image tags and charts write them. */
#ifndef DRARBAC_BASE_VERSION_H
#define DRARBAC_BASE_VERSION_H

#include "drarbac/base/arena.h"

/* A zeroed version is "none", which as a bound means "open". */
struct version {
    bool known;
    bool has_patch;
    int major;
    int minor;
    int patch;
};

/* Reads [v]MAJOR.MINOR[.PATCH] and any suffix after "-", "+" or "_". Else gives none. */
struct version version_parse(const char *text);
/* As strcmp. Patches count only if both have one, so 1.35.2 equals 1.35. */
int version_compare(struct version left, struct version right);
/* Both bounds are included. */
bool version_within(struct version version, struct version from, struct version until);
/* MAJOR.MINOR alone. */
struct version version_series(struct version version);
/* NULL for none. */
const char *version_text(struct arena *arena, struct version version);

#endif
