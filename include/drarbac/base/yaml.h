/* YAML as Kubernetes tools read it, to and from cJSON trees. */
#ifndef DRARBAC_BASE_YAML_H
#define DRARBAC_BASE_YAML_H

#include "drarbac/base/error.h"
#include "drarbac/base/json.h"

enum {
    YAML_MAX_DEPTH = 200,
    /* How much aliases may copy in one stream: bytes of text, and 64 for each node. */
    YAML_MAX_ALIAS_BYTES = 64 << 20,
    YAML_LOOK_BACK = 64 << 10,
};

/*
 * Reads UTF-8, or UTF-16 with a BOM. Plain scalars are typed by YAML 1.1. Aliases are copied, and
 * `<<` is merged in place: read members with json_member(), where the last of a name wins.
 * Errors begin "NAME:LINE: " and never quote the input, which may hold credentials.
 */
struct yaml_reader;

/* The reader borrows `name` and `text`, and ends with `arena`. */
struct yaml_reader *yaml_open(struct arena *arena, const char *name, const char *text,
                              size_t length);
/*
 * The same for the text at `cursor`, which it borrows and moves on. Between calls, and in those of
 * a stream, the caller may move the text, as long as the YAML_LOOK_BACK bytes before it stay too.
 */
struct yaml_reader *yaml_open_at(struct arena *arena, const char *name, struct json_cursor *cursor);
/*
 * Has the reader hand over the items of long lists. The reading then also ends at an interrupt,
 * with an error that names no line.
 */
void yaml_stream_items(struct yaml_reader *reader, struct item_stream stream);
/* Counts what aliases copy in `total`, so that several readers share the limit. */
void yaml_share_limit(struct yaml_reader *reader, size_t *total);
/*
 * Gives the next document, which the caller deletes, or NULL at the end. An empty document is a
 * JSON null.
 */
MUST_CHECK bool yaml_next(struct yaml_reader *reader, cJSON **document, struct error *error);

/*
 * All documents of a text but the empty ones, as an array that `arena` owns; NULL if it is not
 * valid. `alias_bytes` is as for yaml_share_limit().
 */
cJSON *yaml_read_all(struct arena *arena, const char *text, size_t length, size_t *alias_bytes);

/* These two take only a node that the reader made: no copy of one, and none that cJSON parsed. */
int yaml_line(const cJSON *node);
/* Whether the member came into its map through `<<`. */
bool yaml_was_merged(const cJSON *member);
/* A string, number or boolean that yaml_next() made, as it was written; else NULL. */
const char *yaml_scalar_text(const cJSON *node);

/* One document, without "---". A string that could be read as another type is quoted. */
char *yaml_print(struct arena *arena, const cJSON *tree);

#endif
