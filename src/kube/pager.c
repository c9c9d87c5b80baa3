#include "drarbac/kube/pager.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/digest.h"
#include "drarbac/base/map.h"
#include "page_reader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PAGES = 10000, MAX_RESUMES = 5, MAX_PAGES_AT_ONCE = 3 };

#define PROXY_HINT "check for a proxy or gateway that changes the server's answers"
#define NOT_A_LIST "is not a list of objects"

/* A listing under way. */
struct pager {
    struct arena arena; /* ends with the last page */
    struct client *client;
    struct listing listing;
    struct map tokens; /* the digests of those used since the listing last began or resumed */
    int pages;         /* requested after the first */
    int open_pages;
    int resumes;
    int64_t deadline;      /* 0 until the first byte */
    bool ended;            /* no more is to be read, though pages may still be open */
    struct reply *failure; /* what ended it, or NULL */
};

/* One request, from its submission to its reply. */
struct page {
    struct pager *pager;
    struct buf token;      /* that asks for it; empty for the first */
    struct buf next_token; /* that was followed from it */
    bool optional;
    struct page_reader reader;
};

static void request_page(struct pager *pager, const char *token, bool optional);

static void fail(struct pager *pager, const struct reply *reply)
{
    if (pager->ended)
        return;
    pager->ended = true;
    pager->failure = arena_alloc(&pager->arena, sizeof *pager->failure);
    *pager->failure = *reply;
    pager->failure->ok = false;
    pager->failure->json = reply->json ? json_copy(&pager->arena, reply->json) : NULL;
}

static void refuse(struct pager *pager, const char *fault, const char *hint)
{
    const char *path = pager->listing.path;
    struct reply failure = {0};

    error_set(&failure.error, "the answer of %s for %.*s %s", client_server(pager->client),
              (int)strcspn(path, "?"), path, fault);
    error_set_hint(&failure.error, "%s", hint);
    fail(pager, &failure);
}

/* Asks for the page after this one, unless that is done or there is none. */
static void follow(struct page *page, const char *token)
{
    struct pager *pager = page->pager;

    if (pager->ended || text_is_empty(token) || text_equal(token, buf_text(&page->next_token)))
        return;
    const char *digest = digest_hex(&pager->arena, token);
    if (++pager->pages >= MAX_PAGES || map_get(&pager->tokens, digest)) {
        refuse(pager, "has pages without end", PROXY_HINT);
        return;
    }
    map_put(&pager->arena, &pager->tokens, digest, pager);
    buf_free(&page->next_token);
    buf_add(&page->next_token, token);
    request_page(pager, token, pager->listing.optional);
}

static void follow_early(struct page *page)
{
    struct arena scratch = {0};

    if (page->pager->listing.overlaps_pages && page->pager->open_pages < MAX_PAGES_AT_ONCE)
        follow(page, page_reader_early_token(&page->reader, &scratch));
    arena_free(&scratch);
}

static void take_object(struct pager *pager, const struct buf *text)
{
    const struct listing *listing = &pager->listing;

    if (listing->skips && listing->skips(listing->context, text->data, text->length))
        return;
    struct reply failure = {0};
    cJSON *object = page_parse(text);
    if (!object) {
        refuse(pager, NOT_A_LIST, PROXY_HINT);
    } else if (!listing->take_object(listing->context, object, &failure.error)) {
        if (failure.error.message[0])
            fail(pager, &failure);
        pager->ended = true;
    }
    cJSON_Delete(object);
}

static void watch_clock(struct pager *pager)
{
    int64_t now = clock_now_ms();

    if (!pager->deadline)
        pager->deadline = now + (int64_t)PAGER_DEADLINE_MINUTES * 60 * 1000;
    if (now > pager->deadline)
        refuse(pager,
               arena_printf(&pager->arena, "did not end within the limit of %d minutes",
                            PAGER_DEADLINE_MINUTES),
               "check the health of the API server, or narrow with -n");
}

