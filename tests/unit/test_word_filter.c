#include "../../src/backend/cluster/word_filter.h"
#include "drarbac/base/buf.h"
#include "support.h"

#include <ctype.h>

static bool rules_out(struct arena *arena, const char *words, const char *text)
{
    return word_filter_rules_out(word_filter_new(arena, text_split(arena, words, ' ')), text,
                                 strlen(text));
}

static const char *workload(struct arena *arena, const char *image)
{
    return arena_printf(arena, "{\"containers\":[{\"image\":\"%s\"}]}", image);
}

static void only_a_workload_without_the_words_is_ruled_out(void **state)
{
    assert_true(rules_out(*state, "karpenter ca/x", workload(*state, "karpente ca/ \\u003c \\n")));
    assert_false(rules_out(*state, "karpenter ca/x", workload(*state, "my-Karpenter:1")));
    assert_false(rules_out(*state, "karpenter ca/x", workload(*state, "ca\\/x")));
    assert_false(rules_out(*state, "karpenter }]}", workload(*state, "web")));
    assert_false(rules_out(*state, "karpenter", "{\"containers\":7}"));
    assert_false(rules_out(*state, "karpenter", "{\"containers\":[{\"image\":7}]}"));
}

static void words_that_cannot_be_looked_for_rule_nothing_out(void **state)
{
    const char *text = workload(*state, "web");

    assert_false(
        word_filter_rules_out(word_filter_new(*state, (struct strings){0}), text, strlen(text)));
    assert_false(rules_out(*state, "karpenter ", text));
    assert_false(rules_out(*state, "karpenter sk\xc3\xa4ler", text));
    assert_false(rules_out(*state, "karpenter a\"b", text));
    assert_false(rules_out(*state, "karpenter a\tb", text));
}

static unsigned draw(unsigned *seed, unsigned limit)
{
    *seed = *seed * 1103515245U + 12345U;
    return (*seed >> 16) % limit;
}

static void no_spelling_of_a_word_is_missed(void **state)
{
    static const char letters[] = "qxz07_-./@<";
    unsigned seed = 1;

    for (int round = 0; round < 2000; round++) {
        struct arena arena = {0};
        struct buf word = {0};
        struct buf spelling = {0};
        for (unsigned left = 1 + draw(&seed, 7); left > 0; left--) {
            char letter = letters[draw(&seed, sizeof letters - 1)];
            int cased = draw(&seed, 2) ? toupper(letter) : letter;
            buf_add_char(&word, letter);
            if (draw(&seed, 8) > 0)
                buf_add_char(&spelling, (char)cased);
            else
                buf_printf(&spelling, draw(&seed, 2) ? "\\u%04x" : "\\u%04X", (unsigned)cased);
        }
        const char *words = arena_printf(&arena, "karpenter %s", buf_take(&word, &arena));
        assert_false(rules_out(&arena, words, workload(&arena, buf_take(&spelling, &arena))));
        assert_true(rules_out(&arena, words, workload(&arena, "web")));
        arena_free(&arena);
    }
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_a_workload_without_the_words_is_ruled_out),
        ARENA_TEST(words_that_cannot_be_looked_for_rule_nothing_out),
        cmocka_unit_test(no_spelling_of_a_word_is_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
