/* The pager against a client and a clock of the test's own. */
#define client_submit fake_submit
#define client_server fake_server
#define clock_now_ms fake_now_ms
#define pager_start tested_pager_start
/* NOLINTNEXTLINE(bugprone-suspicious-include): the copy that calls the fakes. */
#include "../../src/kube/pager.c"
#include "support.h"

#define LIST(metadata, items) \
    "{\"kind\":\"PodList\",\"metadata\":{" metadata "},\"items\":" items "}"
#define MORE(token) "\"continue\":\"" token "\""

struct client {
    struct arena *arena;
    VEC(struct request) requests;
    struct strings names; /* of the objects that were handed over */
    int ends;
    const char *failure;
};

static int64_t now_ms;

int64_t fake_now_ms(void)
{
    return now_ms;
}

const char *fake_server(const struct client *client)
{
    (void)client;
    return "https://api";
}

void fake_submit(struct client *client, const struct request *request)
{
    struct request *copy = VEC_PUSH(client->arena, &client->requests);
    *copy = *request;
    copy->path = arena_strdup(client->arena, request->path);
}

static bool note_name(void *context, const cJSON *object, struct error *error)
{
    struct client *client = context;
    const char *name = text_or(json_string(object, "name"), "?");

    (void)error;
    strings_add(client->arena, &client->names, arena_strdup(client->arena, name));
    return !text_equal(name, "enough");
}

static void note_end(void *context, const struct reply *failure)
{
    struct client *client = context;
    client->ends++;
    client->failure = failure ? error_text(client->arena, &failure->error) : NULL;
}

static struct client *start(struct arena *arena)
{
    struct client *client = arena_alloc(arena, sizeof *client);
    client->arena = arena;
    pager_start(arena, client,
                &(struct listing){.path = "/pods",
                                  .kind = "Pod",
                                  .page_size = 2,
                                  .optional = true,
                                  .overlaps_pages = true,
                                  .take_object = note_name,
                                  .done = note_end,
                                  .context = client});
    return client;
}

static bool send_part(struct client *client, size_t index, const char *text, size_t length)
{
    assert_true(index < client->requests.count);
    const struct request request = client->requests.items[index];
    return request.take_bytes(request.context, text, length);
}

static void end_reply(struct client *client, size_t index, int status)
{
    const struct request request = client->requests.items[index];
    request.done(request.context, &(struct reply){.ok = status == 200, .status = status});
}

static void answer(struct client *client, size_t index, const char *body)
{
    send_part(client, index, body, strlen(body));
    end_reply(client, index, 200);
}

static const char *names_of(struct client *client)
{
    return strings_join(client->arena, &client->names, " ");
}

static void a_page_reads_the_same_wherever_it_is_cut(void **state)
{
    static const char page[] =
        "{ \"items\" : [ {\"name\":\"a\\\\\",\"items\":[{}]} ,\n{\"name\":\"}]\\\"{\"}], "
        "\"other\":[{\"items\":[{}]},\"items\",[{}]], \"kind\":\"PodList\",\"metadata\":{}}\n";

    for (size_t cut = 0; cut < sizeof page; cut++) {
        struct client *client = start(*state);
        send_part(client, 0, page, cut);
        answer(client, 0, page + cut);
        assert_null(client->failure);
        assert_string_equal(names_of(client), "a\\ }]\"{");
    }
}

static void no_part_of_a_page_passes_for_the_whole(void **state)
{
    static const char page[] = LIST("", "[{\"name\":\"a\"},{\"name\":\"b\"}]");

    for (size_t length = 0; length < strlen(page); length++) {
        struct client *client = start(*state);
        answer(client, 0, arena_strndup(*state, page, length));
        assert_non_null(client->failure);
    }
}

static void a_malformed_page_is_never_an_empty_one(void **state)
{
    static const char *const pages[] = {
        "{}",
        "[]",
        "{\"kind\":\"PodList\"}",
        "{\"kind\":\"Status\",\"items\":[]}",
        "{\"kind\":\"PodTemplateList\",\"items\":[]}",
        "{\"kind\":\"PodList\",\"metadata\":[],\"items\":[]}",
        "{\"kind\":\"PodList\",\"it\\u0065ms\":[{}]}",
        LIST("\"continue\":7", "[]"),
        LIST("", "{}"),
        LIST("", "[7]"),
        LIST("", "[[]]"),
        LIST("", "[{},]"),
        LIST("", "[{}{}]"),
        LIST("", "[{]]"),
        LIST("", "[{\"a\"}]"),
        LIST("", "[],\"items\":[]"),
        LIST("", "[]") "{}",
    };

    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        struct client *client = start(*state);
        answer(client, 0, pages[i]);
        if (!client->failure)
            fail_msg("%s was taken", pages[i]);
    }
    struct client *client = start(*state);
    answer(client, 0, LIST("", "null"));
    assert_true(client->ends == 1 && !client->failure);
}

