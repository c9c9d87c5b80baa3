/*
 * The input of -f and -k, with what installs an autoscaler without being its manifests: chart
 * references, kustomizations and charts. Each is rendered if that was asked for, or else reported.
 */
#ifndef DRARBAC_BACKEND_GITOPS_H
#define DRARBAC_BACKEND_GITOPS_H

#include "drarbac/backend/manifests.h"

struct gitops_options {
    struct strings files;          /* the arguments of -f */
    struct strings kustomizations; /* the arguments of -k */
    bool recursive;
    bool render; /* without it, and without a kustomization, no program is run */
    VEC(const struct component *) components; /* those that are being checked */
    struct strings accounts;                  /* the names of accounts that the user named */
    const char *namespace;                    /* of objects that have none */
    struct version kubernetes;                /* for helm; none if it is not known */

    /* Suggested commands are made of these three, which are quoted for a shell. */
    const char *command;       /* a check that asks the same question, without any input */
    const char *scope;         /* the flags that select this input */
    const char *program_flags; /* " -- FLAG...", or empty */
    /* Is told of each command just before it runs. The text holds no value and no credential. */
    void (*announce)(const char *command);
};

/*
 * Adds the whole input to `manifests`, which is then ready to be finished. What could not be
 * rendered becomes a diagnostic there. It fails if an argument cannot be read or built.
 */
MUST_CHECK bool gitops_load(struct arena *arena, const struct gitops_options *options,
                            struct manifests *manifests, struct error *error);

#endif
