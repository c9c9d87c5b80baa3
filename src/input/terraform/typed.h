/* The typed resources of the kubernetes provider, such as kubernetes_deployment_v1. */
#ifndef DRARBAC_INPUT_TERRAFORM_TYPED_H
#define DRARBAC_INPUT_TERRAFORM_TYPED_H

#include "drarbac/base/json.h"

/* The object that the provider makes of these attributes; NULL if no check reads that type. */
cJSON *typed_object(struct arena *arena, const char *type, const cJSON *attributes);

#endif
