/* Where an object stands in the user's files. */
#ifndef DRARBAC_API_LOCATION_H
#define DRARBAC_API_LOCATION_H

/* A zeroed location is none, as for every object of a cluster. `file` is borrowed. */
struct location {
    const char *file; /* as the user gave it, or "stdin" */
    int line;         /* counted from 1 */
};

#endif
