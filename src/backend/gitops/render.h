/* Rendering the input into its manifests. What cannot be rendered is noticed, and is no failure. */
#ifndef DRARBAC_BACKEND_GITOPS_RENDER_H
#define DRARBAC_BACKEND_GITOPS_RENDER_H

#include "install.h"

struct rendering {
    struct input *input;
    struct error *error;
    bool failed; /* some output could not be added, as `error` says */
};

/* render.c */

/* Builds an argument of -k, and fails if it cannot. */
MUST_CHECK bool render_argument(struct input *input, const char *folder, size_t argument,
                                struct error *error);
void render_tree(struct rendering *rendering, struct tree *tree);
/* The install's folder must be here. */
void render_folder(struct rendering *rendering, const struct folder_install *install);
void render_chart(struct rendering *rendering, const struct chart_install *install);

/* order.c */

/* Does all that --render asks for. */
MUST_CHECK bool render_all(struct input *input, struct error *error);

#endif
