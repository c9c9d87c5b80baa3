/* What Terraform and OpenTofu print with `show -json`: a plan, or the state. */
#ifndef DRARBAC_INPUT_TERRAFORM_PLAN_H
#define DRARBAC_INPUT_TERRAFORM_PLAN_H

#include "drarbac/input/parse.h"

/*
 * Adds the objects and releases as the plan would leave them, from the text after `start`, which
 * shrinks as it is read. Terraform's other files become a fault that names the right command.
 * Returns false, and has done nothing, if the text is none of these.
 */
MUST_CHECK bool terraform_read(const struct parsing *parsing, struct buf *text, size_t start);

#endif
