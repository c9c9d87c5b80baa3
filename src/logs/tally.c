#include "tally.h"

#include "drarbac/base/map.h"

#include <stdio.h>
#include <string.h>

enum {
    RECENT_DENIALS = 1021,
    MAX_FIELD_BYTES = 512,
    FIELDS = sizeof(struct logged_denial) / sizeof(struct span)
};

static const struct other_failure SORTS[] = {
    [FAILURE_QUOTA] = {.what = "a quota refused a request"},
    [FAILURE_ADMISSION] = {.what = "admission control refused a request"},
    [FAILURE_CREDENTIALS] = {.what = "a server did not accept the credentials (401 Unauthorized)"},
    [FAILURE_CLOUD] = {.what = "the cloud provider's IAM refused a call"},
    [FAILURE_NOT_SERVED] = {.what = "a request went to an API that the cluster does not serve"},
    [FAILURE_OWNER_FINALIZERS] = {.what =
                                      "setting blockOwnerDeletion was refused: that needs update "
                                      "on the finalizers subresource of the object's owner, and "
                                      "the line does not name the owner's resource",
                                  .may_be_rbac = true,
                                  .is_about_owner = true},
    [FAILURE_ESCALATION] = {.what = "it was refused a role or binding that grants more than it has",
                            .may_be_rbac = true},
    [FAILURE_URL] = {.what = "it was refused a URL that is no resource, such as /metrics",
                     .may_be_rbac = true},
    [FAILURE_NO_DETAILS] = {.what = "a request was refused, and the line does not tell the verb, "
                                    "the resource or the namespace",
                            .may_be_rbac = true},
    [FAILURE_DAMAGED_LINE] = {.what =
                                  "a denial could not be read, because its line is cut, wrapped "
                                  "or changed",
                              .may_be_rbac = true},
    [FAILURE_FLAT_TABLE] = {.what = "a table of audit fields could not be read; export the whole "
                                    "entries as JSON",
                            .may_be_rbac = true},
    [FAILURE_EMPTY_FILE] = {.what = "a log file is empty or holds only kubectl's own messages, so "
                                    "the command that wrote it may have failed",
                            .may_be_rbac = true},
};

/* A denial or, if `failure` is set, a failure of that sort. */
struct entry {
    const char *key;
    const struct other_failure *failure;
    const char *user;
    struct permission permission;
    size_t count;
    size_t last_record;
    struct timestamp last_time;
};

struct log_tally {
    struct arena *arena;
    VEC(struct entry *) entries;
    struct map denials;
    struct entry *recent[RECENT_DENIALS]; /* a cache of `denials` */
    struct map failures;
    bool overflowed;
    size_t record;
    const char *dated; /* NULL once `time` has been read from it */
    struct timestamp time;
};

struct span span_of(const char *text)
{
    return (struct span){text, text ? strlen(text) : 0};
}

bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) &&
           (span.length == 0 || memcmp(span.start, text, span.length) == 0);
}

struct log_tally *log_tally_open(struct arena *arena)
{
    struct log_tally *tally = arena_alloc(arena, sizeof *tally);
    tally->arena = arena;
    return tally;
}

void tally_begin_record(struct log_tally *tally, const char *dated)
{
    tally->record++;
    tally->dated = dated;
    tally->time = (struct timestamp){0};
}

bool tally_overflowed(const struct log_tally *tally)
{
    return tally->overflowed;
}

static void count(struct log_tally *tally, struct entry *entry)
{
    if (entry->count > 0 && entry->last_record == tally->record)
        return;
    if (tally->dated)
        tally->time = timestamp_of_line(tally->dated);
    tally->dated = NULL;
    entry->count++;
    entry->last_record = tally->record;
    entry->last_time = timestamp_latest(entry->last_time, tally->time);
}

static struct entry *add_entry(struct log_tally *tally, struct map *map, const char *key)
{
    struct entry *entry = arena_alloc(tally->arena, sizeof *entry);
    *VEC_PUSH(tally->arena, &tally->entries) = entry;
    entry->key = arena_strdup(tally->arena, key);
    map_put(tally->arena, map, entry->key, entry);
    return entry;
}

/* Letters and digits, with `marks` between them. An ellipsis is where a viewer cut the text. */
static bool is_name(const char *text, const char *marks)
{
    static const char ALPHANUMERIC[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++)
        if (!strchr(ALPHANUMERIC, text[i]) &&
            (i == 0 || i == length - 1 || !strchr(marks, text[i])))
            return false;
    return length > 0 && length < MAX_FIELD_BYTES && !strstr(text, "..");
}

static bool is_user(const char *text)
{
    static const char PREFIX[] = "system:serviceaccount:";
    if (!is_name(text, ":.-_@/#+=|"))
        return false;
    if (!text_starts_with(text, PREFIX))
        return true;
    char namespace[MAX_FIELD_BYTES];
    snprintf(namespace, sizeof namespace, "%s", text + strlen(PREFIX));
    char *colon = strchr(namespace, ':');
    if (colon)
        *colon = '\0';
    return colon && name_is_label(namespace) && name_is_subdomain(colon + 1);
}

