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
    struct sensitive *sensitive; /* gets the values that a plan marks so */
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
 * Reads YAML or JSON, in UTF-8 or in UTF-16 with a mark, with or without what Helm prints around
 * it, or a Terraform plan, and frees `text`. It cannot fail: whatever is at fault becomes an unread
 * record. The items of a list are taken one by one, and the text shrinks as it is read.
 */
void parse_manifests(const struct parsing *parsing, struct buf *text);
/* Reads one object, or a list of them, that has been parsed elsewhere. */
void parse_object(const struct parsing *parsing, const cJSON *object, int line);
/* Without its NULs, text in any Unicode encoding shows its ASCII words. It changes `text`. */
const char *text_as_searchable(struct buf *text);

#endif
