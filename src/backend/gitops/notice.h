/* What the report says of things that were not rendered, and the steps that decide it. */
#ifndef DRARBAC_BACKEND_GITOPS_NOTICE_H
#define DRARBAC_BACKEND_GITOPS_NOTICE_H

#include "install.h"

/* More are only counted. */
enum { NOTICE_MAX_SHOWN = 20 };

/* notice.c */

/* Makes the verdict unknown. `command` may be NULL. */
void notice_add(struct input *input, struct location location, const char *command,
                const char *format, ...) PRINTF_LIKE(4, 5);
/* A check of `scope`, flags that select some input, with --render. */
const char *notice_command(const struct input *input, const char *scope);
/* Says that a reference could not be rendered, and why. `component` may be NULL. */
void notice_obstacle(struct input *input, const struct document *reference,
                     const struct component *component, const char *obstacle);
/* For an install whose folder is not in this repository. */
void notice_absent_folder(struct input *input, const struct folder_install *install);
/* Marks what the references so far install, and reads the folders that they name. */
void notice_claims(struct input *input);
/* For the references that still count: without --render all, else those that nothing renders. */
void notice_references(struct input *input);
/* The sums, which come last. */
void notice_finish(struct input *input);

/* notice_tree.c */

/* For the kustomizations of the input that nothing else uses. */
void notice_kustomizations(struct input *input);
/* For one whose file is not known, as on stdin. It may apply to `all`. */
void notice_loose_kustomization(struct input *input, const struct document *document,
                                struct summary all);
struct summary notice_summary_of_all(struct input *input);
/* For an install whose folder is here. */
void notice_folder(struct input *input, const struct folder_install *install);

/* notice_files.c */

/* Keeps what is no manifest from being read as one. It comes before any other step. */
void notice_exclude_files(struct input *input);
/* For charts, templates and Terraform. It fails if Terraform files are all that there is. */
MUST_CHECK bool notice_files(struct input *input, struct error *error);
/* Whether a file that is no manifest is of interest here. */
bool path_is_noticed(const char *path);
/* Gives `error` the next step for Terraform's users, if the input has such files. */
void notice_hint_terraform(const struct input *input, struct error *error);

/* unapplied.c */

/* It comes after every reference was followed. */
void notice_unapplied(struct input *input);

/* uneven.c */

/* Has the check also be made without each binding that some copy of its autoscaler lacks. */
void notice_uneven_grants(struct input *input);

/* application_set.c */

void notice_application_set(struct input *input, const struct document *set);

/* environments.c */

/* For rendered objects that share an identity, and so would hide each other. */
void notice_environments(struct input *input);

#endif