static void the_next_page_is_asked_for_before_this_one_ends(void **state)
{
    static const char head[] = "{\"kind\":\"PodList\",\"metadata\":{" MORE("a/b") "},\"items\":[";
    struct client *client = start(*state);

    send_part(client, 0, head, strlen(head));
    assert_int_equal(client->requests.count, 2);
    assert_string_equal(client->requests.items[1].path, "/pods?limit=2&continue=a%2Fb");
    answer(client, 1, LIST("", "[{\"name\":\"second\"}]"));
    assert_int_equal(client->ends, 0);
    answer(client, 0, "{\"name\":\"first\"}]}");
    assert_true(client->ends == 1 && !client->failure && client->requests.count == 2);
    assert_string_equal(names_of(client), "second first");
}

/* Objects may have been added in between, and the first token would then step over some. */
static void a_page_that_is_sent_again_is_followed_from_its_new_end(void **state)
{
    static const char head[] = "{\"metadata\":{" MORE("old") "},\"items\":[{\"na";
    struct client *client = start(*state);

    send_part(client, 0, head, strlen(head));
    client->requests.items[0].restart(client->requests.items[0].context);
    answer(client, 0, LIST(MORE("new"), "[{\"name\":\"a\"}]"));
    answer(client, 1, LIST("", "[{\"name\":\"c\"}]"));
    answer(client, 2, LIST("", "[{\"name\":\"b\"}]"));
    assert_holds(client->requests.items[2].path, "continue=new");
    assert_true(client->ends == 1 && !client->failure);
    assert_string_equal(names_of(client), "a c b");
}

static void slow_endless_pages_end_at_the_deadline(void **state)
{
    struct client *client = start(*state);

    for (size_t i = 0; client->ends == 0; i++, now_ms += 20000)
        answer(client, i, arena_printf(*state, LIST(MORE("%zu"), "[]"), i));
    assert_holds(client->failure, "limit of 5 minutes");
    assert_int_equal(client->requests.count, 17);
}

static void an_endless_object_is_refused(void **state)
{
    static const char head[] = "{\"items\":[{\"a\":[";
    char *dense = arena_alloc(*state, 1 << 20);
    struct client *client = start(*state);
    int mebibytes = 1;

    memset(dense, '[', 1 << 20);
    send_part(client, 0, head, strlen(head));
    while (send_part(client, 0, dense, 1 << 20))
        mebibytes++;
    end_reply(client, 0, 200);
    assert_int_equal(mebibytes, PAGE_MAX_OBJECT_MIB);
    assert_holds(client->failure, "4 MiB for an object");
}

static void a_reader_may_stop_early(void **state)
{
    struct client *client = start(*state);

    answer(client, 0, LIST("", "[{\"name\":\"enough\"},{\"name\":\"b\"}]"));
    assert_true(client->ends == 1 && !client->failure);
    assert_string_equal(names_of(client), "enough");
}

static void a_refused_login_is_tried_once_more_so_that_it_can_be_renewed(void **state)
{
    struct client *client = start(*state);

    end_reply(client, 0, 401);
    assert_true(client->requests.count == 2 && !client->requests.items[1].optional);
    end_reply(client, 1, 401);
    assert_true(client->requests.count == 2 && client->ends == 1 && client->failure);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_page_reads_the_same_wherever_it_is_cut),
        ARENA_TEST(no_part_of_a_page_passes_for_the_whole),
        ARENA_TEST(a_malformed_page_is_never_an_empty_one),
        ARENA_TEST(the_next_page_is_asked_for_before_this_one_ends),
        ARENA_TEST(a_page_that_is_sent_again_is_followed_from_its_new_end),
        ARENA_TEST(slow_endless_pages_end_at_the_deadline),
        ARENA_TEST(an_endless_object_is_refused),
        ARENA_TEST(a_reader_may_stop_early),
        ARENA_TEST(a_refused_login_is_tried_once_more_so_that_it_can_be_renewed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
