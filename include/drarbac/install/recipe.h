/*
 * A reference is an object that installs others, such as a HelmRelease or an Application. A recipe
 * says what to render for one, in the same terms for every tool. Its strings come from the user's
 * files, so they cannot be trusted.
 */
#ifndef DRARBAC_INSTALL_RECIPE_H
#define DRARBAC_INSTALL_RECIPE_H

#include "drarbac/install/ignore.h"
#include "drarbac/install/values.h"

#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum method {
    METHOD_FILES,     /* the manifests that `whole` links to, as they are */
    METHOD_KUSTOMIZE, /* build `source` */
    METHOD_HELM,      /* render `source`, or else the chart that is to be fetched */
};

/* The tool that applies the objects. Each obeys its own annotations, such as Helm's hooks. */
enum applier { APPLIER_UNKNOWN, APPLIER_HELM, APPLIER_FLUX, APPLIER_ARGO_CD };

struct remote_chart {
    const char *repository; /* NULL if `name` is a whole URL */
    const char *name;
    const char *version;
    bool plain_http;
};

/* The variables of a Flux Kustomization's postBuild. */
struct variables {
    bool are_replaced;
    bool are_complete; /* every source was read, so a variable that is not here is unset */
    /* Trust ${NAME:=default}, though a source that was not read could set NAME. */
    bool use_defaults;
    struct map values;
};

/*
 * A reason why the cluster may get other objects than were rendered, such as values from a Secret.
 * It makes the verdict unknown, unless --allow-partial is given.
 */
struct doubt {
    const char *clause;
    const char *partial;
};

struct recipe {
    const char *title;    /* such as "HelmRelease NAMESPACE/NAME in FILE" */
    const char *identity; /* of a reference that is an object: "KIND NAMESPACE/NAME"; or NULL */
    const char *name;     /* of the reference; NULL if there is none */
    struct location location;
    const char *address; /* of the Terraform resource that it is, or that makes it; or NULL */
    enum method method;
    enum applier applier;
    /* A group with the names in the reference itself, and links to its files in the checkout. */
    struct part *whole;
    /* Those links are guesses: something else may install those files. */
    bool has_guessed_links;
    struct part *source;
    const char *folder;          /* the real folder that it installs; or NULL */
    const struct ignore *ignore; /* may be NULL */

    const char *cluster;   /* NULL for the one that holds the reference */
    const char *namespace; /* for objects that have none; NULL if it does not say */

    /* For METHOD_HELM. */
    struct remote_chart chart;
    const char *release;
    const char *release_namespace; /* NULL if it is `namespace` */
    struct values own_values;      /* if any, they replace the chart's values.yaml */
    /* The chart version that holds those files, if not `chart`'s. */
    const char *own_values_version;
    struct values values;
    VEC(struct location) value_places; /* where those are written, if not in the reference */
    const char *kube_version;
    struct strings api_versions;
    bool skips_hooks;
    VEC(const cJSON *) post_renderers; /* each has fields of a kustomization */

    /* What is done to each object afterwards. */
    struct variables variables;
    const cJSON *common_metadata;

    const char *obstacle; /* a clause on why it cannot be rendered, or NULL */
    enum step step;       /* what the user can do about the obstacle */
    const char *step_subject;
    VEC(struct doubt) doubts;
};

struct recipes {
    struct recipe **items;
    size_t count;
    size_t capacity;
};

/* An object that a reference names, or why there is none. */
struct referent {
    const struct document *document;
    const char *namespace;
    const char *problem; /* a clause */
    bool is_contested;   /* the problem is that there are several, which differ */
};

/* One reference, and its surroundings. */
struct reference {
    struct graph *graph;
    struct arena *arena; /* gets the recipes */
    const struct document *document;
    const char *namespace; /* its own, also if that is not written */
    const struct checkout *checkout;
    const char *folder; /* the real folder from which its repository is looked for */
    bool allows_partial;
    /* --with-cluster: it also matters for what it has installed already. */
    bool is_over_cluster;
    /* Finds a ConfigMap or a custom resource. If it is NULL, none is found. */
    struct referent (*find)(void *context, const char *kind, const char *namespace,
                            const char *name);
    void *context;
};

/* Whether there is a reader for the document's kind. */
bool document_is_reference(const struct document *document);
/* Whether it only says where a reference finds its chart, its files or its values. */
bool document_is_source(const struct document *document);
/* One recipe for each thing that the reference installs, in the order in which they are applied. */
struct recipes recipes_of(const struct reference *reference);

/* For a kustomization or a chart that nothing refers to. */
struct recipe *recipe_of_part(struct graph *graph, struct arena *arena, struct part *part);
/* Adds a file of values. */
void recipe_add_values_file(struct graph *graph, struct arena *arena, struct recipe *recipe,
                            struct values *values, struct file *file);
/* Says why the recipe cannot be rendered. Only the first reason is kept. */
void recipe_refuse(struct arena *arena, struct recipe *recipe, const char *format, ...)
    PRINTF_LIKE(3, 4);
void recipe_doubt(struct arena *arena, struct recipe *recipe, const char *partial,
                  const char *format, ...) PRINTF_LIKE(4, 5);

#endif
