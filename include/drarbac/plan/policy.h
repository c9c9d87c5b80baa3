/*
 * What `fix` may grant. Anyone who can create a Deployment can name its image after an autoscaler,
 * choose its flags and write its log, so less is granted than is checked.
 */
#ifndef DRARBAC_PLAN_POLICY_H
#define DRARBAC_PLAN_POLICY_H

#include "drarbac/check/result.h"

/* What it takes to have a permission granted. Each asks more of the user than the one before. */
enum consent {
    CONSENT_NONE,
    CONSENT_NAME,   /* --service-account names the account */
    CONSENT_WRITES, /* that, and --allow-writes */
    CONSENT_NEVER,
};

/* Why no patch ever holds the permission, whoever asks for it, as a phrase; or NULL. */
const char *policy_forbids(struct permission permission);
/* What it takes to mend an access that has a requirement. For never, sets `why` to a phrase. */
enum consent policy_consent(const struct finding *finding, const struct access *access,
                            const char **why);
/* Whether a need of the component has that resource and verb, in any release or group. */
bool policy_catalog_names(const struct component *component, struct permission permission);
/* Whether a role of ours can have come to hold the permission by a patch of any release. */
bool policy_may_have_granted(const struct component *component, struct permission permission);

#endif
