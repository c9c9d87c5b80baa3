/*
 * The API server words a denial as
 *
 *     RESOURCE ["NAME"] is forbidden: User "USER" cannot VERB TARGET SCOPE
 *
 * TARGET is `resource "R[/SUB]" in API group "G"` or, before Kubernetes 1.12, `R[.G][/SUB]`. Every
 * field must end in the words that follow it, so a line that was cut or wrapped gives no field.
 */
#include "message.h"

#include <string.h>

struct cursor {
    const char *at;
    struct span quote; /* how this sentence spells a quotation mark */
};

static bool skip_span(struct cursor *cursor, struct span words)
{
    if (strncmp(cursor->at, words.start, words.length) != 0)
        return false;
    cursor->at += words.length;
    return true;
}

static bool skip(struct cursor *cursor, const char *words)
{
    return skip_span(cursor, (struct span){words, strlen(words)});
}

/* Whether `words` stand just before `*end`, which then moves to their start. */
static bool skip_back(const char *text, const char **end, struct span words)
{
    if ((size_t)(*end - text) < words.length ||
        memcmp(*end - words.length, words.start, words.length) != 0)
        return false;
    *end -= words.length;
    return true;
}

/* Each layer of JSON adds backslashes to a quotation mark, and each of CSV doubles it. */
static struct span quote_at(const char *text)
{
    const char *end = text;
    while (*end == '\\' || *end == '"')
        end++;
    if (end > text && end[-1] == '\\')
        end = text_starts_with(end, "u0022") ? end + strlen("u0022") : text;
    return (struct span){text, (size_t)(end - text)};
}

static struct span take_word(struct cursor *cursor)
{
    struct span word = {cursor->at, strcspn(cursor->at, "\"\\ ")};
    cursor->at += word.length;
    return word;
}

static bool take_quoted(struct cursor *cursor, struct span *word)
{
    if (!skip_span(cursor, cursor->quote))
        return false;
    *word = take_word(cursor);
    return skip_span(cursor, cursor->quote);
}

/* Moves what follows the first `mark` from `whole` to `rest`. */
static void split_at(struct span *whole, char mark, struct span *rest)
{
    const char *at = whole->length > 0 ? memchr(whole->start, mark, whole->length) : NULL;
    if (!at || at + 1 == whole->start + whole->length)
        return;
    *rest = (struct span){at + 1, whole->length - (size_t)(at + 1 - whole->start)};
    whole->length = (size_t)(at - whole->start);
}

static void take_resource(struct cursor *cursor, struct logged_denial *denial)
{
    denial->resource = take_word(cursor);
    split_at(&denial->resource, '/', &denial->subresource);
    /* Some JSON writers escape a slash. */
    const char *after = cursor->at;
    while (*after == '\\')
        after++;
    if (after > cursor->at && *after == '/' && denial->subresource.length == 0) {
        cursor->at = after + 1;
        denial->subresource = take_word(cursor);
    }
}

static bool take_target(struct cursor *cursor, struct logged_denial *denial)
{
    if (skip(cursor, "resource ")) {
        if (!skip_span(cursor, cursor->quote))
            return false;
        take_resource(cursor, denial);
        return skip_span(cursor, cursor->quote) && skip(cursor, " in API group ") &&
               take_quoted(cursor, &denial->group);
    }
    /* OpenShift 3 said "list all nodes in the cluster", and put the group after the subresource. */
    (void)skip(cursor, "all ");
    take_resource(cursor, denial);
    split_at(&denial->resource, '.', &denial->group);
    if (denial->group.length == 0)
        split_at(&denial->subresource, '.', &denial->group);
    return true;
}

static bool take_scope(struct cursor *cursor, struct span *namespace)
{
    if (skip(cursor, " at the cluster scope") || skip(cursor, " in the cluster"))
        return true;
    return (skip(cursor, " in the namespace ") || skip(cursor, " in project ")) &&
           take_quoted(cursor, namespace) && namespace->length > 0;
}

