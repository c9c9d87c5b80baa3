/*
 * A chart's values, put together as Helm would from its flags. They reach Helm as one private
 * file, because a command line can be read by every user of the machine.
 */
#ifndef DRARBAC_INSTALL_VALUES_H
#define DRARBAC_INSTALL_VALUES_H

#include "drarbac/base/json.h"

enum values_form {
    VALUES_MAP,        /* `tree`, as --values */
    VALUES_IN_CHART,   /* the file `text` of the chart, as --values */
    VALUES_SET,        /* `text` is KEY=VALUE[,KEY=VALUE]..., as --set */
    VALUES_SET_STRING, /* the same, as --set-string */
    VALUES_SET_TREE,   /* `text` is one such KEY, which gets `tree` */
};

struct values_layer {
    enum values_form form;
    const cJSON *tree;
    const char *text;
    bool is_optional; /* of a file */
};

struct values {
    struct values_layer *items;
    size_t count;
    size_t capacity;
};

/* Maps are merged, and anything else replaces what was there. */
void values_merge(cJSON *into, const cJSON *from);
/* Applies a layer that is not a file. False if Helm could not parse it. */
MUST_CHECK bool values_apply(cJSON *into, const struct values_layer *layer);

#endif
