/* The writers that format.c puts in its table. Their contracts are those of struct format. */
#ifndef DRARBAC_REPORT_WRITERS_H
#define DRARBAC_REPORT_WRITERS_H

#include "drarbac/report/format.h"

/* text.c */
const char *check_as_text(struct arena *arena, struct style style,
                          const struct check_output *output);
const char *check_as_wide_text(struct arena *arena, struct style style,
                               const struct check_output *output);

/* document.c */
const char *check_as_json(struct arena *arena, struct style style,
                          const struct check_output *output);
const char *check_as_yaml(struct arena *arena, struct style style,
                          const struct check_output *output);
/* Adds `group`, `resource`, `subresource`, `namespace` and `name` to an object. */
void document_add_target(cJSON *object, struct permission permission);
/* Adds `workload`, `serviceAccount` and `user`. */
void document_add_subject(cJSON *entry, const struct finding *finding);
/* Adds `remarks`. */
void document_add_diagnostics(cJSON *parent, const struct diagnostics *diagnostics);

/* grants.c */
check_writer grants_as_text;
check_writer grants_as_wide_text;
check_writer grants_as_json;
check_writer grants_as_yaml;

/* sarif.c, junit.c and markdown.c */
const char *check_as_sarif(struct arena *arena, struct style style,
                           const struct check_output *output);
const char *check_as_junit(struct arena *arena, struct style style,
                           const struct check_output *output);
const char *check_as_markdown(struct arena *arena, struct style style,
                              const struct check_output *output);

/* patch.c */
const char *patch_as_yaml(struct arena *arena, const struct cluster_report *report,
                          const struct values_files *values, struct error *error);
const char *patch_as_json(struct arena *arena, const struct cluster_report *report,
                          const struct values_files *values, struct error *error);
const char *patch_as_terraform(struct arena *arena, const struct cluster_report *report,
                               const struct values_files *values, struct error *error);
const char *patch_as_helm_values(struct arena *arena, const struct cluster_report *report,
                                 const struct values_files *values, struct error *error);
/* Adds a copy of each of the patch's objects to an array. */
void patch_add_objects(cJSON *list, const struct cluster_report *report);

/* requirements.c */
const char *requirements_as_text(struct arena *arena, struct style style,
                                 const struct requirements_output *output);
const char *requirements_as_json(struct arena *arena, struct style style,
                                 const struct requirements_output *output);
const char *requirements_as_yaml(struct arena *arena, struct style style,
                                 const struct requirements_output *output);

/* roles.c */
const char *requirements_as_rules(struct arena *arena, struct style style,
                                  const struct requirements_output *output);
const char *requirements_as_rbac(struct arena *arena, struct style style,
                                 const struct requirements_output *output);

#endif
