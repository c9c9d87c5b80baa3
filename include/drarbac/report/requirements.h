/* What releases need, straight from the catalog. */
#ifndef DRARBAC_REPORT_REQUIREMENTS_H
#define DRARBAC_REPORT_REQUIREMENTS_H

#include "drarbac/needs/scenario.h"
#include "drarbac/report/page.h"

/* One component at one release. */
struct requirements {
    const struct component *component;
    struct version asked;     /* none for the newest */
    struct scenario scenario; /* with the switches as given */
    bool dra_only;
};

void requirements_write(struct page *page, const struct requirements *list, size_t count);
/* The Requirements document. `arena` owns it. */
cJSON *requirements_document(struct arena *arena, const struct requirements *list, size_t count);
/* RBAC rules for what is needed with the switches as given. */
const char *requirements_rules(struct arena *arena, const struct requirements *requirements);

#endif
