/* What the parts of the file backend share. */
#ifndef DRARBAC_BACKEND_STORE_H
#define DRARBAC_BACKEND_STORE_H

#include "drarbac/backend/manifests.h"
#include "drarbac/catalog/apis.h"

/* One file, or one text. */
struct input {
    const char *name;
    const char *real_path; /* NULL if it is no file */
    const char *namespace; /* for objects that have none */
    size_t objects_seen;   /* of any kind */
    const struct error *fault;
};

/* One object, or what a check can ask for of it. */
struct entry {
    const struct input *input;
    int line;
    enum kind kind;           /* KIND_COUNT for one that is only listed */
    struct resource resource; /* under which it is listed */
    const char *identity;
    cJSON *object; /* owned; NULL for a workload that is no autoscaler */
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
    size_t bytes_read;
    VEC(struct input *) inputs;
    VEC(struct entry *) entries; /* as they were read */
    struct map excluded;         /* real paths */
    VEC(struct notice *) notices;

    struct map index; /* from an identity to the entry that counts */
    struct map named;
    struct discovery discovery;
    struct rbac rbac;
};

struct input *store_add_input(struct manifests *manifests, const char *name);
/* Takes over the entry's object. */
void store_put(struct manifests *manifests, struct entry entry);
const char *store_identity(struct arena *arena, enum kind kind, const char *namespace,
                           const char *name);
/* Reads the objects of `text`, which it may overwrite, or else sets the input's fault. */
void input_read(struct manifests *manifests, struct input *input, char *text, size_t length);
bool input_is_excluded(const struct manifests *manifests, const struct input *input);
/* Keeps what a listing can ask for of an object of any kind. */
void listed_keep(struct manifests *manifests, const struct input *input, int line,
                 const char *group, const char *kind, const cJSON *object);
void listed_serve(const struct manifests *manifests, struct object_listing *listing);

#endif
