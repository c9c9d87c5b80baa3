/* Checks the types in a document before it is read, so that a wrong type is never read as absent.
 */
#ifndef DRARBAC_BASE_SHAPE_H
#define DRARBAC_BASE_SHAPE_H

#include "drarbac/base/error.h"
#include "drarbac/base/json.h"

enum shape_type {
    SHAPE_STRING,
    SHAPE_REQUIRED_STRING, /* it must be there wherever the map that holds it is */
    SHAPE_BASE64,
    SHAPE_BOOL,
    SHAPE_MAP,
};

/*
 * The type that the values at a path must have. The path is keys joined by dots. "[]" after a key
 * means each item of that list, and the key "*" means each value of a map: "rules[].verbs[]".
 */
struct shape {
    const char *path;
    enum shape_type type;
};

/*
 * Holds the map `document` to `shapes`, which end with a zeroed one. As in Go, nulls and unknown
 * keys pass. Returns the node at fault, with `error` set, or NULL if all is well. The error takes
 * its words from the shapes alone, since the document may hold credentials.
 */
const cJSON *shape_fault(const cJSON *document, const struct shape *shapes, struct error *error);

#endif
