/* Which component a container image holds, and which release of it. */
#ifndef DRARBAC_WORKLOAD_IMAGE_H
#define DRARBAC_WORKLOAD_IMAGE_H

#include "drarbac/catalog/catalog.h"

struct release {
    const struct vendor *vendor; /* NULL if the component lists none */
    struct version version;      /* the component's own; none if it cannot be read */
    struct version
        at_least;     /* if only the tag is newer than the catalog: the last release before it */
    const char *note; /* how it was worked out, if not simply from the tag */
};

/* The vendor whose image this is, on any registry; NULL if it is not the component's. */
const struct vendor *image_vendor(const struct component *component, const char *image);
/* Whether the image's name hints at the component, without being one that the catalog lists. */
bool image_is_likely(const struct component *component, const char *image);
/* Whether the catalog says that the image is never the component. */
bool image_is_ruled_out(const struct component *component, const char *image);
/* For an image that is known to run the component, perhaps under a name of its own. */
struct release image_release(struct arena *arena, const struct component *component,
                             const char *image);

#endif
