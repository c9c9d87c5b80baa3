/* A resource of the Kubernetes API, as requests and RBAC rules name it. */
#ifndef DRARBAC_API_RESOURCE_H
#define DRARBAC_API_RESOURCE_H

#include "drarbac/base/text.h"

#define DRA_GROUP "resource.k8s.io"
#define RBAC_GROUP "rbac.authorization.k8s.io"

/* No member is NULL: the core group and "no subresource" are "". */
struct resource {
    const char *group;
    const char *name;
    const char *subresource;
};

struct resources {
    struct resource *items;
    size_t count;
    size_t capacity;
};

/* Reads kubectl's spelling, NAME[.GROUP][/SUBRESOURCE]. */
struct resource resource_parse(struct arena *arena, const char *text);
/* Gives kubectl's spelling. */
const char *resource_text(struct arena *arena, struct resource resource);
/* Gives NAME[/SUBRESOURCE], as a rule spells it. */
const char *resource_path(struct arena *arena, struct resource resource);
bool resource_equal(struct resource left, struct resource right);
bool resource_is_dra(struct resource resource);
/* Whether all three parts are names that a server could serve: no wildcard, no capital. */
bool resource_is_plain(struct resource resource);

/* Whether the API server takes `text` as a namespace's name (a DNS label). */
bool name_is_label(const char *text);
/* Whether it takes `text` as the name of most other objects (a DNS subdomain). */
bool name_is_subdomain(const char *text);

#endif
