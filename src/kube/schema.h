/* Checks the types in a document before it is read, as decoding into a Go struct does. */
#ifndef DRARBAC_KUBE_SCHEMA_H
#define DRARBAC_KUBE_SCHEMA_H

#include "drarbac/base/error.h"
#include "drarbac/base/json.h"

enum field_type { FIELD_STRING, FIELD_BASE64, FIELD_BOOL, FIELD_MAP, FIELD_LIST };

/*
 * The `inner` of a map is its fields, ended by a zeroed one; the name "*" stands for every key.
 * The `inner` of a list is the one field that each item is. NULL allows anything inside.
 */
struct field {
    const char *name;
    enum field_type type;
    const struct field *inner;
};

/* The `inner` of a list of strings. */
extern const struct field schema_string;

/*
 * `document` is null or a map with these fields. Nulls and unknown keys pass. Errors begin
 * "FILE:LINE: ", and take their words from the schema alone, as the input may hold credentials.
 */
MUST_CHECK bool schema_check(const cJSON *document, const struct field *fields, const char *file,
                             struct error *error);

#endif