static bool take_bytes(void *context, const char *bytes, size_t length)
{
    struct page *page = context;
    struct pager *pager = page->pager;

    watch_clock(pager);
    for (const char *end = bytes + length; bytes < end && !pager->ended;) {
        switch (page_reader_next(&page->reader, &bytes, end)) {
        case PAGE_NEEDS_BYTES:
            break;
        case PAGE_ITEMS_BEGIN:
            follow_early(page);
            break;
        case PAGE_OBJECT:
            take_object(pager, &page->reader.object);
            break;
        case PAGE_MALFORMED:
            refuse(pager, NOT_A_LIST, PROXY_HINT);
            break;
        case PAGE_TOO_LARGE:
            refuse(pager,
                   arena_printf(&pager->arena,
                                "is over the limit of %d MiB for a page, %d MiB for an object or "
                                "%d MiB for what surrounds the objects",
                                PAGE_MAX_MIB, PAGE_MAX_OBJECT_MIB, PAGE_MAX_FRAME_MIB),
                   PROXY_HINT);
            break;
        }
    }
    return !pager->ended;
}

/* The second try may end at another object than the first, so its token is followed as well. */
static void restart(void *context)
{
    struct page *page = context;
    page_reader_reset(&page->reader);
}

static bool is_list_of(const cJSON *frame, const char *kind)
{
    const char *found = json_string(frame, "kind");
    return !kind || (text_starts_with(found, kind) && text_equal(found + strlen(kind), "List"));
}

static void finish_page(struct page *page)
{
    struct arena scratch = {0};
    const cJSON *frame = page_reader_finish(&page->reader, &scratch);

    if (!frame)
        refuse(page->pager, NOT_A_LIST, PROXY_HINT);
    else if (!is_list_of(frame, page->pager->listing.kind))
        refuse(page->pager, "is a list of another kind", PROXY_HINT);
    else
        follow(page, json_string(frame, "metadata.continue"));
    arena_free(&scratch);
}

static void take_reply(struct page *page, const struct reply *reply)
{
    struct pager *pager = page->pager;

    if (reply->ok) {
        finish_page(page);
    } else if (reply->status == 410 && page->token.length && pager->resumes++ < MAX_RESUMES) {
        /* The Status has a token that goes on in a newer snapshot; without one, begin again. */
        pager->tokens = (struct map){0};
        request_page(pager, json_string(reply->json, "metadata.continue"), page->optional);
    } else if (reply->status == 401 && page->optional) {
        /* Only a request that may break the client has its login renewed. */
        request_page(pager, buf_text(&page->token), false);
    } else {
        fail(pager, reply);
    }
}

static void receive(void *context, const struct reply *reply)
{
    struct page *page = context;
    struct pager *pager = page->pager;

    if (!pager->ended)
        take_reply(page, reply);
    page_reader_reset(&page->reader);
    buf_free(&page->token);
    buf_free(&page->next_token);
    free(page);
    if (--pager->open_pages > 0)
        return;
    pager->listing.done(pager->listing.context, pager->failure);
    arena_free(&pager->arena);
}

static void request_page(struct pager *pager, const char *token, bool optional)
{
    struct arena scratch = {0};
    struct page *page = must_allocate(calloc(1, sizeof *page));
    const char *path = pager->listing.path;

    *page = (struct page){.pager = pager, .optional = optional};
    path = arena_printf(&scratch, "%s%climit=%d", path, strchr(path, '?') ? '&' : '?',
                        pager->listing.page_size);
    if (!text_is_empty(token)) {
        buf_add(&page->token, token);
        path = arena_printf(&scratch, "%s&continue=%s", path, client_escape(&scratch, token));
    }
    pager->open_pages++;
    client_submit(pager->client, &(struct request){.path = path,
                                                   .take_bytes = take_bytes,
                                                   .restart = restart,
                                                   .optional = optional,
                                                   .done = receive,
                                                   .context = page});
    arena_free(&scratch);
}

void pager_start(struct arena *arena, struct client *client, const struct listing *listing)
{
    struct pager *pager = arena_alloc(arena, sizeof *pager);

    *pager = (struct pager){.client = client, .listing = *listing};
    pager->listing.path = arena_strdup(arena, listing->path);
    pager->listing.kind = arena_strdup(arena, listing->kind);
    request_page(pager, NULL, listing->optional);
}
