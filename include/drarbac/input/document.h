/* What a text holds: the objects that were read, and a record of each thing that was not. */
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
    DOCUMENT_DEFINITION,     /* a CustomResourceDefinition: `group`, and as `name` its plural */
    DOCUMENT_OTHER_WORKLOAD, /* a component's containers, in a kind that is not checked */
};

struct document {
    enum document_type type;
    enum kind kind; /* of a DOCUMENT_OBJECT */
    const char *kind_name;
    const char *group;
    const char *name;
    const char *namespace; /* as written, so perhaps NULL */
    /* Compact JSON, which is a tenth of a tree's size. NULL for a workload of other software. */
    const char *text;
    const char *fault; /* of a ConfigMap or Lease that cannot be used, as a clause; or NULL */
    struct location location;
    const char *address; /* of the Terraform resource that makes it, or NULL */
    const char *cluster; /* that a plan sends it to, if not the one that is meant by default */
    /*
     * The checked component that a workload runs, whose config file a ConfigMap holds, or that a
     * custom resource seems to install.
     */
    const struct component *component;
    bool lacks_selector; /* so it is a patch, if a whole workload has its name */
};

/* What a user can do about input that was not read. */
enum step {
    STEP_NONE,         /* the message says it */
    STEP_RENDER,       /* add --render */
    STEP_RECURSE,      /* add -R */
    STEP_EXCLUDE,      /* leave the subject, a path, out */
    STEP_PIPE,         /* pipe the output of the subject, a shell command, to -f - */
    STEP_CHART,        /* name the subject, a chart's folder, with --render */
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
    const char *partial; /* as in a diagnostic: set if --allow-partial accepts it */
    const char *cluster; /* as in a document */
    struct gist gist;    /* whether it matters is decided from this alone */
    bool always_bears;   /* nothing is known of it, so nothing shows that it is harmless */
    bool breaks_text;    /* no object after it was read */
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
    size_t objects_seen; /* of any kind, kept or not */
};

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
/* Adds what an object or a workload speaks of. Of a custom resource, only its kind and its name. */
void document_add_gist(struct arena *arena, const struct document *document, struct gist *gist);
/* Whether a variable such as ${NAME} or {{ name }} stands in the text, which may be NULL. */
bool text_has_placeholder(const char *text);

/* Adds a record with this message, for the caller to fill in. It is valid until the next one. */
struct unread *unread_add(struct arena *arena, struct unreads *list, enum diagnostic_id id,
                          struct location location, const char *format, ...) PRINTF_LIKE(5, 6);
/* Whether it may install a component, and not only change one or grant it something. */
bool unread_may_install(const struct unread *unread);
/* What it may do if it bears, to follow a subject: "may install karpenter". */
const char *unread_threat(struct arena *arena, const struct unread *unread);
/* Whether it makes the verdict of a check with that interest unknown. */
bool unread_decides(const struct unread *unread, const struct interest *interest);

#endif
