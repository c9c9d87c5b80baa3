/* What the rest of kube/ reads from a loaded kubeconfig. */
#ifndef DRARBAC_KUBE_KUBECONFIG_ENTRY_H
#define DRARBAC_KUBE_KUBECONFIG_ENTRY_H

#include "drarbac/base/encoding.h"
#include "drarbac/base/json.h"
#include "drarbac/kube/kubeconfig.h"

/* A context, cluster or user. Its fields have passed kubeconfig_check_types(). */
struct kubeconfig_entry {
    const cJSON *fields; /* may be NULL */
    const char *file;    /* that defined it */
};

/* An empty one, which ends with `arena`. */
struct kubeconfig *kubeconfig_new(struct arena *arena);
/* Merges in the content of `file`, below what is there. */
MUST_CHECK bool kubeconfig_add(struct kubeconfig *config, const char *file, struct bytes content,
                               struct error *error);
MUST_CHECK bool kubeconfig_check_types(const cJSON *document, const char *file,
                                       struct error *error);

/* NULL if there is none of that name. */
const struct kubeconfig_entry *kubeconfig_find(const struct kubeconfig *config,
                                               enum kubeconfig_section section, const char *name);
/* "context", "cluster" or "user". */
const char *kubeconfig_noun(enum kubeconfig_section section);
/* `path` as the entry means it: a relative one starts at the folder of the entry's file. */
const char *kubeconfig_entry_path(struct arena *arena, const struct kubeconfig_entry *entry,
                                  const char *path);

#endif