/* Reads backwards from "User". False unless the text shows the whole name, or that there is none.
 */
static bool take_name(const char *text, const char *end, struct span quote, struct span *name)
{
    if (!skip_back(text, &end, span_of(" is forbidden: ")) || end == text)
        return false;
    if (!skip_back(text, &end, quote))
        return (end[-1] >= 'a' && end[-1] <= 'z') || (end[-1] >= '0' && end[-1] <= '9');
    const char *start = end;
    while (start > text && start[-1] != '"' && start[-1] != ' ' && start[-1] != '\\')
        start--;
    if (quote.start[quote.length - 1] != '"' && text_starts_with(start, "u0022"))
        start += strlen("u0022");
    if (start >= end)
        return false;
    *name = (struct span){start, (size_t)(end - start)};
    /* A shipper may have put its own quotation mark before the second half of a wrapped name. */
    return skip_back(text, &start, quote) && skip_back(text, &start, span_of(" ")) &&
           start > text && start[-1] != ':';
}

/* Before Kubernetes 1.8 the client added the object, as ". (get RESOURCE [NAME])". */
static bool take_trailing_name(struct cursor cursor, struct logged_denial *denial)
{
    if (!skip(&cursor, ". (") || take_word(&cursor).length == 0 || !skip(&cursor, " ") ||
        !skip_span(&cursor, denial->resource))
        return false;
    if (denial->group.length > 0 && !(skip(&cursor, ".") && skip_span(&cursor, denial->group)))
        return false;
    if (skip(&cursor, " ")) {
        denial->name = (struct span){cursor.at, strcspn(cursor.at, " )")};
        cursor.at += denial->name.length;
    }
    return skip(&cursor, ")");
}

/* Whether the request can be taken to have named no object, where the line does not show it. */
static bool needs_no_name(const struct logged_denial *denial)
{
    bool lists = span_is(denial->verb, "list") || span_is(denial->verb, "watch");
    return span_is(denial->verb, "create") || span_is(denial->subresource, "finalizers") ||
           (lists && denial->namespace.length == 0);
}

enum sentence { SENTENCE_OTHER, SENTENCE_DAMAGED, SENTENCE_URL, SENTENCE_DENIAL };

/* The cursor stands after "User ". */
static enum sentence take_sentence(const char *text, struct cursor *cursor,
                                   struct logged_denial *denial)
{
    const char *start = cursor->at - strlen("User ");
    const char *before = start;
    enum sentence unread =
        skip_back(text, &before, span_of("forbidden: ")) ? SENTENCE_DAMAGED : SENTENCE_OTHER;
    cursor->quote = quote_at(cursor->at);
    if (cursor->quote.length == 0 || !take_quoted(cursor, &denial->user) ||
        denial->user.length == 0 || !skip(cursor, " cannot "))
        return unread;
    denial->verb = take_word(cursor);
    if (skip(cursor, " path "))
        return SENTENCE_URL;
    if (!skip(cursor, " ") || !take_target(cursor, denial) ||
        !take_scope(cursor, &denial->namespace))
        return unread;
    if (take_name(text, start, cursor->quote, &denial->name))
        return SENTENCE_DENIAL;
    denial->name = (struct span){0};
    if (take_trailing_name(*cursor, denial))
        return SENTENCE_DENIAL;
    denial->name = (struct span){0};
    return needs_no_name(denial) ? SENTENCE_DENIAL : SENTENCE_DAMAGED;
}

static bool read_sentences(struct log_tally *tally, const char *text, const char *writer)
{
    bool found = false;
    for (const char *at = text; (at = strstr(at, "User "));) {
        at += strlen("User ");
        struct cursor cursor = {.at = at};
        struct logged_denial denial = {0};
        enum sentence sentence = take_sentence(text, &cursor, &denial);
        if (sentence == SENTENCE_OTHER)
            continue;
        found = true;
        if (sentence == SENTENCE_URL)
            tally_add_failure(tally, FAILURE_URL, writer);
        else if (sentence == SENTENCE_DAMAGED || !tally_add_denial(tally, &denial))
            tally_add_failure(tally, FAILURE_DAMAGED_LINE, writer);
    }
    return found;
}

