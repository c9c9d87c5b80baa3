/* Manifests in files, as the source and the authorizer of a check. No cluster is contacted. */
#ifndef DRARBAC_BACKEND_MANIFESTS_H
#define DRARBAC_BACKEND_MANIFESTS_H

#include "drarbac/check/source.h"

/* For all the input of one run together. */
enum { MANIFESTS_MAX_BYTES = 256 << 20 };

struct manifests;

/*
 * An empty set, which ends with `arena`. Objects without a namespace get `namespace`. After any
 * failure below, the set must not be used.
 */
struct manifests *manifests_new(struct arena *arena, const struct catalog *catalog,
                                const char *namespace);
/* Adds a file, the YAML and JSON files of a folder, or standard input for "-". */
MUST_CHECK bool manifests_add_path(struct manifests *manifests, const char *path, bool recursive,
                                   struct error *error);
/* Adds the content of the file `name`. It may overwrite `text`, which has a NUL after its end. */
MUST_CHECK bool manifests_add_text(struct manifests *manifests, const char *name, char *text,
                                   size_t length, struct error *error);
/* Ends the adding. It is an error if there was no Kubernetes object at all. */
MUST_CHECK bool manifests_finish(struct manifests *manifests, struct source *source,
                                 struct authorizer *authorizer, struct error *error);

#endif
