/* How YAML 1.1, as Go's parser applies it, types a plain scalar. */
#ifndef DRARBAC_BASE_YAML_SCALAR_H
#define DRARBAC_BASE_YAML_SCALAR_H

/* cJSON_NULL, cJSON_True, cJSON_False, cJSON_Number or cJSON_String. */
int yaml_scalar_type(const char *text);

#endif
