/*
 * The stages of a check, in the order in which run.c takes them. Each takes what earlier ones
 * returned and gives a value of its own. None reads from a source or asks an authorizer: those that
 * need something say so by adding to a batch, which run.c then sends.
 */
#ifndef DRARBAC_CHECK_STAGES_H
#define DRARBAC_CHECK_STAGES_H

#include "drarbac/check/run.h"
#include "drarbac/needs/observed.h"

/* What a search found. */
struct inventory {
    VEC(struct install) installs; /* sorted */
    VEC(const struct principal *) principals;
    struct map principal_index;      /* by NS/NAME */
    struct strings other_components; /* the names of those seen, and not checked */
    struct map shared_accounts; /* by NS/NAME: those of a scheduler or other unchecked component */
    struct strings missed;      /* what the search could not cover */
    bool is_in_pod;             /* with --self: the caller is, or may be, a pod */
    struct diagnostics diagnostics;
};

/* What holds for the whole of one check. */
struct context {
    struct arena *arena;
    const struct check_options *options;
    struct source_abilities abilities;
    const struct discovery *discovery;
    const struct inventory *inventory;
    const struct lookups *objects; /* all that has been looked up so far */
};

struct field_searches {
    struct field_search **items;
    size_t count;
    size_t capacity;
};

/* The values that the stages before judging returned for one install. Only run.c sets them. */
struct assessment {
    const struct install *install;
    struct launch launch;
    struct program program;
    struct switch_states switches;
    struct node_groups node_groups;
    struct needs needs;
    bool may_be_unblocked_release; /* see releases_widen() */
    struct upgrades upgrades;
    const struct log_request *pod_logs; /* NULL if they were not read */
    struct denials denials;
    struct strings absent_namespaces; /* in which its logs show refusals */
    const struct review *review;      /* its principal's; NULL if it never acts as that */
    struct requirements requirements; /* its needs, with what its logs add */
    const struct claim_search *claims;
    struct field_searches field_searches;
};

/* find.c: which installs the check is about. */
/* As it finds an install, it adds the first lookups for that to `lookups`. */
struct finder *finder_new(struct arena *arena, const struct check_options *options,
                          struct lookups *lookups);
/* The request to give to a source. It calls back into the finder. */
struct search finder_search(struct finder *finder);
/* Once the lookups of the search are fetched, takes the own builds that they show. */
void finder_add_own_builds(struct finder *finder);
/* Takes the finished search or, with --self, the caller. The other is NULL. */
MUST_CHECK bool finder_finish(struct finder *finder, const struct search *search,
                              const struct caller *caller, struct inventory *inventory,
                              struct error *error);

/* targets.c: the changes that flags suppose. */
/* Sets each install's target. Fails if a flag does not say which component it is for. */
MUST_CHECK bool targets_apply(struct arena *arena, const struct check_options *options,
                              struct inventory *inventory, struct error *error);
/* The options for one cluster: --upgrade-to does not move it back. */
const struct check_options *targets_for_cluster(struct arena *arena,
                                                const struct check_options *options,
                                                const struct discovery *discovery);
/* Adds a doubt if the catalog cannot tell which release --upgrade-to would bring. */
void targets_add_doubt(const struct context *context, const struct install *install,
                       struct diagnostics *said);
/* Says so if a target for Kubernetes moved no autoscaler. */
struct diagnostics targets_describe(const struct context *context);

/* what_if.c: tells the supposed apart from the present. */
struct supposition what_if_supposition(const struct context *context,
                                       const struct assessment *assessment);
/* The program as it runs today, with no supposed change. */
struct present {
    struct requirements requirements;
    bool has_fatal_flag;
};
struct present what_if_present(const struct context *context, const struct assessment *assessment);

/* start.c: how an install is started. Each step needs the lookups of the one before. */
void start_add_lookups(struct arena *arena, const struct install *install, struct lookups *lookups);
/* Gives the launch without its config file, and adds the lookups for that. */
struct launch start_launch(const struct context *context, const struct install *install,
                           struct lookups *lookups);
struct mounted_config start_config(const struct context *context, const struct install *install,
                                   const struct launch *launch);
/* The program borrows `launch`. */
struct program start_program(const struct context *context, const struct install *install,
                             const struct launch *launch);
/* Whether it is no install to check after all, but a control plane's own. */
bool start_is_skipped(const struct context *context, const struct assessment *assessment);

/* serving.c: whether the cluster serves what a requirement reads. */

/*
 * Whether it lists one of the component's own CRDs, which the cluster must have by now. An install
 * that is in files, or has no workload yet, brings its CRDs along, and so does an upgrade.
 */
bool install_must_find_crd(const struct install *install, struct permission permission);
/* Whether the requirement's API is served, where that matters. Unless it is, `why` is a clause. */
enum serving requirement_serving(const struct context *context, const struct install *install,
                                 const struct requirement *requirement, const char **why);

/* releases.c: the releases that a program could be. */
enum release_standing { RELEASE_IN_CATALOG, RELEASE_UNREADABLE, RELEASE_OLDER, RELEASE_NEWER };
enum release_standing release_standing(const struct program *program);
/*
 * Where the release cannot be read: the oldest that suits the image's tag, knows every switch that
 * the workload sets, and supports the cluster's Kubernetes. None if nothing sets a bound.
 */
