/* Questions of permission about one subject, which an authorizer fills in with its decisions. */
#ifndef DRARBAC_RBAC_REVIEW_H
#define DRARBAC_RBAC_REVIEW_H

#include "drarbac/api/object.h"
#include "drarbac/rbac/account.h"
#include "drarbac/rbac/permission.h"

enum decision {
    DECISION_UNKNOWN,
    DECISION_ALLOWED,
    DECISION_NOT_ALLOWED, /* nothing grants it */
    DECISION_DENIED,      /* an authorizer forbids it, whatever RBAC grants */
};

struct question {
    struct permission permission;

    enum decision decision;
    const char *reason; /* the authorizer's, or why there is no answer; may be NULL */
    /* A role that allows it, or NULL if none is known. A Role is in the same namespace. */
    const char *granted_by;
    enum kind granted_by_kind;
};

struct review {
    bool of_caller; /* if not, it is about `account` */
    struct account account;
    const char *uid; /* the account's; NULL if it is not known */
    VEC(struct question *) questions;

    const char *asked_by; /* the method, as the report names it; NULL if nothing could be asked */
    const char *refusal;  /* then: sentences on why, and what to ask for */
    /* The built-in roles whose rules were assumed, and decided an answer. */
    struct strings assumed_roles;
};

/* Adds a question about `permission`, unless the review has it. */
void review_add(struct arena *arena, struct review *review, struct permission permission);
/* Returns the question about `permission`, or NULL if it was never added. */
const struct question *review_find(const struct review *review, struct permission permission);
/* The decision on `permission`; unknown if it was never added. */
enum decision review_decision(const struct review *review, struct permission permission);

/* Whether it is a definite no, of either kind. */
bool decision_is_refusal(enum decision decision);

/* The namespace of the role that granted it, or NULL for a ClusterRole. */
const char *question_role_namespace(const struct question *question);

#endif
