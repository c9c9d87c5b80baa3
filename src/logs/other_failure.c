#include "message.h"

#include <string.h>

/* The first that a line holds decides. Each must hold one of the markers of marker.c. */
static const struct {
    const char *words;
    enum failure_sort sort;
} PHRASES[] = {
    {"forbidden: exceeded quota", FAILURE_QUOTA},
    {"forbidden: failed quota", FAILURE_QUOTA},
    {"forbidden: cannot set blockOwnerDeletion", FAILURE_OWNER_FINALIZERS},
    {"is attempting to grant RBAC permissions", FAILURE_ESCALATION},
    {"forbidden: attempt to grant extra privileges", FAILURE_ESCALATION},
    {"denied the request", FAILURE_ADMISSION},
    {"' denied request", FAILURE_ADMISSION},
    {"AccessDenied", FAILURE_CLOUD},
    {"UnauthorizedOperation", FAILURE_CLOUD},
    {"not authorized to perform", FAILURE_CLOUD},
    {"AuthorizationFailed", FAILURE_CLOUD},
    {"googleapi: Error 403: Quota", FAILURE_QUOTA},
    {"googleapi: Error 403: Rate Limit", FAILURE_QUOTA},
    {"RESPONSE 403: 403 Forbidden", FAILURE_CLOUD},
    {"googleapi: Error 403", FAILURE_CLOUD},
    {": Unauthorized", FAILURE_CREDENTIALS},
    {"\"Unauthorized\"", FAILURE_CREDENTIALS},
    {"\"Unauthorized\\", FAILURE_CREDENTIALS},
    {"(Unauthorized)", FAILURE_CREDENTIALS},
    {"401 Unauthorized", FAILURE_CREDENTIALS},
    {"asked for the client to provide credentials", FAILURE_CREDENTIALS},
    {"could not find the requested resource", FAILURE_NOT_SERVED},
    {"no matches for kind", FAILURE_NOT_SERVED},
    {"does not allow access to the requested resource", FAILURE_NO_DETAILS},
};

/* An admission plugin refuses in the authorizer's words, but goes on with a reason of its own. */
static bool is_admission_refusal(const char *text)
{
    static const char WORDS[] = " is forbidden: ";
    const char *reason = strstr(text, WORDS);
    if (!reason)
        return false;
    reason += strlen(WORDS);
    /* Anything shorter may be the word "User", where the line was wrapped. */
    size_t length = strcspn(reason, "\"\\");
    return length > strlen("User ") && *reason != 'U' && *reason != ' ';
}

/* The header of a CSV export from Logs Explorer or Logs Insights, with a column for each field. */
static bool is_flat_table(const char *text)
{
    return (strstr(text, "protoPayload.status.code") || strstr(text, "responseStatus.code")) &&
           !strstr(text, "@message");
}

bool other_failures_read(struct log_tally *tally, const char *text, const char *writer)
{
    for (size_t i = 0; i < COUNT_OF(PHRASES); i++)
        if (strstr(text, PHRASES[i].words)) {
            tally_add_failure(tally, PHRASES[i].sort, writer);
            return true;
        }
    if (is_admission_refusal(text))
        tally_add_failure(tally, FAILURE_ADMISSION, writer);
    else if (strstr(text, "403 Forbidden") || strstr(text, "/decision\":\"forbid\""))
        tally_add_failure(tally, FAILURE_NO_DETAILS, writer);
    else if (is_flat_table(text))
        tally_add_failure(tally, FAILURE_FLAT_TABLE, writer);
    else
        return false;
    return true;
}