/* The 422 for a claim's status, where it has lost the usual sentence that follows it. */
static bool read_claim_status(struct log_tally *tally, const char *text, const char *writer)
{
    struct cursor cursor = {.at = strstr(text, "requires resource=")};
    struct span resource;
    if (!cursor.at || !skip(&cursor, "requires resource="))
        return false;
    cursor.quote = quote_at(cursor.at);
    if (!take_quoted(&cursor, &resource) || !text_starts_with(resource.start, "resourceclaims/"))
        return false;
    struct logged_denial denial = {.user = span_of(writer),
                                   .group = span_of(DRA_GROUP),
                                   .resource = span_of("resourceclaims"),
                                   .subresource = span_of("binding")};
    /* Only `binding` is asked with no namespace and no name. */
    if (!span_is(resource, "resourceclaims/binding") || !skip(&cursor, ", verb=") ||
        !take_quoted(&cursor, &denial.verb) || !tally_add_denial(tally, &denial))
        tally_add_failure(tally, FAILURE_NO_DETAILS, writer);
    return true;
}

static bool is_cluster_scoped(struct span resource)
{
    static const char *const RESOURCES[] = {
        "nodes",
        "namespaces",
        "persistentvolumes",
        "csidrivers.storage.k8s.io",
        "csinodes.storage.k8s.io",
        "storageclasses.storage.k8s.io",
        "volumeattachments.storage.k8s.io",
        "deviceclasses.resource.k8s.io",
        "devicetaintrules.resource.k8s.io",
        "resourceslices.resource.k8s.io",
    };
    for (size_t i = 0; i < COUNT_OF(RESOURCES); i++)
        if (span_is(resource, RESOURCES[i]))
            return true;
    return false;
}

/*
 * Older client-go could not decode the 403 of a watch, and logs "Failed to watch *v1.Node: unknown
 * (get nodes)". That tells no namespace, so it is a permission only where there can be none.
 */
static bool read_undecoded(struct log_tally *tally, const char *text, const char *writer)
{
    static const char WORDS[] = "unknown (get ";
    const char *at = strstr(text, WORDS);
    if (!at)
        return false;
    at += strlen(WORDS);
    bool lists = strstr(text, "ailed to list ");
    struct logged_denial denial = {.user = span_of(writer),
                                   .verb = span_of(lists ? "list" : "watch"),
                                   .resource = {at, strcspn(at, ")")}};
    bool complete = at[denial.resource.length] == ')' && is_cluster_scoped(denial.resource) &&
                    (lists || strstr(text, "ailed to watch"));
    split_at(&denial.resource, '.', &denial.group);
    if (!complete || !tally_add_denial(tally, &denial))
        tally_add_failure(tally, FAILURE_NO_DETAILS, writer);
    return true;
}

/* The second half of a sentence that was wrapped before "User" ended. */
static bool read_remainder(struct log_tally *tally, const char *text, const char *writer)
{
    struct cursor cursor = {.at = strstr(text, "\" cannot ")};
    if (!cursor.at || !skip(&cursor, "\" cannot "))
        return false;
    (void)take_word(&cursor);
    if (!skip(&cursor, " resource ") || quote_at(cursor.at).length == 0)
        return false;
    tally_add_failure(tally, FAILURE_DAMAGED_LINE, writer);
    return true;
}

bool denials_read(struct log_tally *tally, const char *text, const char *writer)
{
    return read_sentences(tally, text, writer) || read_claim_status(tally, text, writer) ||
           read_undecoded(tally, text, writer) || read_remainder(tally, text, writer);
}
