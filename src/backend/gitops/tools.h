/* Running the user's helm and kustomize. */
#ifndef DRARBAC_BACKEND_GITOPS_TOOLS_H
#define DRARBAC_BACKEND_GITOPS_TOOLS_H

#include "drarbac/base/buf.h"
#include "install.h"

enum {
    TOOL_DEADLINE_MS = 120 * 1000,
    TOOL_MAX_OUTPUT = 64 << 20,
    TOOL_MAX_RUNS = 2000, /* for one input */
};

/* What a rendering gave. The caller frees `text`. */
struct output {
    struct buf text;
    struct strings commands; /* as they may be shown */
};

/* tools.c */

/* Runs `words`, from the program's name on, with no cluster, and replaces `output->text`. */
MUST_CHECK bool tool_run(struct input *input, const struct strings *words, struct output *output,
                         struct error *error);
/* Without the user name, the password and the query of a URL within it. */
const char *store_without_credentials(struct arena *arena, const char *text);
/* A new, empty folder that only this user can read; NULL on failure. */
const char *temporary_folder(struct input *input, struct error *error);
MUST_CHECK bool temporary_write(const char *path, const char *text, size_t length,
                                struct error *error);
/* Removes all temporary folders. */
void temporary_remove(struct input *input);

/* helm.c */

/* Why its names cannot be given to helm, or else its own obstacle; NULL if there is neither. */
const char *store_helm_obstacle(struct input *input, const struct chart_install *install);
MUST_CHECK bool helm_render(struct input *input, const struct chart_install *install,
                            struct output *output, struct error *error);

/* dependencies.c */

/* The folder of a local chart with all its dependencies, which may be a copy; NULL on failure. */
const char *chart_with_dependencies(struct input *input, const struct chart_source *chart,
                                    struct output *output, struct error *error);

/* kustomize.c */

/* Builds the install's tree with its changes, which may be NULL, for the text in `origin`. */
MUST_CHECK bool store_kustomize_build(struct input *input, const struct folder_install *install,
                                const struct provenance *origin, struct output *output,
                                struct error *error);

/* substitute.c */

/* Whether every ConfigMap that its postBuild names is at hand. */
bool substitution_is_ready(struct input *input, const struct document *reference);
/* Replaces the variables that its postBuild decides, and leaves the others as they are. */
void substitute(struct input *input, const struct folder_install *install, struct buf *text);

#endif
