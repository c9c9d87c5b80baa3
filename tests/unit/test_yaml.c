#include "core_support.h"

#include "drarbac/base/yaml_pack.h"

static const char *first_error(struct arena *arena, const char *text)
{
    struct yaml_reader *reader = yaml_open(arena, "f", text, strlen(text));
    struct error error;
    cJSON *document;

    while (yaml_next(reader, &document, &error)) {
        if (!document)
            return NULL;
        cJSON_Delete(document);
    }
    return arena_strdup(arena, error.message);
}

static void types_scalars_as_go_does(void **state)
{
    const cJSON *list = parse_yaml(
        *state, "[yes, Off, n, ~, 'true', !!str 12, 12, 1.5, 1.2.3, 1e999, 0x, tRUE, 2026-01-01]");
    assert_string_equal(json_compact(*state, list),
                        "[true,false,false,null,\"true\",\"12\",12,1.5,\"1.2.3\",\"1e999\",\"0x\","
                        "\"tRUE\",\"2026-01-01\"]");
    assert_string_equal(yaml_scalar_text(json_member(parse_yaml(*state, "v: 1.30"), "v")), "1.30");
}

static void merges_in_place(void **state)
{
    const cJSON *tree = parse_yaml(*state, "a: &a {k: a}\nb: &b {k: b, more: b}\n"
                                           "before: {<<: *a, k: own}\n"
                                           "after: {k: own, <<: *a}\n"
                                           "list: {<<: [*a, *b]}\n"
                                           "twice: {k: one, k: two}\n");
    assert_string_equal(json_string(tree, "before.k"), "own");
    assert_string_equal(json_string(tree, "after.k"), "a");
    assert_string_equal(json_string(tree, "list.k"), "a");
    assert_string_equal(json_string(tree, "list.more"), "b");
    assert_string_equal(json_string(tree, "twice.k"), "two");
    assert_int_equal(yaml_line(json_member(tree, "list")), 5);
}

static void names_the_line_of_a_fault(void **state)
{
    static const char *const rows[][2] = {
        {"a: 1\n---\nb: [\n", "f:4: "},
        {"a: 1\nb: \xff\n", "f:2: "},
        {"a: &a [*a]\n", "f:1: an alias"},
        {"a: &a 1\n---\nb: *a\n", "f:3: an alias"},
        {"\nk: \"a\\0b\"\n", "f:2: a string holds a NUL"},
        {"? [a]\n: b\n", "a key is not"},
        {"<<: 3\n", "f:1: << takes"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_part(rows[i][0], first_error(*state, rows[i][0]), rows[i][1]);
}

static void bounds_depth_and_aliases(void **state)
{
    struct buf deep = {0};
    struct buf wide = {0};

    for (int i = 0; i < YAML_MAX_DEPTH + 2; i++)
        buf_add(&deep, "[");
    buf_add(&wide, "a0: &a0 [x, x]\n");
    for (int i = 1; i < 40; i++)
        buf_printf(&wide, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    expect_part("deep", first_error(*state, buf_take(&deep, *state)), "deeper than");
    expect_part("wide", first_error(*state, buf_take(&wide, *state)), "aliases expand");
}

static void prints_strings_that_read_back(void **state)
{
    static const char *const pieces[] = {"no", "1",  "e3", ":",  " ",  "#",    "\n", "\033",
                                         "'",  "\"", "-",  "<<", "~",  "null", "a",  "\xc3\xa9",
                                         ".",  ",",  "[",  "*",  "\\", "0x",   "\t", "?"};
    uint32_t seed = 20;

    for (int round = 0; round < 3000; round++) {
        struct buf text = {0};
        for (int i = 0; i < round % 5; i++) {
            seed = seed * 1664525U + 1013904223U;
            buf_add(&text, pieces[(seed >> 16) % COUNT_OF(pieces)]);
        }
        const char *value = buf_take(&text, *state);
        cJSON *tree = json_new_object(*state);
        json_add_string(tree, value, value);
        json_add_string(json_add_array(tree, "list"), NULL, value);

        const char *printed = yaml_print(*state, tree);
        assert_null(strchr(printed, '\033'));
        assert_string_equal(json_compact(*state, parse_yaml(*state, printed)),
                            json_compact(*state, tree));
    }
}

static void expect_same_tree(const cJSON *unpacked, const cJSON *parsed)
{
    const cJSON *child = unpacked->child;

    assert_int_equal(unpacked->type, parsed->type);
    assert_int_equal(yaml_line(unpacked), yaml_line(parsed));
    assert_true(text_equal(yaml_scalar_text(unpacked), yaml_scalar_text(parsed)));
    assert_int_equal(cJSON_GetArraySize(unpacked), cJSON_GetArraySize(parsed));
    for (const cJSON *other = parsed->child; other; other = other->next, child = child->next) {
        assert_string_equal(child->string, text_or(other->string, ""));
        expect_same_tree(child, other);
    }
}

static void unpacks_what_was_parsed(void **state)
{
    const char *first = "a: &a {k: 1.30, '': '', none: ~}\n"
                        "b: [[], {}, yes, 'no', [*a]]\nc: {<<: *a, k: \xc3\xa9}\n";
    const char *rest = "---\n---\nsecond\n";
    struct buf bytes = {0};
    struct error error;

    assert_true(yaml_pack(&bytes, "one", first, strlen(first), &error));
    assert_true(yaml_pack(&bytes, "two", rest, strlen(rest), &error));
    assert_false(yaml_pack(&bytes, "bad", "[", 1, &error));
    expect_part("the fault", error.message, "bad:");

    const char *packed = buf_text(&bytes);
    expect_same_tree(yaml_unpack(*state, &packed), parse_yaml(*state, first));
    const cJSON *second = yaml_unpack(*state, &packed);
    assert_string_equal(second->string, "two");
    assert_string_equal(yaml_scalar_text(second), "second");
    assert_int_equal(yaml_line(second), 3);
    assert_null(yaml_unpack(*state, &packed));
    buf_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(types_scalars_as_go_does),      ARENA_TEST(merges_in_place),
        ARENA_TEST(names_the_line_of_a_fault),     ARENA_TEST(bounds_depth_and_aliases),
        ARENA_TEST(prints_strings_that_read_back), ARENA_TEST(unpacks_what_was_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