struct version releases_oldest_likely(const struct assessment *assessment);
/*
 * Takes the judged release's requirements. Where the program could be another release, it adds what
 * those need, and puts a condition on whatever not all of them share. Returns whether the release
 * is unreadable and one that it could be is not blocked.
 */
bool releases_widen(const struct context *context, const struct assessment *assessment,
                    struct requirements *requirements);

/* evidence.c: what logs show. */
struct denials evidence_denials(const struct context *context, const struct assessment *assessment);
struct diagnostics evidence_describe(const struct context *context,
                                     const struct assessment *assessment);
/* What concerns no one install: other users' denials, and the log files as a whole. */
struct diagnostics evidence_describe_rest(const struct context *context,
                                          const struct assessment *assessments, size_t count);

/* namespaces.c: whether the namespaces that logs and flags name exist. NULL if there is no need. */
const struct namespace_search *namespace_search_start(const struct context *context,
                                                      const struct assessment *assessments,
                                                      size_t count,
                                                      struct object_listings *listings);
/* Leaves out what only a log requires in a namespace that is seen to be absent, and names those. */
struct requirements namespace_search_filter(const struct namespace_search *search,
                                            const struct requirements *requirements,
                                            struct strings *absent);
/* The namespaces of the requirements that are seen to be absent. `search` may be NULL. */
struct strings namespace_search_absent(const struct namespace_search *search,
                                       const struct requirements *requirements);

/* questions.c: what to ask. The second round depends on the answers of the first. */
struct permissions questions_matrix(const struct context *context,
                                    const struct requirements *requirements);
void questions_add_first(const struct context *context, const struct assessment *assessment,
                         struct review *review);
void questions_add_second(const struct context *context, const struct assessment *assessment,
                          struct review *review);
/* Whether an answer says that a binding names a role that does not exist. */
bool questions_met_missing_role(const struct review *review);

/* object_fields.c: needs that a field of some object makes required. */
/* Adds the listings that bear on what was refused. */
struct field_searches field_searches_start(struct arena *arena, const struct assessment *assessment,
                                           struct object_listings *listings);
/* Once those are fetched, raises the level of the requirements that an object calls for, or may. */
void field_searches_apply(const struct field_searches *searches, struct requirements *requirements);

/* access.c: from requirements and answers to the table. */
/* Adds the leases and the patch objects that bear on what was refused. */
void accesses_add_lookups(const struct context *context, const struct assessment *assessment,
                          struct lookups *lookups);
/* Adds the listings of its pods, if it matters whether one has a claim; else returns NULL. */
const struct claim_search *claim_search_start(const struct context *context,
                                              const struct assessment *assessment,
                                              struct object_listings *listings);
struct accesses accesses_build(const struct context *context, const struct assessment *assessment);

/* judge.c: a finding with its blockers, its doubts and the effects of its gaps, but no verdict. */
struct finding judge(const struct context *context, const struct assessment *assessment,
                     struct accesses accesses);

/* certainty.c: the one rule by which doubts, blockers and gaps make a verdict. */
/* For judge(): in which ways the program may need more than the catalog knows. */
struct diagnostics certainty_doubts(const struct context *context,
                                    const struct assessment *assessment,
                                    const struct accesses *accesses);
/*
 * Settles the doubts that --allow-partial accepts: with the flag they become warnings, and without
 * it they name the flag. Returns what the first of them leaves out, or NULL.
 */
const char *certainty_settle(const struct context *context, struct diagnostics *diagnostics);
/* Settles the finding's doubts, and sets its verdicts. Nothing that is added later changes them. */
void certainty_decide(const struct context *context, struct finding *finding);

/* status.c: whether the program's status ConfigMap shows a stall. */
void status_add_requests(const struct context *context, const struct assessment *assessment,
                         struct review *review, struct lookups *lookups);
struct diagnostics status_describe(const struct context *context,
                                   const struct assessment *assessment,
                                   const struct finding *finding);

/* other_identity.c: for judge(). Each is of kind unknown, unless a flag leaves it out. */
struct diagnostics other_identity_describe(const struct context *context,
                                           const struct assessment *assessment,
                                           const struct finding *finding);

/* coverage.c: what a finding leaves out, and warnings that change no verdict. */
const char *coverage_limit(const struct context *context, const struct assessment *assessment);
struct diagnostics coverage_describe(const struct context *context,
                                     const struct assessment *assessment,
                                     const struct finding *finding);
/* advice.c: needs that only warn, releases that do not suit the cluster, and unneeded writes. */
struct diagnostics advice_describe(const struct context *context,
                                   const struct assessment *assessment,
                                   const struct finding *finding);
/* heads_up.c: what would break a finding that passes. */
struct diagnostics heads_up_describe(const struct context *context,
                                     const struct assessment *assessment,
                                     const struct finding *finding);

/* origin.c: adds the roles that the answers name, in which explain/ would see a hand edit. */
void origin_add_lookups(const struct context *context, const struct assessment *assessment,
                        struct lookups *lookups);

/* search_notes.c: what was searched, if that matters. */
void search_notes_add_lookups(const struct context *context, struct lookups *lookups);
struct diagnostics search_notes_describe(const struct context *context,
                                         const struct findings *findings,
                                         struct strings left_alone);

#endif
