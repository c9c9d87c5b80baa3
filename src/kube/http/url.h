/* The address of a server or a proxy. */
#ifndef DRARBAC_KUBE_URL_H
#define DRARBAC_KUBE_URL_H

#include "drarbac/base/arena.h"

struct url {
    const char *scheme;    /* in lower case */
    const char *host;      /* an IPv6 address is in brackets */
    int port;              /* the scheme's own if none was written */
    const char *authority; /* the host, and the port if one was written */
    const char *path;      /* without a final slash, so often empty */
    const char *user;      /* decoded; NULL if there is none */
    const char *password;  /* decoded; not NULL if there is a user */
};

/* Without a scheme it is http. A query is dropped. */
MUST_CHECK bool url_parse(struct arena *arena, const char *text, struct url *url);
/* Without its credentials. */
const char *url_text(struct arena *arena, const struct url *url);
bool url_is_tls(const struct url *url);
/* `text` with every byte but letters, digits and "-._~" as %XX. */
const char *url_escape(struct arena *arena, const char *text);

#endif
