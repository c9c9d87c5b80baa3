#include "drarbac/diagnostic/table.h"

#include <assert.h>

#define ROW(id, kind, code, title) [DIAGNOSTIC_##id] = {DIAGNOSTIC_KIND_##kind, code, title}

static const struct diagnostic_info table[DIAGNOSTIC_ID_COUNT] = {
    ROW(CANNOT_ASK, UNKNOWN, "cannot-ask", "You may not ask the authorizer"),
    ROW(NO_ANSWER, UNKNOWN, "no-answer", "A question got no answer"),
    ROW(OTHER_IDENTITY, UNKNOWN, "other-identity", "It also acts as someone else"),
    ROW(UNREADABLE_SWITCH, UNKNOWN, "unreadable-switch", "A switch or flag cannot be read"),
    ROW(API_UNKNOWN, UNKNOWN, "api-unknown", "An API may not be served"),
    ROW(VERSION_UNKNOWN, UNKNOWN, "version-unknown", "Its version cannot be read"),
    ROW(OUTSIDE_CATALOG, UNKNOWN, "outside-catalog",
        "Its release is older or newer than the catalog"),
    ROW(RELEASE_GAP, UNKNOWN, "release-gap", "A release that it could be lacks a permission"),
    ROW(PROVIDER_UNKNOWN, UNKNOWN, "provider-unknown", "The catalog does not know its provider"),
    ROW(WORKLOAD_UNSEEN, UNKNOWN, "no-workload",
        "Its needs depend on a workload that was not read"),
    ROW(LOG_UNREAD, UNKNOWN, "log-unread", "A log that was asked for was not read whole"),
    ROW(NONE_FOUND, UNKNOWN, "none-found", "No autoscaler was found"),
    ROW(SEARCH_INCOMPLETE, UNKNOWN, "search-incomplete", "Some workloads could not be listed"),
    ROW(UNSEEN_OBJECTS, UNKNOWN, "unseen-objects",
        "Its needs depend on objects that were not seen"),
    ROW(UNRECOGNISED_WORKLOAD, UNKNOWN, "unrecognised-workload",
        "A workload looks like an autoscaler, but its image does not"),
    ROW(NOT_RENDERED, UNKNOWN, "not-rendered",
        "Something that installs or changes an autoscaler was not rendered"),
    ROW(TWO_VERSIONS, UNKNOWN, "two-versions", "Two versions of an object give different verdicts"),
    ROW(UNREAD_INPUT, UNKNOWN, "unread-input",
        "Input that may change the verdict could not be read"),
    ROW(NO_RBAC, UNKNOWN, "no-rbac", "The files hold no RBAC object"),

    ROW(API_NOT_SERVED, BLOCKER, "api-not-served",
        "The cluster does not serve an API that it uses"),
    ROW(DENIED, BLOCKER, "denied", "An authorizer denies a request outright"),
    ROW(NO_ACCOUNT, BLOCKER, "no-account", "Its service account does not exist"),
    ROW(NO_TOKEN, BLOCKER, "no-token", "Its pod gets no token"),
    ROW(FATAL_FLAG, BLOCKER, "fatal-flag", "It exits on one of its flags"),

    ROW(MISSING, EFFECT, "effect", "A required permission is missing"),
    ROW(MISSING_WATCH, EFFECT, "stale", "It may list but not watch"),

    ROW(STUCK, EVIDENCE, "stuck", "Its status shows a stall"),
    ROW(OBSERVED, EVIDENCE, "observed", "A log shows the request refused"),
    ROW(RECOVERY, EVIDENCE, "recovery", "How it recovers after the grant"),

    ROW(NO_RULE, CAUSE, "no-rule", "Its role has no rule for it"),
    ROW(VERB_SHORT, CAUSE, "verb-short", "A rule lacks a verb"),
    ROW(NAMESPACED_BINDING, CAUSE, "namespaced-binding",
        "A RoleBinding grants it in another scope"),
    ROW(RESOURCE_NAMES, CAUSE, "resource-names", "A rule is limited to other names"),
    ROW(MISSING_ROLE, CAUSE, "missing-role", "A binding names a role that is not there"),
    ROW(WRONG_SUBJECT, CAUSE, "wrong-subject", "A binding names another subject"),
    ROW(NEAR_MISS, CAUSE, "near-miss", "A rule has a spelling mistake"),
    ROW(DEFAULT_ACCOUNT, CAUSE, "default-account", "The pod runs as the default account"),
    ROW(NO_BINDING, CAUSE, "no-binding", "No binding names the account"),
    ROW(CAUSE_UNREADABLE, CAUSE, "unreadable", "Its roles could not be read"),

    ROW(OWNER_HELM, OWNER, "helm", "Helm manages it"),
    ROW(OWNER_RENDERED_CHART, OWNER, "rendered-chart", "It comes from a rendered chart"),
    ROW(OWNER_KOPS, OWNER, "kops", "kops manages it"),
    ROW(OWNER_ARGO_CD, OWNER, "argo-cd", "Argo CD manages it"),
    ROW(OWNER_FLUX_KUSTOMIZATION, OWNER, "flux-kustomization", "A Flux Kustomization manages it"),
    ROW(OWNER_FLUX_HELM_RELEASE, OWNER, "flux-helm-release", "A Flux HelmRelease manages it"),
    ROW(OWNER_ADDON_MANAGER, OWNER, "addon-manager", "The addon manager manages it"),
    ROW(OWNER_GARDENER, OWNER, "gardener", "Gardener manages it"),
    ROW(OWNER_OPENSHIFT, OWNER, "openshift", "OpenShift manages it"),
    ROW(OWNER_RANCHER, OWNER, "rancher", "Rancher or k3s manages it"),
    ROW(OWNER_OPERATOR, OWNER, "operator", "An operator manages it"),

    ROW(RECOMMENDED, WARNING, "recommended", "A permission that it can do without is missing"),
    ROW(PARTIAL_COVERAGE, WARNING, "partial-coverage", "The pass does not cover everything"),
    ROW(VERSION_SKEW, WARNING, "version-skew", "Its release does not suit the cluster's"),
    ROW(NOT_RBAC, WARNING, "not-rbac", "A log shows a failure that RBAC did not cause"),
    ROW(STUCK_UNEXPLAINED, WARNING, "stuck", "Its status shows a stall that no known gap explains"),
    ROW(CANNOT_LIST_NODES, WARNING, "cannot-list-nodes", "The account cannot list nodes"),
    ROW(WITHHELD, WARNING, "withheld", "The patch needs more flags to grant everything"),
    ROW(NEVER_GRANTED, WARNING, "never-granted", "A person must decide on a missing permission"),
    ROW(NO_PLACE_FOR_ROLE, WARNING, "no-place-for-role",
        "A gap is in a namespace that does not exist"),
    ROW(HAND_EDIT, WARNING, "hand-edit", "Its grants rest on an edit that will be undone"),
    ROW(NAME_TAKEN, WARNING, "name-taken", "The patch cannot be made safely"),
    ROW(ORPHANED_PATCH, WARNING, "orphaned-patch", "A patch has outlived its account"),
    ROW(BINDING_TO_NOTHING, WARNING, "missing-role",
        "A binding gives nothing, as its role is not there"),
    ROW(ENTRY_UNMATCHED, WARNING, "entry-unmatched", "A catalog entry matched no workload"),
    ROW(TARGET_UNUSED, WARNING, "target-unused", "A target version matched nothing"),
    ROW(NO_NAMESPACE, WARNING, "no-namespace", "The namespace does not exist"),
    ROW(GRANT_IGNORED, WARNING, "grant-ignored",
        "A role or binding in the files will not be in the cluster"),

    ROW(UPGRADE, HEADS_UP, "upgrade", "A later release needs more"),
    ROW(ENABLE_DRA, HEADS_UP, "enable-dra", "Switching DRA on needs more"),
    ROW(FUTURE_FATAL_FLAG, HEADS_UP, "fatal-flag", "A later release exits on one of its flags"),
    ROW(FUTURE_API_NOT_SERVED, HEADS_UP, "api-not-served",
        "A change would need an API that is not served"),
    ROW(CHART_TRAP, HEADS_UP, "chart-trap", "The chart drops the DRA switch"),
    ROW(NOT_MOVED, HEADS_UP, "not-moved", "An upgrade of Kubernetes would bring other releases"),

    ROW(VERSION, NOTE, "version", "Which release it was judged as"),
    ROW(COVERAGE, NOTE, "coverage", "What the result covers"),
    ROW(NOT_MOVED_NOTE, NOTE, "not-moved", "The Kubernetes target moved no autoscaler"),
    ROW(NO_WORKLOAD, NOTE, "no-workload", "No workload was read"),
    ROW(ACCOUNT_UNSEEN, NOTE, "account-unseen", "Its service account was not seen"),
    ROW(OTHER_IDENTITY_NOTE, NOTE, "other-identity",
        "What it does as someone else was not checked"),
    ROW(UNNEEDED_WRITE, NOTE, "unneeded-write", "It holds writes that it does not need"),
    ROW(PATCH_UNNEEDED, NOTE, "own-role-unneeded", "Its patch is no longer needed"),
    ROW(RESTS_ON_PATCH, NOTE, "rests-on-patch", "The pass rests on a patch"),
    ROW(MANAGED, NOTE, "managed", "A provider seems to run the autoscaler"),
    ROW(FILES_ONLY, NOTE, "files-only", "Only the files were seen"),
    ROW(FROM_RBAC, NOTE, "from-rbac", "Only RBAC was heard, and no other authorizer"),
    ROW(ASSUMED_ROLE, NOTE, "assumed-role", "A built-in role's rules were assumed"),
    ROW(SCALED_TO_ZERO, NOTE, "scaled-to-zero", "It is scaled to zero"),
    ROW(CONTAINER, NOTE, "container", "Which of several containers this is"),
    ROW(OTHER_COMPONENTS, NOTE, "other-components", "Other components were seen and not checked"),
    ROW(LOG_HISTORY, NOTE, "log-history", "A logged refusal is allowed now"),
    ROW(LOG_OTHER_USERS, NOTE, "log-other-users", "A log shows refusals of other users"),
    ROW(LOG_READ, NOTE, "log-read", "Which logs were read"),
    ROW(PASSED_OVER, NOTE, "passed-over", "Input with no bearing on the verdict was passed over"),
    ROW(RENDERED, NOTE, "rendered", "What was rendered, and with which command"),
    ROW(NONE_FOUND_NOTE, NOTE, "none-found", "No autoscaler was found"),
    ROW(SEARCH_INCOMPLETE_NOTE, NOTE, "search-incomplete", "Some workloads could not be listed"),
};

const struct diagnostic_info *diagnostic_info(enum diagnostic_id id)
{
    assert(id < DIAGNOSTIC_ID_COUNT && table[id].code);
    return &table[id];
}

const char *diagnostic_kind_name(enum diagnostic_kind kind)
{
    static const char *const names[] = {"unknown", "blocker", "effect",   "evidence", "cause",
                                        "owner",   "warning", "heads-up", "note"};
    return names[kind];
}
