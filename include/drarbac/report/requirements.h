/* What releases need, straight from the catalog: the data that `requirements` prints. */
#ifndef DRARBAC_REPORT_REQUIREMENTS_H
#define DRARBAC_REPORT_REQUIREMENTS_H

#include "drarbac/needs/needs.h"

/* One component at one release. */
struct component_needs {
    struct program program;
    struct switch_states switches;
    struct needs needs; /* with the switches as given */
};

struct requirements_output {
    VEC(struct component_needs) components;
    struct need_filter filter;
    const struct account *account; /* whom roles are bound to; NULL for no bindings */
};

#endif
