/* Reports as text and as documents. Nothing is decided here. */
#ifndef DRARBAC_REPORT_REPORT_H
#define DRARBAC_REPORT_REPORT_H

#include "drarbac/check/report.h"
#include "drarbac/report/page.h"

/* One cluster in full: each finding with its table and remarks, then the patch. */
void report_write(struct page *page, const struct cluster_report *report);
/* The same without tables, notes and patch: what `fix` has to explain. */
void report_write_brief(struct page *page, const struct cluster_report *report);
/* A row for each autoscaler, then in full whatever does not pass. */
void report_write_fleet(struct page *page, const struct cluster_report *const *reports,
                        size_t count);

/* The Report document of -o json and -o yaml. `arena` owns it. */
cJSON *report_document(struct arena *arena, const struct cluster_report *const *reports,
                       size_t count);
/* Adds `group`, `resource` and `subresource` to an object. */
void report_add_resource(cJSON *object, struct resource resource);

/* The patches' objects as YAML documents; "" if there are none. */
const char *patches_yaml(struct arena *arena, const struct cluster_report *report);
/* The same as a v1 List in JSON. */
const char *patches_json(struct arena *arena, const struct cluster_report *report);
/* Helm values that put the rules for `permissions` under the dotted `key`. */
const char *helm_values(struct arena *arena, const char *key,
                        const struct permissions *permissions);

#endif
