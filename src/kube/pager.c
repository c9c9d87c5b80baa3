#include "drarbac/kube/pager.h"

#include "drarbac/base/map.h"

#include <string.h>

enum { MAX_PAGES = 10000, MAX_RESUMES = 5 };

struct pager {
    struct arena *arena;
    struct client *client;
    struct listing listing;
    struct map tokens; /* used since the listing last began or resumed */
    int pages;
    int resumes;
};

static void receive(void *context, const struct reply *reply);

static void request_page(struct pager *pager, const char *token)
{
    struct arena scratch = {0};
    const char *path = pager->listing.path;

    path = arena_printf(&scratch, "%s%climit=%d", path, strchr(path, '?') ? '&' : '?',
                        pager->listing.page_size);
    if (!text_is_empty(token))
        path = arena_printf(&scratch, "%s&continue=%s", path, client_escape(&scratch, token));
    client_submit(pager->client, &(struct request){.path = path,
                                                   .accept = pager->listing.accept,
                                                   .optional = pager->listing.optional,
                                                   .done = receive,
                                                   .context = pager});
    arena_free(&scratch);
}

/* Strict, since anything taken for an empty or a last page would hide objects. */
static bool is_page(const cJSON *page)
{
    const char *kind = json_string(page, "kind");
    bool is_table = text_equal(kind, "Table");
    const char *key = is_table ? "rows" : "items";
    const cJSON *items = json_member(page, key);
    const cJSON *metadata = json_member(page, "metadata");
    const cJSON *token = json_member(metadata, "continue");

    if (!(is_table || text_ends_with(kind, "List")) ||
        !cJSON_GetObjectItemCaseSensitive(page, key) || (items && !cJSON_IsArray(items)) ||
        (metadata && !cJSON_IsObject(metadata)) || (token && !cJSON_IsString(token)))
        return false;
    const cJSON *item;
    cJSON_ArrayForEach (item, items)
        if (!cJSON_IsObject(item))
            return false;
    return true;
}

static void refuse(const struct pager *pager, const struct reply *reply, const char *fault)
{
    const char *path = pager->listing.path;
    struct reply failure = {.status = reply->status};
    error_set(&failure.error, "the answer of %s for %.*s %s", client_server(pager->client),
              (int)strcspn(path, "?"), path, fault);
    error_set_hint(&failure.error,
                   "check for a proxy or gateway that changes the server's answers");
    pager->listing.done(pager->listing.context, &failure);
}

static void take_page(struct pager *pager, const struct reply *reply)
{
    const struct listing *listing = &pager->listing;
    const char *token = json_string(reply->json, "metadata.continue");
    bool more = !text_is_empty(token);

    if (!listing->page(listing->context, reply->json, more) || !more) {
        listing->done(listing->context, NULL);
    } else if (++pager->pages >= MAX_PAGES || map_get(&pager->tokens, token)) {
        refuse(pager, reply, "has pages without end");
    } else {
        map_put(pager->arena, &pager->tokens, arena_strdup(pager->arena, token), pager);
        request_page(pager, token);
    }
}

static void receive(void *context, const struct reply *reply)
{
    struct pager *pager = context;

    if (reply->status == 410 && pager->pages && pager->resumes++ < MAX_RESUMES) {
        /* The Status has a token that goes on in a newer snapshot; without one, begin again. */
        pager->tokens = (struct map){0};
        request_page(pager, json_string(reply->json, "metadata.continue"));
    } else if (!reply->ok) {
        pager->listing.done(pager->listing.context, reply);
    } else if (!is_page(reply->json)) {
        refuse(pager, reply, "is not a list of objects");
    } else {
        take_page(pager, reply);
    }
}

void pager_start(struct arena *arena, struct client *client, const struct listing *listing)
{
    struct pager *pager = arena_alloc(arena, sizeof *pager);
    *pager = (struct pager){.arena = arena, .client = client, .listing = *listing};
    pager->listing.path = arena_strdup(arena, listing->path);
    pager->listing.accept = arena_strdup(arena, listing->accept);
    request_page(pager, NULL);
}
