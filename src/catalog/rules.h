/* The rules that hold between the fields of a catalog's entries, as hooks of their records. */
#ifndef DRARBAC_CATALOG_RULES_H
#define DRARBAC_CATALOG_RULES_H

#include "record.h"

/* Marks a component that a user's file names. */
void begin_component(const struct record_reader *reader, const cJSON *node, void *entry);

bool finish_api(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_built_in_binding(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_compatibility(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_component(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_need(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_status_map(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_switch(const struct record_reader *reader, const cJSON *node, void *filled);
bool finish_tag_range(const struct record_reader *reader, const cJSON *node, void *filled);

#endif
