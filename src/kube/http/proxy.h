/* Chooses a proxy by Go's rules, which differ from libcurl's at nearly every point. */
#ifndef DRARBAC_KUBE_PROXY_H
#define DRARBAC_KUBE_PROXY_H

#include "drarbac/base/error.h"
#include "url.h"

/*
 * Fills `proxy` from `configured` (a kubeconfig's proxy-url) or, if that is NULL, from the
 * environment. Its host is NULL for a direct connection.
 */
MUST_CHECK bool proxy_choose(struct arena *arena, const struct url *server, const char *configured,
                             struct url *proxy, struct error *error);

#endif
