/* Manifests in files, as the source and the authorizer of a check. No cluster is contacted. */
#ifndef DRARBAC_BACKEND_MANIFESTS_H
#define DRARBAC_BACKEND_MANIFESTS_H

#include "drarbac/check/result.h"
#include "drarbac/check/source.h"

enum {
    MANIFESTS_MAX_BYTES = 256 << 20,  /* for all the input of one set together */
    MANIFESTS_MAX_COMBINATIONS = 256, /* of versions; see manifests_compare_versions() */
};

struct manifests;

/* Sees the input as it is read, also what is excluded. Either function may be NULL. */
struct manifests_observer {
    void *context;
    /*
     * Gets each document that is a map, of any kind or none, and each item of a List in place of
     * the List. It must copy what it keeps of the tree; `location.file` lives as long as the set.
     * It must add no text or path.
     */
    void (*document)(void *context, const cJSON *document, struct location location);
    /*
     * Gets the path of each file that is named, or that a folder holds, whatever its name ends in,
     * before it is read. The path lives as long as the set.
     */
    void (*file)(void *context, const char *path);
};

/*
 * An empty set, which ends with `arena`. Objects without a namespace get `namespace`. After any
 * failure below, the set must not be used.
 */
struct manifests *manifests_new(struct arena *arena, const struct catalog *catalog,
                                const char *namespace);
/* Says that the check is limited to named accounts, of which this is one. Names are borrowed. */
void manifests_name_account(struct manifests *manifests, struct account account);
/* Sets the release whose built-in roles are assumed, in place of the newest known. */
void manifests_assume_kubernetes(struct manifests *manifests, struct version kubernetes);
/* Sets the observer of all that is added from here on, rendered text included. */
void manifests_observe(struct manifests *manifests, struct manifests_observer observer);

/*
 * Each of the next three calls replaces the objects of earlier calls that have the same identity.
 * A fault within the text does not fail them: it may yet be excluded, or bear on nothing.
 */

/* Adds a file, the YAML and JSON files of a folder, or standard input for "-". */
MUST_CHECK bool manifests_add_path(struct manifests *manifests, const char *path, bool recursive,
                                   struct error *error);
/* Adds the content of the file `name`. It may overwrite `text`, which has a NUL after its end. */
MUST_CHECK bool manifests_add_text(struct manifests *manifests, const char *name, char *text,
                                   size_t length, struct error *error);
/* The same for what a tool printed. Objects without a namespace get `namespace`, if not NULL. */
MUST_CHECK bool manifests_add_rendered(struct manifests *manifests, const char *name,
                                       const char *namespace, char *text, size_t length,
                                       struct error *error);

/*
 * Keeps a file, or all that is below a folder, from counting as plain manifests, whether it was
 * added before or is added later: neither its objects nor its faults count. Any spelling of the
 * path will do. Rendered text is never excluded.
 */
void manifests_exclude(struct manifests *manifests, const char *path);
/*
 * Says that `folder` has the autoscaler that this binding is for, but not the binding. Its absence
 * is then one more of its versions. `namespace` is NULL for a ClusterRoleBinding.
 */
void manifests_doubt_binding(struct manifests *manifests, const char *kind, const char *namespace,
                             const char *name, const char *folder);
/*
 * Has the report say something, if `component` is being checked or is NULL. Returns the diagnostic,
 * for the caller to set its command and location.
 */
struct diagnostic *manifests_add_diagnostic(struct manifests *manifests,
                                            const struct component *component,
                                            enum diagnostic_id id, const char *format, ...)
    PRINTF_LIKE(4, 5);

/*
 * Ends the adding. It fails on a named file or a text that cannot be parsed, and if there was
 * neither a Kubernetes object nor a diagnostic of kind unknown. Any other fault is the source's
 * failure after its search, if it may bear on the components that are searched for.
 */
MUST_CHECK bool manifests_finish(struct manifests *manifests, struct source *source,
                                 struct authorizer *authorizer, struct error *error);

struct manifests_judge {
    /* Runs a whole check on the finished set. The report, and all else, goes into `arena`. */
    enum verdict (*run)(void *context, struct arena *arena);
    void *context;
};

/*
 * If a folder holds several versions of objects that the check asks about, judges each combination
 * of them. Where the verdicts differ, or there are too many, the next check is unknown.
 */
void manifests_compare_versions(struct manifests *manifests, struct manifests_judge judge);

#endif
