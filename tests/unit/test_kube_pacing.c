#include "../../src/kube/http/http.h"
#include "../../src/kube/http/pacing.h"
#include "support.h"

enum { PLENTY_MS = 1000000, NO_WISH = -1 };

static const struct response lost = {.outcome = OUTCOME_LOST};

static struct response answer(int status)
{
    return (struct response){.status = status, .multiplexed = true};
}

/* How often a request is sent if it always ends so. */
static int count_attempts(struct pacing *pacing, struct response response, int64_t retry_after_ms)
{
    struct attempts attempts = {0};
    int count = 0;
    do {
        pacing_note_start(pacing, &attempts);
        count++;
    } while (pacing_note_end(pacing, &attempts, &response, retry_after_ms, PLENTY_MS) >= 0);
    return count;
}

static void the_first_answer_opens_the_window(void **state)
{
    struct pacing pacing = {0};
    (void)state;
    assert_int_equal(count_attempts(&pacing, lost, NO_WISH), 5);
    assert_int_equal(pacing_window(&pacing), 1);
    assert_int_equal(count_attempts(&pacing, answer(403), NO_WISH), 1);
    assert_int_equal(pacing_window(&pacing), HTTP_MAX_STREAMS);
    assert_int_equal(count_attempts(&pacing, (struct response){.status = 200}, NO_WISH), 1);
    assert_int_equal(pacing_window(&pacing), HTTP_MAX_CONNECTIONS);
}

static void retries_are_bounded(void **state)
{
    struct pacing pacing = {0};
    struct response unreachable = {.outcome = OUTCOME_UNREACHABLE};
    (void)state;
    assert_int_equal(count_attempts(&pacing, unreachable, NO_WISH), 1);
    assert_int_equal(count_attempts(&pacing, answer(429), NO_WISH), 11);
    assert_int_equal(count_attempts(&pacing, answer(503), 0), 11);
    assert_int_equal(count_attempts(&pacing, answer(503), NO_WISH), 5);
    assert_int_equal(count_attempts(&pacing, answer(501), NO_WISH), 1);
    assert_int_equal(count_attempts(&pacing, answer(200), 0), 1);
    assert_int_equal(count_attempts(&pacing, unreachable, NO_WISH), 5);
    assert_int_equal(
        count_attempts(&pacing, (struct response){.outcome = OUTCOME_PERMANENT}, NO_WISH), 1);
}

static void retry_after_is_honoured_within_the_deadline(void **state)
{
    struct pacing pacing = {0};
    struct attempts attempts = {0};
    struct response busy = answer(429);
    (void)state;
    assert_int_equal(pacing_note_end(&pacing, &attempts, &busy, 2000, 2001), 2000);
    assert_int_equal(pacing_note_end(&pacing, &attempts, &busy, 2000, 2000), -1);
}

static void a_burst_of_429s_halves_the_window_once_and_answers_regrow_it(void **state)
{
    struct pacing pacing = {0};
    struct attempts burst[30] = {0};
    struct response busy = answer(429);
    (void)state;

    count_attempts(&pacing, answer(200), NO_WISH);
    for (size_t i = 0; i < COUNT_OF(burst); i++)
        pacing_note_start(&pacing, &burst[i]);
    for (size_t i = 0; i < COUNT_OF(burst); i++)
        pacing_note_end(&pacing, &burst[i], &busy, NO_WISH, PLENTY_MS);
    assert_int_equal(pacing_window(&pacing), HTTP_MAX_STREAMS / 2);

    count_attempts(&pacing, busy, NO_WISH);
    assert_int_equal(pacing_window(&pacing), 1);
    for (int i = 0; i < 1 + 2 + 3; i++)
        count_attempts(&pacing, answer(200), NO_WISH);
    assert_int_equal(pacing_window(&pacing), 4);
}

static void losses_do_not_count_while_others_get_through(void **state)
{
    struct pacing pacing = {0};
    struct attempts unlucky = {0};
    (void)state;
    for (int i = 0; i < 50; i++) {
        pacing_note_start(&pacing, &unlucky);
        count_attempts(&pacing, answer(200), NO_WISH);
        assert_true(pacing_note_end(&pacing, &unlucky, &lost, NO_WISH, PLENTY_MS) >= 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_answer_opens_the_window),
        cmocka_unit_test(retries_are_bounded),
        cmocka_unit_test(retry_after_is_honoured_within_the_deadline),
        cmocka_unit_test(a_burst_of_429s_halves_the_window_once_and_answers_regrow_it),
        cmocka_unit_test(losses_do_not_count_while_others_get_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
