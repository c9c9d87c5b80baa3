/*
 * What the parts of the file backend share. Reading turns inputs into entries and faults. Finishing
 * sorts the entries into identities, each with its versions. A check then asks about those.
 */
#ifndef DRARBAC_BACKEND_STORE_H
#define DRARBAC_BACKEND_STORE_H

#include "drarbac/backend/manifests.h"

#define FAULT_HINT "nothing was judged; correct the file and run again"

/* Of each sort of diagnostic. One is enough to decide a verdict. */
enum { MOST_TOLD = 10 };

/* One file, or one text. */
struct input {
    const char *name;
    const char *real_path; /* NULL if it is no file */
    const char *namespace; /* for objects that have none */
    size_t argument;       /* which call added it; the files of a folder share one */
    size_t place;          /* among the inputs */
    bool in_folder;        /* it was found, and not named */
    size_t objects_seen;   /* of any kind */
    bool excluded;         /* set by manifests_finish() */
};

enum entry_type {
    ENTRY_OBJECT,         /* of an `enum kind` */
    ENTRY_NODE_GROUP,     /* a MachineDeployment or its kin */
    ENTRY_POD,            /* a Pod or a pod template that has resource claims */
    ENTRY_DEFINITION,     /* a CustomResourceDefinition, of which only `resource` is kept */
    ENTRY_OTHER_WORKLOAD, /* a component's containers, in a kind that is not checked */
};

/* How much of a workload is there. One with less than another version has is a patch for that. */
enum wholeness { LACKS_IMAGE, LACKS_SELECTOR, WHOLE };

/* One object, or what a check can ask for of it. */
struct entry {
    const struct input *input;
    int line;
    enum entry_type type;
    enum kind kind; /* of an ENTRY_OBJECT */
    enum wholeness wholeness;
    const char *key;                 /* of its identity */
    const struct resource *resource; /* of a node group or a definition */
    /* Compact JSON, which is a tenth of a tree's size. NULL for a workload of other software. */
    const char *text;
    const cJSON *tree;             /* once entry_tree() was called */
    const struct binding *binding; /* if it is one */
    /* Why the cluster will not have it as it is written, as a clause; or NULL. */
    const char *problem;
    const char *absent_from; /* a folder; the entry then stands for the lack of its object */
    bool is_hook;            /* that is its problem, which is then no fault */
    bool may_bear;           /* a workload that sets something which a verdict rests on */
};

struct entries {
    struct entry **items;
    size_t count;
    size_t capacity;
};

/* All that has one kind, namespace and name. */
struct identity {
    /* At least one. There are more if the files of a folder differ; their content orders them. */
    struct entries versions;
    size_t chosen;
    bool consulted; /* it is in `manifests.choices` */
};

struct identities {
    struct identity **items;
    size_t count;
    size_t capacity;
};

/* Input that could not be used. Whether it fails the check depends on what it mentions. */
struct fault {
    const struct input *input;
    int line;
    const char *message;
    const char *hint; /* if it is empty, FAULT_HINT */
    const char *text; /* in lower case; NULL if it cannot bear on any verdict */
    bool is_fatal;    /* it fails the check whatever it holds */
};

struct notice {
    const struct component *component;
    struct diagnostic diagnostic;
};

struct manifests {
    struct arena *arena;
    const struct catalog *catalog;
    const char *namespace;
    struct manifests_observer observer;
    struct accounts named_accounts;
    struct version kubernetes;

    size_t bytes_read;
    size_t argument_count;
    size_t links_passed, folders_passed;
    VEC(struct input *) inputs;
    struct entries entries; /* as they were read */
    VEC(struct fault) faults;
    struct map excluded; /* real paths */
    struct map doubted;  /* from the key of a binding to a folder that lacks it */
    VEC(struct notice *) notices;

    struct map index; /* from a key to its identity */
    struct identities workloads, roles, bindings, others;
    struct entries set_aside;  /* patches, and objects with a problem */
    struct identities choices; /* those with several versions that the check has asked about */
    struct rbac every_binding; /* of every version, and no role */
    struct map parts;          /* the keys of the roles that an aggregated role may gather */
    struct discovery discovery;

    struct arena *results; /* for what the seams give; a trial run has its own */
    bool reviewed;         /* the next two are set */
    struct diagnostics diagnostics;
    const struct error *failure;
};

/* store.c */

/* The input belongs to the latest argument. */
struct input *store_add_input(struct manifests *manifests, const char *name);
/* Keeps `object`, which may be NULL, as the entry's text. */
void store_add_entry(struct manifests *manifests, struct entry entry, const cJSON *object);
/* `error` names the place. `text` is what the input holds there, or NULL if that is harmless. */
struct fault *store_add_fault(struct manifests *manifests, struct input *input, int line,
                              const struct error *error, const char *text, size_t length);
/* "KIND NAMESPACE/NAME", or with no namespace "KIND NAME". Messages may show it. */
const char *store_key(struct arena *arena, const char *kind, const char *namespace,
                      const char *name);
const char *store_key_of(struct arena *arena, enum kind kind, const char *namespace,
                         const char *name);
/* The entry's object for as long as the set lives; NULL if it has no text. */
const cJSON *entry_tree(struct manifests *manifests, struct entry *entry);
/* The same, for as long as `arena` lives. */
cJSON *entry_parse(struct arena *arena, const struct entry *entry);
struct location entry_location(const struct entry *entry);
bool entry_is_workload(const struct entry *entry);
bool entry_is_role(const struct entry *entry);
bool entry_is_binding(const struct entry *entry);

/* paths.c */

bool input_is_excluded(const struct manifests *manifests, const struct input *input);

/* text.c */

/*
 * Adds the entries and faults of `text`, which it may overwrite and which ends in a NUL. It fails
 * only at an interrupt, and when all the input together is too large.
 */
MUST_CHECK bool input_read(struct manifests *manifests, struct input *input, char *text,
                           size_t length, struct error *error);

/* source.c */

void source_open(struct manifests *manifests, struct source *source, struct authorizer *authorizer);

/* versions.c */

/* Fills in the index, the lists of identities, and `set_aside`. */
void versions_sort_out(struct manifests *manifests);
/* The version in force, for an answer that a verdict rests on. */
struct entry *identity_consult(struct manifests *manifests, struct identity *identity);
/* The same, for any other use. */
struct entry *identity_peek(const struct identity *identity);

/* grants.c */

/* Parses the bindings, and learns which resources the roles and definitions name. */
void grants_prepare(struct manifests *manifests);
void store_grants_ask(void *self, struct review *const *reviews, size_t count);
const struct rbac *store_grants_read(void *self, bool (*wanted)(void *, const struct binding *),
                               void *context);

/* relevance.c */

/* Sets `diagnostics` and `failure`, from what bears on the components that are searched for. */
void relevance_review(struct manifests *manifests, const struct search *search);

#endif
