/* The files of a repository that Flux leaves out of its artifact. */
#ifndef DRARBAC_INSTALL_IGNORE_H
#define DRARBAC_INSTALL_IGNORE_H

#include "drarbac/install/part.h"

struct ignore;

/* From the .sourceignore files below the real folder `root`, and a source's spec, or NULL. */
const struct ignore *ignore_new(struct graph *graph, struct arena *arena,
                                const struct checkout *checkout, const char *root,
                                const cJSON *spec);
/* Whether Flux leaves out the file at this real path. With a NULL `ignore`, it leaves out none. */
bool ignore_hides(const struct ignore *ignore, const char *real);
/* Whether the path `written`, from `folder`, reaches `real` through a link. Flux drops links. */
bool ignore_drops_link(const struct ignore *ignore, const char *folder, const char *written,
                       const char *real);

#endif
