/* The three ways in which Argo CD makes objects of one source of an Application. */
#ifndef DRARBAC_INSTALL_ARGO_H
#define DRARBAC_INSTALL_ARGO_H

#include "reader.h"

/* argo_source.c */

/* As draft_locate(), in the repository and at the revision of the source. */
const char *argo_locate(struct draft *draft, const cJSON *source, const char *relative);
/* With the variables that Argo CD would put in. One that is not known here is refused. */
const char *argo_expand(struct draft *draft, const char *text);

/* `folder` is the real folder of the source; for a chart that is to be fetched, NULL. */
void argo_read_helm(struct draft *draft, const cJSON *source, const char *folder);
void argo_read_kustomize(struct draft *draft, const cJSON *source, const char *folder);
void argo_read_directory(struct draft *draft, const cJSON *source, const char *folder);

#endif
