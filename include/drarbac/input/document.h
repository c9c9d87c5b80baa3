/* What was read from one text: its objects, and a record of each thing that was not understood. */
#ifndef DRARBAC_INPUT_DOCUMENT_H
#define DRARBAC_INPUT_DOCUMENT_H

#include "drarbac/api/location.h"
#include "drarbac/api/object.h"
#include "drarbac/diagnostic/table.h"
#include "drarbac/input/gist.h"

/* A Terraform plan's helm_release is a custom document of this kind. */
#define RELEASE_GROUP "terraform.io"
#define RELEASE_KIND "helm_release"

enum document_type {
    DOCUMENT_OBJECT,         /* of an `enum kind` */
    DOCUMENT_CUSTOM,         /* a custom resource, such as a HelmRelease or a NodePool */
    DOCUMENT_POD,            /* a Pod or a pod template that has resource claims */
    DOCUMENT_DEFINITION,     /* a CustomResourceDefinition; `name` is its plural */
    DOCUMENT_OTHER_WORKLOAD, /* a component that runs in a kind that is not checked */
};

struct document {
    enum document_type type;
    enum kind kind; /* of a DOCUMENT_OBJECT */
    const char *kind_name;
    const char *group;
    const char *name;
    const char *namespace; /* as written, so perhaps NULL */
    /*
     * The object as compact JSON, which takes a tenth of the memory of a tree. NULL for a workload
     * that runs no checked component.
     */
    const char *text;
    const char *fault; /* why a ConfigMap or Lease cannot be used, as a clause; or NULL */
    struct location location;
    const char *address; /* of the Terraform resource that makes it, or NULL */
    const char *cluster; /* where a Terraform plan sends it; NULL for the default cluster */
    /*
     * The checked component that this is about, or NULL: the one that a workload runs, whose config
     * file a ConfigMap holds, or that a custom resource seems to install.
     */
    const struct component *component;
    bool lacks_selector; /* a workload with no selector, which may be a patch for another */
};

/* What a user can do about input that was not read. Some steps use the unread's `subject`. */
enum step {
    STEP_NONE,         /* the message says it */
    STEP_RENDER,       /* add --render */
    STEP_RECURSE,      /* add -R */
    STEP_EXCLUDE,      /* leave the path `subject` out */
    STEP_PIPE,         /* pipe the shell command `subject` to -f - */
    STEP_CHART,        /* give the chart folder `subject` to -f, with --render */
    STEP_NAMESPACE,    /* add -n */
    STEP_CLUSTER,      /* check the cluster */
    STEP_WITH_CLUSTER, /* add --with-cluster */
};

/* A file, folder, object, field or reference that was not understood. */
struct unread {
    enum diagnostic_id id; /* of kind unknown */
    struct location location;
    const char *message; /* whole sentences; or with `hint`, the message of an error */
    const char *hint;    /* set for a fault in the text itself, which its author can correct */
    enum step step;
    const char *subject;
    const char *partial; /* if --allow-partial accepts it, what such a pass leaves out */
    const char *cluster; /* as in a document */
    struct gist gist;    /* the names in it, which alone decide whether it matters */
    bool always_bears;   /* its content is unknown, so it matters to every check */
    bool breaks_text;    /* the rest of the file could not be read */
};

struct unreads {
    struct unread *items;
    size_t count;
    size_t capacity;
};

/* A zeroed one is empty. */
struct contents {
    VEC(struct document *) documents;
    /* What a plan destroys, replaces or renames, as it was before. These have no text. */
    VEC(struct document *) removed;
    struct unreads unread;
    size_t objects_seen;    /* of any kind, kept or not */
    struct map look_alikes; /* for contents_look_alike() */
};

/*
 * A plan's providers may be for one cluster though it cannot show that. Their clusters give the
 * same name here, and any other gives its own. NULL, the default cluster, gives "".
 */
const char *contents_look_alike(const struct contents *contents, const char *cluster);

/* The object, for as long as `arena` lives; NULL if it has no text. */
cJSON *document_tree(struct arena *arena, const struct document *document);
bool document_is_workload(const struct document *document);
bool document_is_role(const struct document *document);
bool document_is_binding(const struct document *document);
/* Whether it is a helm_release, with the name and the namespace of that release. */
bool document_is_release(const struct document *document);
/* "KIND NAMESPACE/NAME", or where `namespace` is NULL, "KIND NAME". */
const char *document_title(struct arena *arena, const struct document *document,
                           const char *namespace);
/* Adds the names that the object mentions. A custom resource adds only its kind and its name. */
void document_add_gist(struct arena *arena, const struct document *document, struct gist *gist);
/* Whether a variable such as ${NAME} or {{ name }} stands in the text, which may be NULL. */
bool text_has_placeholder(const char *text);

/* Adds a record with this message, for the caller to fill in. It is valid until the next one. */
struct unread *unread_add(struct arena *arena, struct unreads *list, enum diagnostic_id id,
                          struct location location, const char *format, ...) PRINTF_LIKE(5, 6);
/* Whether it may install a component, and not only change one or grant it something. */
bool unread_may_install(const struct unread *unread);
/* What it might do to a check, as the rest of a sentence: "may install karpenter". */
const char *unread_threat(struct arena *arena, const struct unread *unread);
/* Whether it makes the verdict unknown, for a check that asked about the names in `interest`. */
bool unread_decides(const struct unread *unread, const struct interest *interest);

#endif
