/*
 * One component as the catalog describes it: how to recognise it, what changes its behaviour, and
 * what it needs. Each member is the key of that name in docs/catalog.md, which explains it.
 */
#ifndef DRARBAC_CATALOG_COMPONENT_H
#define DRARBAC_CATALOG_COMPONENT_H

#include "drarbac/api/resource.h"
#include "drarbac/base/version.h"

/* The switch that --enable-dra turns on. */
#define DRA_SWITCH "dra"
/* The parameter that every component has. */
#define POD_NAMESPACE_PARAMETER "pod-namespace"

struct release_range {
    struct version from;
    struct version until;
};

struct release_ranges {
    struct release_range *items;
    size_t count;
    size_t capacity;
};

/* Something that is on or off in a program, and changes what it needs. */
struct catalog_switch {
    const char *name;
    const char *flag;
    const char *env;
    const char *gate;
    const char *config;
    struct strings values;
    struct strings command_holds;
    const char *shown_as;
    const char *fatal_with; /* the program exits if this switch and that one are both on */
    struct strings off_with;
    bool inverted;
    bool strict;
    bool unsure_if_newer;
    bool part_of_dra;
    bool on_by_default;
    struct release_ranges on_by_default_in;
    struct release_ranges alpha_in;
    struct release_ranges beta_in;
    struct version from;
    struct version until;
    struct version locked_from;
};

/* A namespace, name or API group that a program's user may choose. */
struct parameter {
    const char *name;
    const char *flag;
    const char *key;
    const char *env;
    const char *config;
    const char *fallback; /* `default` in the file */
    struct version from;
};

/* Requests that a program may send as another identity than the rest. */
struct side {
    const char *name;
    const char *description;
    const char *when;
    struct strings identity_flags;
    const char *own_when;
};

enum need_level { NEED_REQUIRED, NEED_RECOMMENDED, NEED_NONE };
/*
 * What turns a recommended need into a required one. A refusal in a log does so too, except
 * with REQUIRED_IF_NOTHING.
 */
enum required_if {
    REQUIRED_IF_NOTHING,
    REQUIRED_IF_ABSENT,
    REQUIRED_IF_CLAIMS,
    REQUIRED_IF_LOGGED,
    REQUIRED_IF_OBJECTS
};
/* Which objects of a cluster narrow a need, or name its resource. */
enum need_per {
    PER_NOTHING,
    PER_NODE_GROUP,
    PER_NODE_GROUP_NAMESPACE,
    PER_NODE_TEMPLATE,
    PER_BUFFER_TARGET,
    PER_BUFFER_NAMESPACE
};

struct need {
    const char *name;

    struct version from;
    struct version until;
    struct release_ranges releases;
    struct version kubernetes_from;
    struct strings when;
    struct strings when_all;
    struct strings unless;
    const char *provider;
    const char *provider_node_class; /* no key: that of its provider, or NULL */
    bool provider_is_switch;         /* no key: a flag names its provider, which is in `when_all` */
    const char *vendor;
    struct strings except_vendors;
    const char *beside;
    bool only_if_served;
    bool unless_unserved;
    const char *side;

    struct resources resources; /* a group may be "$(PARAMETER)" */
    struct resources resources_like;
    struct strings verbs; /* list and watch, unless the file says otherwise */
    struct strings or_verbs;
    const char *namespace; /* NULL for all; may be "$(PARAMETER)", as may the next */
    const char *resource_name;
    enum need_per per;
    const char *api_version;
    bool must_be_served;

