/*
 * What installs are made of, as a graph: manifests, kustomizations, charts and the other files that
 * those name. It is read from the files as they stand, and says only what may lead to what.
 */
#ifndef DRARBAC_INSTALL_PART_H
#define DRARBAC_INSTALL_PART_H

#include "drarbac/input/walk.h"

enum part_type {
    PART_MANIFESTS,     /* a file of objects */
    PART_SETTING,       /* any other file: a patch, values, a packaged chart */
    PART_KUSTOMIZATION, /* a folder with one */
    PART_CHART,         /* a chart's source */
    PART_GROUP,         /* nothing but its links and its gist */
};

/* From one part to another. */
struct link {
    struct part *part; /* NULL for a URL */
    bool is_resource;  /* it brings objects, and changes no others */
    /* In a kustomization: the text that names it, and the node that holds that text; or NULL. */
    const char *written;
    const cJSON *entry;
    const struct component *component; /* that a URL names */
};

struct part {
    enum part_type type;
    const struct checkout *checkout;
    const char *real;  /* of the file or the folder; NULL for a group */
    struct file *file; /* it, its kustomization.yaml or its Chart.yaml; NULL if there is none */

    /* part_load() fills in these. */
    bool is_loaded;
    struct gist gist; /* of it alone, and not of what it links to */
    VEC(struct link) links;
    const cJSON *spec;      /* the content of `file`, for a kustomization or a chart */
    const char *obstacle;   /* a clause on why it cannot be rendered, or NULL */
    const char *built_for;  /* a field of a kustomization that only a build can apply, or NULL */
    bool makes_references;  /* a chart whose templates are Applications or HelmReleases */
    bool makes_bindings;    /* a chart that has a template of one */
    bool leads_anywhere;    /* only rendering can show what it installs */
    VEC(struct file *) own; /* of a chart, the files that are its source */

    /* For reach.h. */
    bool is_followed; /* the references among its objects are linked */
    unsigned visit;
    size_t harmless_in; /* one more than the revision of the interest to which it does not lead */
};

struct parts {
    struct part **items;
    size_t count;
    size_t capacity;
};

/* All parts of one run. Set `input`, and zero the rest. */
struct graph {
    struct input *input;
    struct map parts;
    struct map listings;
    const cJSON *fields;
    unsigned visit;
};

/* These three give the one part of that file or folder, which need not be loaded yet. */
struct part *part_of_file(struct graph *graph, struct file *file, enum part_type type);
/* NULL if the real folder has no kustomization, or no Chart.yaml. */
struct part *part_of_kustomization(struct graph *graph, const struct checkout *checkout,
                                   const char *folder);
struct part *part_of_chart(struct graph *graph, const struct checkout *checkout,
                           const char *folder);
/* A new part in `arena` that is loaded, and has no links yet. */
struct part *part_new(struct arena *arena, enum part_type type, const struct checkout *checkout);
void part_link(struct arena *arena, struct part *from, struct part *to, bool is_resource);

/* All files below a real folder. If some could not be listed, `problem` says why. */
const struct listing *graph_listing(struct graph *graph, const struct checkout *checkout,
                                    const char *folder);
/* The lists of fields of that kind; NULL if there are none. */
const cJSON *graph_fields(struct graph *graph, const char *kind);
bool path_is_kustomization(const char *path);
/* How many of the names that a kustomization may have are in a real folder. */
size_t folder_count_kustomizations(const char *folder);

#endif
