/* What proves who we are. */
#ifndef DRARBAC_KUBE_CREDENTIAL_H
#define DRARBAC_KUBE_CREDENTIAL_H

#include "drarbac/base/encoding.h"

/* Any part may be absent. */
struct credential {
    const char *scheme; /* of the Authorization header: "Bearer" or "Basic" */
    const char *secret; /* the rest of that header */
    struct bytes certificate;
    struct bytes key;
    int64_t expires; /* seconds since 1970, or 0 */
};

#endif