static bool is_verb(const char *text)
{
    static const char *const VERBS[] = {
        "get",
        "list",
        "watch",
        "create",
        "update",
        "patch",
        "delete",
        "proxy",
        "use",
        "approve",
        "sign",
        "attest",
        "escalate",
        "bind",
        "impersonate",
        "deletecollection",
        "associated-node:update",
        "associated-node:patch",
        "arbitrary-node:update",
        "arbitrary-node:patch",
    };
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        if (strcmp(text, VERBS[i]) == 0)
            return true;
    return false;
}

/* NULL for an empty span. */
static const char *copy(struct arena *arena, struct span span)
{
    return span.length > 0 ? arena_strndup(arena, span.start, span.length) : NULL;
}

static struct permission permission_from(struct arena *arena, const struct logged_denial *denial)
{
    return (struct permission){
        .resource = {text_or(copy(arena, denial->group), ""),
                     text_or(copy(arena, denial->resource), ""),
                     text_or(copy(arena, denial->subresource), "")},
        .verb = text_or(copy(arena, denial->verb), ""),
        .namespace = copy(arena, denial->namespace),
        .name = copy(arena, denial->name),
    };
}

static bool is_sound(const struct logged_denial *denial)
{
    struct arena scratch = {0};
    const char *user = copy(&scratch, denial->user);
    struct permission permission = permission_from(&scratch, denial);
    bool sound = (!user || is_user(user)) && is_verb(permission.verb) &&
                 resource_is_plain(permission.resource) &&
                 (!permission.namespace || name_is_label(permission.namespace)) &&
                 (!permission.name || is_name(permission.name, ":.-_@"));
    arena_free(&scratch);
    return sound;
}

/* No sound field holds a space, so the key of a sound denial is that of no other. */
static bool write_key(const struct logged_denial *denial, char *key)
{
    const struct span fields[FIELDS] = {denial->user,     denial->verb,        denial->group,
                                        denial->resource, denial->subresource, denial->namespace,
                                        denial->name};
    for (size_t i = 0; i < FIELDS; i++) {
        if (fields[i].length >= MAX_FIELD_BYTES)
            return false;
        if (fields[i].length > 0)
            memcpy(key, fields[i].start, fields[i].length);
        key += fields[i].length;
        *key++ = i + 1 < FIELDS ? ' ' : '\0';
    }
    return true;
}

/* A broken program repeats a few denials. Hashing each whole key takes a fifth of the time. */
static struct entry *find_denial(struct log_tally *tally, const struct logged_denial *denial,
                                 const char *key)
{
    size_t hash = (denial->user.length * 31 + denial->verb.length) * 31 + denial->name.length;
    for (size_t i = 0; i < denial->resource.length; i++)
        hash = hash * 31 + (unsigned char)denial->resource.start[i];
    struct entry **recent = &tally->recent[hash % RECENT_DENIALS];
    if (!*recent || strcmp((*recent)->key, key) != 0)
        *recent = map_get(&tally->denials, key);
    return *recent;
}

bool tally_add_denial(struct log_tally *tally, const struct logged_denial *denial)
{
    /* The object of a create has no name yet, and that of an eviction differs every time. */
    struct logged_denial kept = *denial;
    if (span_is(kept.verb, "create"))
        kept.name = (struct span){0};

    char key[FIELDS * MAX_FIELD_BYTES];
    if (!write_key(&kept, key))
        return false;
    struct entry *entry = find_denial(tally, &kept, key);
    if (!entry && !is_sound(&kept))
        return false;
    if (!entry && tally->denials.count == LOG_MAX_DISTINCT_DENIALS) {
        tally->overflowed = true;
        return true;
    }
    if (!entry) {
        entry = add_entry(tally, &tally->denials, key);
        entry->user = copy(tally->arena, kept.user);
        entry->permission = permission_from(tally->arena, &kept);
    }
    count(tally, entry);
    return true;
}

void tally_add_failure(struct log_tally *tally, enum failure_sort sort, const char *user)
{
    if (user && !is_user(user))
        return;
    char key[MAX_FIELD_BYTES + 16];
    snprintf(key, sizeof key, "%d %s", (int)sort, text_or(user, ""));
    struct entry *entry = map_get(&tally->failures, key);
    if (!entry && tally->failures.count == LOG_MAX_DISTINCT_DENIALS) {
        tally->overflowed = true;
        return;
    }
    if (!entry) {
        entry = add_entry(tally, &tally->failures, key);
        entry->failure = &SORTS[sort];
        entry->user = arena_strdup(tally->arena, user);
    }
    count(tally, entry);
}

struct evidence log_tally_evidence(const struct log_tally *tally)
{
    struct evidence evidence = {0};
    for (size_t i = 0; i < tally->entries.count; i++) {
        const struct entry *entry = tally->entries.items[i];
        const char *time = timestamp_text(tally->arena, entry->last_time);
        if (entry->failure)
            *VEC_PUSH(tally->arena, &evidence.other_failures) = (struct other_failure){
                entry->failure->what,           entry->user,  entry->failure->may_be_rbac,
                entry->failure->is_about_owner, entry->count, time};
        else
            *VEC_PUSH(tally->arena, &evidence.denials) =
                (struct denial){entry->user, entry->permission, entry->count, time,
                                timestamp_rank(entry->last_time)};
    }
    return evidence;
}
