/* Fills C structs from a YAML tree by a table of fields, and reports mistakes by line. */
#ifndef DRARBAC_CATALOG_RECORD_H
#define DRARBAC_CATALOG_RECORD_H

#include "drarbac/base/error.h"
#include "drarbac/base/json.h"

enum field_type {
    FIELD_TEXT,      /* const char * */
    FIELD_TEXTS,     /* struct strings */
    FIELD_BOOL,      /* bool */
    FIELD_VERSION,   /* struct version */
    FIELD_RANGES,    /* struct release_ranges */
    FIELD_CHOICE,    /* an enum, whose values count the words of `choices` */
    FIELD_RESOURCES, /* struct resources */
    FIELD_RECORD,    /* a struct in place */
    FIELD_RECORDS,   /* a VEC of structs, each known by its first field, a text */
};

struct field {
    const char *key;
    size_t offset;
    enum field_type type;
    bool required;
    const char *choices;         /* separated by spaces */
    const struct record *record; /* for the last two types */
};

struct record_reader {
    struct arena *arena;
    const char *file;
    struct error *error;
    bool is_embedded; /* else the file is a user's */
};

struct record {
    size_t size;
    const struct field *fields; /* ends with a NULL key */
    /* Prepares the struct, which may hold an earlier file's values, for `node`. May be NULL. */
    void (*begin)(const struct record_reader *reader, const cJSON *node, void *entry);
    /* Completes and checks a filled struct that came from `node`. May be NULL. */
    bool (*finish)(const struct record_reader *reader, const cJSON *node, void *filled);
};

/*
 * Sets the fields of `target` that `node` gives, and leaves the rest. In a list of records, an
 * entry whose first field is already there is changed likewise; others are appended.
 */
MUST_CHECK bool record_read(const struct record_reader *reader, const struct record *record,
                            const cJSON *node, void *target);

/* Sets "FILE:LINE: ..." for the member `key` of `node`, or for `node` if it has none. False. */
bool record_fail(const struct record_reader *reader, const cJSON *node, const char *key,
                 const char *format, ...) PRINTF_LIKE(4, 5);

#endif
