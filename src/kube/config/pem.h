/* Certificates and keys, which stay in memory. */
#ifndef DRARBAC_KUBE_PEM_H
#define DRARBAC_KUBE_PEM_H

#include "profile.h"

bool pem_is_given(const struct pem_source *source);
/* Reads the file or decodes the data; a source that is not given leaves `pem` alone. */
MUST_CHECK bool pem_load(struct arena *arena, const struct pem_source *source, struct bytes *pem,
                         struct error *error);
bool pem_has_certificate(struct bytes pem);
/* The day, as 2006-01-02, on which the first certificate expired; NULL if it has not. */
const char *pem_expired_on(struct arena *arena, struct bytes pem);

/* Where the system keeps its trusted roots. Either member may be empty. */
struct system_roots {
    struct bytes pem;
    const char *hashed_folder;
};

/* Looks where Go does, at run time: a static binary cannot know the system that it will run on. */
struct system_roots pem_system_roots(struct arena *arena);

#endif
