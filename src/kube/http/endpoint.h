/* How to reach one API server, and how to know that it is the one. */
#ifndef DRARBAC_KUBE_ENDPOINT_H
#define DRARBAC_KUBE_ENDPOINT_H

#include "../config/profile.h"
#include "url.h"

struct endpoint {
    struct url server;
    const char *address;  /* the server as messages show it */
    struct url proxy;     /* its host is NULL for a direct connection */
    const char *tls_name; /* to ask for and verify, as a URL's host; NULL for the server's own */
    bool insecure;        /* verify nothing */
    bool own_authority;   /* the roots are the kubeconfig's, not the system's */
    struct bytes roots;   /* PEM */
    const char *roots_folder; /* more roots, under hashed names; or NULL */
    bool compress;
};

MUST_CHECK bool endpoint_resolve(struct arena *arena, const struct cluster_profile *cluster,
                                 struct endpoint *endpoint, struct error *error);

#endif
