/* The files and documents of one input, as all of this folder shares them. All is in one arena. */
#ifndef DRARBAC_BACKEND_GITOPS_INPUT_H
#define DRARBAC_BACKEND_GITOPS_INPUT_H

#include "drarbac/backend/gitops.h"
#include "drarbac/base/map.h"
#include "drarbac/base/path.h"

enum form {
    FORM_NONE,
    FORM_WORKLOAD, /* of a component that is being checked; others are not kept */
    FORM_ACCOUNT,
    FORM_CONFIG_MAP,
    FORM_ROLE,
    FORM_BINDING,
    FORM_SOURCE, /* where a chart, a folder or more values come from */
    /* The rest are references: they install something. */
    FORM_HELM_RELEASE,
    FORM_FLUX_KUSTOMIZATION,
    FORM_APPLICATION,
    FORM_APPLICATION_SET,
    FORM_K3S_CHART,
    FORM_KUSTOMIZATION,
    FORM_FOREIGN, /* another tool's document that installs an autoscaler */
};

/* One file, or one output of a tool. */
struct provenance {
    struct file *file;        /* NULL for output, and for stdin */
    bool rendered;            /* it is output, so its lines are in no file */
    struct location location; /* of output: what asked for it */
    const char *folder;       /* the real path from which its repository is looked for */
    const char *environment;  /* the flags that select it together with what belongs to it */
    const char *root; /* of output: the flags that select the Application it began with, or NULL */
    const char *cluster;   /* of output: where its reference sends it, or NULL */
    const char *namespace; /* of objects that have none */
    size_t argument;       /* which -f or -k it comes from */
};

struct document {
    enum form form;
    const char *kind;
    const char *name;
    const char *namespace; /* as written, so perhaps NULL */
    const cJSON *tree;     /* of ordinary objects only if some later step may read it */
    struct location location;
    const struct provenance *origin;
    const struct component *component; /* of a workload or a foreign document */
    struct strings subjects;           /* of a binding: the names of its accounts and groups */
    struct strings accounts;           /* of a binding: its accounts, as NAMESPACE/NAME */
    const char *role;                  /* of a binding */
    bool aggregates;                   /* of a role */
    bool is_overwritten;               /* by a later one of its own stream */
    bool folders_done, charts_done;    /* of a reference, while rendering */
    size_t waits_for;                  /* of such a one: the count of arrivals that may help it */
    unsigned visit;
};

struct documents {
    struct document **items;
    size_t count;
    size_t capacity;
};

struct file {
    const char *path; /* for messages */
    const char *real;
    size_t argument;
    bool is_named; /* by an argument of its own */
    /* Once the arguments are read, file_mark() sets these. */
    bool is_input;    /* it was read as plain manifests */
    bool is_resource; /* some kustomization lists it */
    bool is_setting;  /* it is a patch, values or the like, and no manifest */
    bool is_claimed;  /* a reference elsewhere installs it */
    bool is_replaced; /* rendered output stands in for it */
    size_t listings;  /* how many trees have it as a resource */
    unsigned visit;

    /* file_parse() fills in the rest. */
    bool parsed;
    VEC(const cJSON *) trees;
    struct documents documents;
    const struct component *component; /* the first that it installs */
};

struct files {
    struct file **items;
    size_t count;
    size_t capacity;
};

struct trees {
    struct tree **items;
    size_t count;
    size_t capacity;
};

struct input {
    struct arena *arena;
    const struct gitops_options *options;
    struct manifests *manifests;
    const char *current_folder;
    const char *render_command; /* a check of this same input, with --render */
    struct map named_folders;   /* the real paths of the folders that arguments name */

    struct files files; /* those of the input whose names matter, or that are manifests */
    struct map files_by_path, trees_by_path, plain_trees_by_path, charts_by_path, remotes_by_path;
    struct trees installed; /* by references, each with its components */
    size_t bytes_read;
    const char *unread; /* why a file that was looked into could not be read, for the first */
    unsigned visit;     /* the latest mark of a walk */

