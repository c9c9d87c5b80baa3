/*
 * What each component needs, by release and switch, and how to recognise it. The fields are those
 * of docs/catalog.md. A loaded catalog is read-only, so threads may share it.
 */
#ifndef DRARBAC_CATALOG_CATALOG_H
#define DRARBAC_CATALOG_CATALOG_H

#include "drarbac/base/error.h"
#include "drarbac/base/version.h"
#include "drarbac/rbac/permission.h"

/* The switch that --enable-dra turns on. */
#define DRA_SWITCH "dra"

enum { CATALOG_MAX_BYTES = 1 << 20 };

/* What the catalog file calls a switch. Unless set it is off. */
struct toggle {
    const char *name;
    const char *flag;
    const char *env;
    const char *gate;
    bool inverted;
    bool strict;
    bool unsure_if_newer;
    struct version from;
    struct version locked_from;
};

struct need {
    const char *name;
    struct version from;
    struct version until;
    struct strings when; /* any one of these switches; none means always */
    const char *vendor;
    bool only_if_served;
    struct resources resources;
    struct strings verbs; /* list and watch unless the file says otherwise */
    const char *api_version;
    const char *effect;
    const char *source;
    struct version in_chart;
    struct version in_kops;
};

struct tag_range {
    const char *name; /* the first tag */
    struct version until;
    struct version release; /* none: the tag is the release */
};

struct known_digest {
    const char *name; /* how the digest begins */
    struct version release;
};

struct vendor {
    const char *name;
    struct strings images;
    bool opaque_tags;
    VEC(struct tag_range) tags;
    VEC(struct known_digest) digests;
};

struct chart {
    const char *name;
    const char *chart;
    const char *vendor;
    const char *rules_key;
    struct version rules_key_from;
    struct version trap_from;
    const char *trap;
};

struct managed_sign {
    const char *name; /* a served resource, as kubectl spells it */
    const char *means;
};

/* The ConfigMap in which a component tells that it is stuck at start-up. */
struct status_map {
    const char *name;
    const char *name_flag;
    const char *namespace;
    const char *namespace_flag;
    const char *key;
    const char *stuck;
    const char *recovery;
};

struct component {
    const char *name; /* NULL for the catalog's `unnamed` */
    struct version oldest;
    struct version newest;
    struct strings image_suffixes;
    struct strings not_images;
    struct strings executables;
    struct strings marker_variables;
    struct strings search_words;
    const char *flag_style; /* "go"; else pflag */
    struct strings boolean_flags;
    struct strings identity_flags;
    struct strings identity_variables;
    const char *gates_flag;
    const char *gates_env;
    struct status_map status_map;
    VEC(struct vendor) vendors;
    VEC(struct toggle) toggles;
    VEC(struct need) needs;
    VEC(struct chart) charts;
    VEC(struct managed_sign) managed_signs;
};

/* The Kubernetes releases that have an API version. */
struct api {
    const char *name; /* GROUP/VERSION */
    struct version from;
    struct version until;
    bool by_default;
    struct resources resources;
};

struct catalog {
    const char *api_version;
    const char *kind;
    struct version newest_kubernetes;
    VEC(struct api) apis;
    struct component unnamed; /* for an account with neither a workload nor a component */
    VEC(struct component) components;
};

/* Fills a zeroed catalog with the embedded one. Everything lives in `arena`. */
MUST_CHECK bool catalog_load_embedded(struct arena *arena, struct catalog *catalog,
                                      struct error *error);
/* Merges the file `name`, given as text. After a failure the catalog must not be used. */
MUST_CHECK bool catalog_merge(struct arena *arena, struct catalog *catalog, const char *name,
                              const char *text, size_t length, struct error *error);

/* NULL, with an error that lists the names, if there is none. */
MUST_CHECK const struct component *catalog_component(const struct catalog *catalog,
                                                     const char *name, struct error *error);
struct strings catalog_component_names(struct arena *arena, const struct catalog *catalog);
/* Every API group that the catalog speaks of, but the core group. */
struct strings catalog_groups(struct arena *arena, const struct catalog *catalog);
bool permission_is_grantable(struct permission permission);
/* NULL if there is none. */
const struct toggle *component_toggle(const struct component *component, const char *name);

#endif
