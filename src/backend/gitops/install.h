/* What a reference installs, in terms that no longer depend on the tool that it is written for. */
#ifndef DRARBAC_BACKEND_GITOPS_INSTALL_H
#define DRARBAC_BACKEND_GITOPS_INSTALL_H

#include "tree.h"

/* One of the three is set. */
struct values {
    const char *text;
    const char *path;     /* a real path that the repository allows */
    const char *in_chart; /* a path within a chart that is yet to be fetched */
    bool optional;
};

/* A chart with its values. Its strings come from files, and helm_render() checks them. */
struct chart_install {
    const struct document *from;
    const struct component *component; /* NULL if it is of other software */
    const char *obstacle;              /* a clause on why it cannot be reproduced, or NULL */
    bool makes_references;             /* it is here, and what it makes may install anything */
    bool obstacle_may_lift;            /* something is missing that a build may bring */
    const char *release;
    const char *namespace;
    const char *folder;     /* a chart of this repository; otherwise the next four count */
    const char *repository; /* NULL if `chart` is a whole URL */
    const char *chart;
    const char *version;
    bool plain_http;
    VEC(struct values) values;
    struct strings parameters; /* whole flags, as --set=KEY=VALUE */
    struct strings flags;      /* whole flags that hold no value of the chart */
};

/* A folder of manifests, or a kustomization, with the changes that the reference adds. */
struct folder_install {
    const struct document *from;
    const char *path;              /* as written */
    struct tree *tree;             /* NULL if the folder is not here */
    const struct component *named; /* what the names suggest */
    const char *obstacle;
    cJSON *changes;          /* fields of a kustomization */
    struct trees components; /* of those changes */
    const char *namespace;   /* of objects that have none */
    const cJSON *post_build; /* Flux's */
    bool needs_kustomize;
};

struct installs {
    VEC(struct chart_install) charts;
    VEC(struct folder_install) folders;
};

/* Whether it only changes another's chart, and so leads to no folder and no file. */
bool reference_is_patch(const struct document *reference);
/* Empty for a reference that is only ever noticed. */
struct installs installs_of(struct input *input, const struct document *reference);
void store_flux_read_release(struct input *input, struct chart_install *install);
void store_flux_read_kustomization(struct input *input, struct folder_install *install);
void store_argo_read_application(struct input *input, const struct document *application,
                           struct installs *installs);
/* The source of an Application's spec that has no `sources`, or NULL. */
const cJSON *argo_single_source(const cJSON *spec);
/* What Argo CD applies of a folder that is no chart. */
struct tree *argo_tree(struct input *input, const struct document *from, const cJSON *source,
                       const char *folder);

/* Keeps the first obstacle. */
void chart_refuse(struct input *input, struct chart_install *install, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Adds values that are a map or YAML text, and looks into them. NULL adds none. */
void chart_add_values(struct input *input, struct chart_install *install, const cJSON *values);
/* Sets `component`, unless the values have, from the chart and the names that it goes by. */
void chart_recognise(struct input *input, struct chart_install *install);
/* Copies the fields that are set from `from` to `changes`. `keys` ends with NULL. */
void folder_add_changes(struct input *input, struct folder_install *install, const cJSON *from,
                        const char *const *keys);
/* A tree whose bases are the install's own tree and its components. */
struct tree *folder_whole(struct input *input, const struct folder_install *install);

/* chart.c */

/* A chart's source in a folder. */
struct chart_source {
    const char *folder;
    const cJSON *metadata; /* its Chart.yaml, or NULL if that is not valid */
    const struct component *component;
    bool makes_references; /* its templates are Applications or HelmReleases */
    bool is_claimed;       /* a reference installs it, and speaks for it */
};

/* NULL if the folder, a real path, has no Chart.yaml. */
struct chart_source *chart_at(struct input *input, const char *folder);

#endif
