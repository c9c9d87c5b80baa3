/* A partial workload, put onto a whole one as `kubectl patch` would put it. */
#ifndef DRARBAC_SNAPSHOT_MERGE_H
#define DRARBAC_SNAPSHOT_MERGE_H

#include "drarbac/base/json.h"

/* False if the patch has a directive such as $patch, or a list item without its key. */
MUST_CHECK bool merge_workload(cJSON *whole, const cJSON *patch);

#endif
