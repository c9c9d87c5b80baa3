/* Commands to suggest, which keep the user's own choice of cluster or files. */
#ifndef DRARBAC_CHECK_SUGGEST_H
#define DRARBAC_CHECK_SUGGEST_H

#include "stages.h"

/* `fix` for all that this check covered, with the same what-if flags. */
const char *suggest_fix(const struct check *check);
/* The same for the finding's account alone, naming it. */
const char *suggest_fix_of_account(const struct check *check, const struct finding *finding);
/* `fix` for the finding's component, with one more flag, already quoted. */
const char *suggest_fix_with(const struct check *check, const struct finding *finding,
                             const char *flag);

#endif
