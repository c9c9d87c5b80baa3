/* A requirement: one permission that a program needs, how badly, and how that is known. */
#ifndef DRARBAC_NEEDS_REQUIREMENT_H
#define DRARBAC_NEEDS_REQUIREMENT_H

#include "drarbac/catalog/component.h"
#include "drarbac/rbac/review.h"

enum condition_subject {
    ABOUT_SETTING,  /* a flag, variable or version that cannot be read */
    ABOUT_OBJECTS,  /* objects of the cluster that were not seen */
    ABOUT_RELEASE,  /* only some of the releases that the program could be have the need */
    ABOUT_WORKLOAD, /* no workload was seen, and a flag could move the need or switch it off */
};

/* Something unseen, on which it depends whether a permission is needed at all. */
struct condition {
    enum condition_subject about;
    const struct catalog_switch *which; /* the switch that cannot be read, if it is one */
    bool is_supposed;    /* it holds for a fresh install of the judged release with default flags */
    const char *partial; /* unless NULL, --allow-partial accepts the doubt: see struct diagnostic */
    const char *premise; /* how a sentence begins that goes on with permissions */
    const char *doubt;   /* a sentence on what is not known, and why */
    const char *remedy;  /* a sentence on how to settle it; NULL for the usual one of its subject */
};

/* These two take NULL for no condition. */
bool condition_is_about(const struct condition *condition, enum condition_subject subject);
bool condition_equal(const struct condition *left, const struct condition *right);

/* Who had a say in the permission. The less that is the catalog, the less `fix` trusts it. */
enum origin {
    ORIGIN_CATALOG,
    ORIGIN_INSTALL, /* a flag or an object chose its resource */
    ORIGIN_LOG,     /* only a log knows of it */
};

struct requirement {
    struct permission permission;
    enum need_level level;             /* required or recommended */
    enum required_if required_if;      /* what would make a recommended one required */
    const struct condition *condition; /* NULL if it is certain */
    const char *effect;                /* what happens without it, as sentences */
    const struct need *need;           /* its entry in the catalog; NULL if it has none */
    enum origin origin;
    const char *object_name; /* what the request is about, also for a create; or NULL */
    bool name_is_chosen;     /* a flag or variable chose that name */
    struct resource beside;  /* the provider's kind that it comes with; no name if there is none */
    /* Sets of other permissions. Holding the whole of any one does as well as holding this. */
    VEC(struct permissions) alternatives;
};

/* No two have the same permission. A zeroed list is empty. */
struct requirements {
    struct requirement *items;
    size_t count;
    size_t capacity;
};

/* Adds it. If its permission is there already, the stronger of the two stays, or else the first. */
void requirements_add(struct arena *arena, struct requirements *list,
                      struct requirement requirement);
/* Returns NULL if there is none. */
const struct requirement *requirements_find(const struct requirements *list,
                                            struct permission permission);

/* Whether it is required, and that does not hang on anything unseen. */
bool requirement_is_certain(const struct requirement *requirement);
/* Whether its lack can fail a check even if no log shows it. */
bool requirement_can_fail(const struct requirement *requirement);
/*
 * If the review refuses its permission, and nothing in one of its alternatives, returns that
 * alternative. Otherwise returns NULL.
 */
const struct permissions *requirement_alternative(const struct requirement *requirement,
                                                  const struct review *review);

#endif
