/*
 * A graph of the files that make up installs. A part is a file of manifests, a kustomization, a
 * chart, or another file that one of those names. A link says that one part includes another.
 * Nothing is rendered to build it, so it shows only what a part may install.
 */
#ifndef DRARBAC_INSTALL_PART_H
#define DRARBAC_INSTALL_PART_H

#include "drarbac/input/walk.h"

enum part_type {
    PART_MANIFESTS,     /* a file of objects */
    PART_SETTING,       /* any other file: a patch, values, a packaged chart */
    PART_KUSTOMIZATION, /* a folder with a kustomization.yaml */
    PART_CHART,         /* a chart's source */
    PART_GROUP,         /* no file: it only holds links and a gist */
};

/* From one part to another. */
struct link {
    struct part *part; /* NULL for a URL */
    bool is_resource;  /* it adds objects, and does not patch others */
    /* In a kustomization: the text that names it, and the node that holds that text; or NULL. */
    const char *written;
    const cJSON *entry;
    const struct component *component; /* that a URL names */
};

struct part {
    enum part_type type;
    const struct checkout *checkout;
    const char *real; /* of the file or the folder; NULL for a group */
    /* The file, or the folder's kustomization.yaml or Chart.yaml; may be NULL. */
    struct file *file;

    /* part_load() fills in these. */
    bool is_loaded;
    struct gist gist; /* of it alone, and not of what it links to */
    VEC(struct link) links;
    const cJSON *spec;      /* the content of `file`, for a kustomization or a chart */
    const char *obstacle;   /* a clause on why it cannot be rendered, or NULL */
    const char *built_for;  /* a field of a kustomization that only a build can apply, or NULL */
    bool makes_references;  /* a chart whose templates are Applications or HelmReleases */
    bool makes_bindings;    /* a chart with a template of a binding */
    bool leads_anywhere;    /* only rendering can show what it installs */
    bool may_rename;        /* only rendering can show what its roles and bindings are called */
    VEC(struct file *) own; /* of a chart, the files that are its source */

    /* For reach.h. */
    bool is_followed; /* the references among its objects are linked */
    unsigned visit;
    /* 1 + the interest's revision when the part was found harmless; or 0. */
    size_t harmless_in;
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
    struct affixes affixes; /* of the kustomizations that were loaded */
    unsigned visit;
};

/* These three always give the same part for a file or folder. It may not be loaded yet. */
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
/* The fields that fields.yaml lists for that kind of object; NULL if it lists none. */
const cJSON *graph_fields(struct graph *graph, const char *kind);
bool path_is_kustomization(const char *path);
/* How many of kustomization.yaml, kustomization.yml and Kustomization a real folder holds. */
size_t folder_count_kustomizations(const char *folder);

#endif
