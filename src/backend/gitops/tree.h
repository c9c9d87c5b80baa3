/* Kustomizations, and the files and further kustomizations that each is made of. */
#ifndef DRARBAC_BACKEND_GITOPS_TREE_H
#define DRARBAC_BACKEND_GITOPS_TREE_H

#include "input.h"

enum { TREE_MAX_DEPTH = 100 };

/* What a tree and all below it come to. Each is worked out once, however many overlays ask. */
struct summary {
    struct documents relevant; /* those among its resources that can bear on a verdict */
    /* The first that its plain workloads, charts, patches or remote resources speak of. */
    const struct component *component;
    const struct file *unread; /* a resource that matters, and is not in the input */
    bool has_elsewhere;
    bool adds_labels;
    bool has_variable_chart; /* a HelmRelease whose chart is ${SOMETHING} */
    bool has_cycle;          /* then the rest is complete only for the tree that was asked first */
};

struct tree {
    const char *folder;       /* a real path */
    struct file *file;        /* NULL for a folder of plain manifests */
    const cJSON *spec;        /* NULL if there is no file, or it is not valid */
    struct trees bases;       /* components too */
    struct files resources;   /* the manifests that it lists itself */
    struct files settings;    /* patches, and what generators and transformers read */
    struct strings elsewhere; /* resources that are remote or missing */
    bool is_component;
    bool has_jsonnet; /* which Argo CD would evaluate */
    bool is_base;     /* another kustomization uses it */
    bool is_claimed;
    bool is_built;
    int height; /* how many levels of bases are below it */
    unsigned visit;

    struct summary summary;
    size_t summary_round; /* the input's relevance_round in which that was begun */
    bool is_summing;
    bool is_walked; /* notice.c's: all below it is claimed, but for `spared` */
    const struct file *spared;
    bool is_judged; /* notice_tree.c's: `why_build` is set */
    const char *why_build;
};

/* All that a tree is made of, itself included, each thing once. */
struct contents {
    struct trees trees;
    struct files resources;
    struct files settings;
};

bool store_path_is_kustomization(const char *path);
/* The kustomization in a folder, or NULL if it has none. Unread files get `argument`. */
struct tree *tree_at(struct input *input, const char *folder, size_t argument);
/* The kustomization whose own file this is, or NULL. */
struct tree *tree_of_file(struct input *input, const struct file *file);

/* Whether it is a kustomization that nothing else uses, installs or has built. */
bool tree_stands_alone(const struct tree *tree);
/* Makes the verdict unknown, as the limit is passed at `path`. */
void tree_refuse_depth(struct input *input, const char *path);

/* Which manifests of a folder are installed. The patterns are Argo CD's, and may be NULL. */
struct selection {
    bool recursive;
    bool with_kustomizations; /* a folder that has one is built, as Flux does */
    const char *include;
    const char *exclude;
};

/* A tree for a folder that has no kustomization. */
struct tree *tree_of_manifests(struct input *input, const char *folder, struct selection selection,
                               size_t argument);
struct contents tree_contents(struct input *input, struct tree *tree);
/* The first component that the charts of a kustomization, or of its generators, install. */
const struct component *helm_charts_component(struct input *input, const struct tree *tree);
/* Whether some kustomization of it has this key. */
bool contents_use(const struct contents *contents, const char *key);

/* summary.c */

/* It is as of the latest relevance_learn(). */
const struct summary *tree_summary(struct input *input, struct tree *tree);

/* changes.c */

/*
 * The first field of a kustomization that may change a verdict on what `summary` is of, or NULL if
 * none can. Paths in `spec` are taken from `folder`.
 */
const char *field_that_matters(struct input *input, const cJSON *spec, const char *folder,
                               const struct summary *summary);

#endif