    enum need_level level;
    enum required_if required_if;
    const char *objects;
    const char *object_field;
    struct resources required_where;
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

/* An API group of machines other than Cluster API's own. Its node groups name no template. */
struct machine_api {
    const char *name;
    struct strings kinds; /* all the resources that it has */
};

/* A cloud or the like, all of whose requests the catalog knows. */
struct provider {
    const char *name;
    const char *node_class;
};

struct vendor {
    const char *name;
    const char *provider; /* NULL if the image does not tell; it need not be one of `providers` */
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
    struct version trap_until;
    const char *trap;
    struct version dra_advice_from;
    const char *dra_advice;
};

struct managed_sign {
    const char *name; /* a served resource, as kubectl spells it */
    const char *means;
};

/* The first release of a component that supports a Kubernetes release. */
struct compatibility {
    const char *name; /* the Kubernetes release */
    struct version from;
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

enum component_type { COMPONENT_AUTOSCALER, COMPONENT_SCHEDULER, COMPONENT_OTHER };
enum flag_style { FLAG_STYLE_PFLAG, FLAG_STYLE_GO };

struct component {
    const char *name; /* NULL for the catalog's `unnamed` */
    enum component_type type;
    bool extends;
    bool in_user_catalog;         /* no key: a --catalog file names it */
    struct version newest_before; /* no key: the `newest` of the files read before this one */
    const char *purpose;
    bool dra_only;
    bool unversioned;
    struct version oldest;
    struct version newest;
    bool follows_kubernetes;
    VEC(struct compatibility) compatibility;

    struct strings image_suffixes;
    struct strings not_images;
    struct strings likely_images;
    struct strings container_names;
    struct strings executables;
    struct strings not_commands;
    struct strings not_labels;
    struct strings marker_variables;
    struct strings marker_flags;
    struct strings search_words;
    bool runs_as_cron_job;
    const char *config_kind;
    struct strings host_paths;
    struct strings likely_words;
    struct strings not_words;
    VEC(struct vendor) vendors;

    enum flag_style flag_style;
    struct strings boolean_flags;
    const char *config_flag;
    const char *gates_flag;
    const char *gates_env;
    const char *gates_config;
    struct strings identity_flags;
    struct strings identity_variables;
    const char *identity_config;
    bool skip_other_identity;
    const char *node_groups_flag;
    VEC(struct machine_api) machine_apis;
    const char *scheduler_names_config;
    VEC(struct side) sides;
    VEC(struct catalog_switch) switches;
    VEC(struct parameter) parameters;

    const char *provider_flag;
    const char *default_provider;
    VEC(struct provider) providers;

    struct strings own_groups;
    VEC(struct need) needs;
    struct status_map status_map;
    VEC(struct chart) charts;
    VEC(struct managed_sign) managed_signs;
};

/* These five return NULL if there is none of that name, or `name` is NULL. */
const struct catalog_switch *component_switch(const struct component *component, const char *name);
const struct parameter *component_parameter(const struct component *component, const char *name);
const struct side *component_side(const struct component *component, const char *name);
const struct vendor *component_vendor(const struct component *component, const char *name);
const struct provider *component_provider(const struct component *component, const char *name);

/* Whether a release lies after all that the catalog knows. None does not. */
bool component_is_newer(const struct component *component, struct version version);
/* The release whose needs apply: `version` or, if that is none or newer, the newest known. */
struct version component_judged_release(const struct component *component, struct version version);

/* Whether a range holds it. A release with no patch number stands for its latest patch. */
bool releases_hold(const struct release_ranges *ranges, struct version release);
/* The names of the vendors whose builds have needs of their own in that release. */
struct strings component_vendors_with_needs(struct arena *arena, const struct component *component,
                                            struct version release);
/* Whether the release, which may be none, can have the need, switches and vendor aside. */
bool need_applies(const struct need *need, struct version release);
/* Whether the vendor's build, which may be NULL for an unknown one, has the need. */
bool need_suits_vendor(const struct need *need, const struct vendor *vendor);
/* The resource that must be served for the vendor's build to have the need; or NULL. */
const char *need_beside(const struct need *need, const struct vendor *vendor);
/* The NAME of a text that is "$(NAME)"; NULL for any other, and for NULL. */
const char *parameter_reference(struct arena *arena, const char *text);

/* Whether --enable-dra turns it on. */
bool switch_is_dra(const struct catalog_switch *which);
/* Whether the release, which may be none, has the switch. */
bool switch_exists(const struct catalog_switch *which, struct version release);
/* Whether the release has it on, whatever is set. */
bool switch_is_locked(const struct catalog_switch *which, struct version release);
bool switch_is_on_by_default(const struct catalog_switch *which, struct version release);
/* How a user turns it on, such as "--flag", "NAME=false" or "feature gate NAME". */
const char *switch_text(struct arena *arena, const struct catalog_switch *which);

#endif