    const struct provenance *origin; /* of what is being read */
    size_t documents_seen;
    struct documents documents, references;
    struct map versions, references_by_name; /* index.c's */
    size_t revision;  /* grows with each document, and when one begins or ceases to count */
    size_t arrivals;  /* documents that came after a search for their name */
    struct map signs; /* answers that are costly to get again, by question */

    /* What can bear on a verdict, by name; see relevance_learn(). */
    struct map accounts, namespaces, roles, config_maps;
    bool roles_aggregate;
    size_t relevance_round; /* changes when these may have */

    size_t reported;             /* things that were not rendered */
    size_t charts_of_references; /* that were not rendered, and name no autoscaler */
    size_t outputs;              /* kustomizations that were built */
    struct strings not_followed; /* references to folders that are elsewhere */
    const char *temporary;       /* a private folder, made on first use */
    size_t temporary_count;
    size_t programs_run;
    struct map rendered; /* what was rendered or fetched already */
};

/* paths.c */

/* A real path as the user would type it. */
const char *path_shown(const struct input *input, const char *real);
/* The paths of its entries, sorted, without the hidden ones. */
struct strings path_entries(struct arena *arena, const char *folder);
bool store_path_is_manifest(const char *path);

/* repository.c */

/*
 * The real path of `relative` in the repository that holds `origin`. NULL if there is none, or if
 * the repository's remotes show that `url`, which may be NULL, is another one.
 */
const char *repository_find(struct input *input, const struct provenance *origin, const char *url,
                            const char *relative);

struct match {
    const char *path; /* from the repository's root */
    const char *real;
};

struct matches {
    struct match *items;
    size_t count;
    size_t capacity;
};

/* The same for all files and folders that match a pattern, in which `**` is any depth. */
struct matches repository_glob(struct input *input, const struct provenance *origin,
                               const char *url, const char *pattern);
/* Whether text in `origin` may have a tool read this real path. */
bool repository_allows(struct input *input, const struct provenance *origin, const char *real);

/* documents.c */

/* The one record of that file, or NULL if it is no regular file. */
struct file *file_at(struct input *input, const char *path);
/* Sets one of a file's flags. */
void file_mark(struct input *input, bool *flag);
/* Its content, which lives in `arena`; empty, with `input->unread` set, if it cannot be read. */
char *store_file_text(struct input *input, struct arena *arena, const char *path, size_t *length);
/* Reads it, once. The documents of a file outside the input are learnt here. */
void file_parse(struct input *input, struct file *file);
/* The documents of YAML text, as an array; NULL if it is not valid. */
const cJSON *documents_of_text(struct arena *arena, const char *text);
struct provenance *origin_of_file(struct input *input, struct file *file);
/* Takes note of a document of `input->origin`. */
void document_learn(struct input *input, const cJSON *tree, struct location location);

/* lookup.c */

/* Whether it stands for itself: it is in no patch, and nothing was rendered in its place. */
bool document_counts(const struct input *input, const struct document *document);
const char *document_namespace(const struct document *document);
/* Such as "HelmRelease NAMESPACE/NAME in FILE". */
const char *store_document_title(const struct input *input, const struct document *document);
/* Whether it is a reference that does not say what it installs, as a patch for one does not. */
bool document_is_fragment(const struct document *document);
/* The parts of an ordinary object that a verdict rests on, as text. */
const char *document_essence(struct arena *arena, const struct document *document);
/* What a source or a ConfigMap says, as text. */
const char *document_content(struct arena *arena, const struct document *document);

/* index.c */

void index_add(struct input *input, struct document *document);
/* All of its kind and name, in any namespace. */
struct documents *references_named(struct input *input, const struct document *reference);
/* Whether a later, whole document of the same identity replaces it. */
bool document_is_superseded(struct input *input, const struct document *document);
/*
 * The object that `from` refers to; `namespace` is NULL for its own. Otherwise NULL, with a clause
 * in `problem`.
 */
const struct document *document_find(struct input *input, const struct document *from,
                                     const char *kind, const char *namespace, const char *name,
                                     const char **problem);

/* relevance.c */

/* Works out, from all documents so far, which objects can bear on a verdict. */
void relevance_learn(struct input *input);
bool document_is_relevant(const struct input *input, const struct document *document);

#endif
