/* Takes credentials out of text that a server sent. */
#ifndef DRARBAC_KUBE_REDACT_H
#define DRARBAC_KUBE_REDACT_H

#include "drarbac/base/text.h"

#define REDACTED "<hidden>"

/*
 * `text` with each of `secrets` hidden, also one that was cut short. Those under 8 bytes are left:
 * they occur by chance, and blanking them out of known words would give them away.
 */
const char *redact(struct arena *arena, const char *text, const struct strings *secrets);
/* Without the user, the query and the fragment, where logins put their codes. */
const char *redact_url(struct arena *arena, const char *url);

#endif
