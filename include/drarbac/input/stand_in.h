/*
 * A value that a Terraform plan does not know yet is replaced by a stand-in: a plain word that
 * passes through a chart like any other text. Where it ends up decides whether the value matters.
 */
#ifndef DRARBAC_INPUT_STAND_IN_H
#define DRARBAC_INPUT_STAND_IN_H

#include "drarbac/base/json.h"

#define STAND_IN_PREFIX "known-after-apply-"
enum { STAND_IN_LENGTH = sizeof STAND_IN_PREFIX - 1 + 4, STAND_IN_COUNT = 26 * 26 * 26 * 26 };

/* Each number below STAND_IN_COUNT gives a different stand-in. */
const char *stand_in_text(struct arena *arena, size_t number);
/* The first stand-in within `text`, or NULL if there is none. `text` may be NULL. */
const char *stand_in_within(const char *text);
/* The dotted path of the first string in `tree` that holds `stand_in`, or NULL. */
const char *stand_in_path(struct arena *arena, const cJSON *tree, const char *stand_in);

/* What was taken out of a role or a binding. It can only add to what the rest grants. */
struct unknown_grants {
    bool rules, subjects, labels;
};

/* Takes the rules, subjects and ClusterRole labels that hold one out of an object. */
struct unknown_grants stand_ins_take_grants(cJSON *object);
/*
 * Removes stand-ins from the fields that no verdict depends on, and turns those in a container's
 * flags and variables into values that the check treats as unreadable. Returns the path of a
 * stand-in that remains and may change a verdict, or NULL.
 */
const char *stand_ins_settle(struct arena *arena, cJSON *object);

#endif
