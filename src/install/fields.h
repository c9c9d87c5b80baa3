/* Checks a reference's fields against the lists for its kind in fields.yaml. */
#ifndef DRARBAC_INSTALL_FIELDS_H
#define DRARBAC_INSTALL_FIELDS_H

#include "drarbac/base/json.h"

/* The lists of all kinds. `arena` owns them. */
const cJSON *fields_load(struct arena *arena);

struct field_visitor {
    /* Gets each field that is on a list, with that list's name. May be NULL. */
    void (*visit)(void *context, const char *list, const char *path, const cJSON *field);
    void *context;
};

/* Visits the fields of `object` in their order. Returns the first that is on no list, or NULL. */
const char *fields_walk(struct arena *arena, const cJSON *lists, const cJSON *object,
                        struct field_visitor visitor);

#endif
