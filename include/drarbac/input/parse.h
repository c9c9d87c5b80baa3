/* From the bytes of manifests to documents. */
#ifndef DRARBAC_INPUT_PARSE_H
#define DRARBAC_INPUT_PARSE_H

#include "drarbac/base/buf.h"
#include "drarbac/base/sensitive.h"
#include "drarbac/input/document.h"

#define FAULT_HINT "correct the file and run again"

struct parsing {
    struct arena *arena; /* gets all that is added to `contents` */
    const struct focus *focus;
    size_t *alias_bytes;         /* what YAML's aliases have copied, in the whole run */
    const char *name;            /* of the file, for locations; it is borrowed */
    struct sensitive *sensitive; /* gets the values that a plan marks as sensitive */
    /* Of the Terraform resource that makes the objects, which may hold stand-ins; or NULL. */
    const char *address;
    /*
     * If set, it may change each object before that is read, as Flux does after a build. Returns
     * NULL, or a clause on why the object cannot be known.
     */
    const char *(*edit)(void *context, struct arena *scratch, cJSON *object);
    void *context;
    struct contents *contents;
};

/*
 * Reads YAML, JSON or a Terraform plan, and frees `text`. It takes UTF-8, and UTF-16 with a byte
 * order mark, and skips what Helm prints around manifests. It cannot fail: each fault becomes an
 * unread record. To save memory, a List is read item by item while the text shrinks.
 */
void parse_manifests(const struct parsing *parsing, struct buf *text);
/* Reads one object, or a list of them, that has been parsed elsewhere. */
void parse_object(const struct parsing *parsing, const cJSON *object, int line);
/* Removes the NUL bytes from `text`, so that ASCII words can be found even in UTF-16 or UTF-32. */
const char *text_as_searchable(struct buf *text);

#endif
