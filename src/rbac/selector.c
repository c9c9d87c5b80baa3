#include "selector.h"

#include "drarbac/base/text.h"

struct label_key {
    struct positions all; /* the objects that have the key */
    struct map values;    /* from a value to the positions of those that have it */
};

/* The value under `key`, which is first made as `size` zeroed bytes if there is none. */
static void *get_or_add(struct arena *arena, struct map *map, const char *key, size_t size)
{
    void *value = map_get(map, key);
    if (!value)
        map_put(arena, map, key, value = arena_alloc(arena, size));
    return value;
}

/* Go reads a null in place of a string as "". */
static const char *text_of(const cJSON *item)
{
    return text_or(cJSON_GetStringValue(item), "");
}

void label_index_add(struct arena *arena, struct label_index *index, const cJSON *labels)
{
    const size_t position = index->labels.count;
    const cJSON *object = cJSON_IsObject(labels) ? labels : NULL;
    const cJSON *label;

    *VEC_PUSH(arena, &index->labels) = object;
    *VEC_PUSH(arena, &index->all) = position;
    cJSON_ArrayForEach (label, object) {
        struct label_key *key = get_or_add(arena, &index->keys, label->string, sizeof *key);
        struct positions *same = get_or_add(arena, &key->values, text_of(label), sizeof *same);
        *VEC_PUSH(arena, &key->all) = position;
        *VEC_PUSH(arena, same) = position;
    }
}

/* One condition on a label, from matchLabels or matchExpressions. */
struct condition {
    const char *key;
    bool any_value; /* Exists and DoesNotExist */
    bool negated;   /* NotIn and DoesNotExist */
    struct strings values;
};

struct conditions {
    struct condition *items;
    size_t count;
    size_t capacity;
};

static struct conditions conditions_of(struct arena *arena, const cJSON *selector)
{
    const cJSON *labels = json_member(selector, "matchLabels");
    const cJSON *expressions = json_array(selector, "matchExpressions");
    const cJSON *item;
    struct conditions conditions = {0};

    cJSON_ArrayForEach (item, labels) {
        struct condition *condition = VEC_PUSH(arena, &conditions);
        condition->key = text_or(item->string, "");
        strings_add(arena, &condition->values, text_of(item));
    }
    cJSON_ArrayForEach (item, expressions) {
        const char *test = json_string(item, "operator");
        struct condition *condition = VEC_PUSH(arena, &conditions);
        condition->key = text_or(json_string(item, "key"), "");
        condition->any_value = text_equal(test, "Exists") || text_equal(test, "DoesNotExist");
        condition->negated = text_equal(test, "NotIn") || text_equal(test, "DoesNotExist");
        /* Any other operator is left with no values, and so selects nothing. */
        if (text_equal(test, "In") || text_equal(test, "NotIn"))
            condition->values = json_strings(arena, item, "values");
    }
    return conditions;
}

static bool all_hold(const struct conditions *conditions, const cJSON *labels)
{
    VEC_EACH (const struct condition, condition, conditions) {
        const cJSON *label = json_member(labels, condition->key);
        bool has =
            label && (condition->any_value || strings_have(&condition->values, text_of(label)));
        if (has == condition->negated)
            return false;
    }
    return true;
}

/* Lists that together hold every object which may meet a condition. */
struct candidates {
    VEC(const struct positions *) lists;
    size_t total;
};

static void add_candidates(struct arena *arena, struct candidates *candidates,
                           const struct positions *list)
{
    if (!list)
        return;
    *VEC_PUSH(arena, &candidates->lists) = list;
    candidates->total += list->count;
}

static struct candidates fewest_candidates(struct arena *arena, const struct label_index *index,
                                           const struct conditions *conditions)
{
    struct candidates fewest = {0};

    add_candidates(arena, &fewest, &index->all);
    VEC_EACH (const struct condition, condition, conditions) {
        if (condition->negated)
            continue;
        const struct label_key *key = map_get(&index->keys, condition->key);
        struct candidates these = {0};
        if (key && condition->any_value)
            add_candidates(arena, &these, &key->all);
        for (size_t i = 0; key && i < condition->values.count; i++)
            add_candidates(arena, &these, map_get(&key->values, condition->values.items[i]));
        if (these.total < fewest.total)
            fewest = these;
    }
    return fewest;
}

struct positions label_index_select(struct arena *arena, const struct label_index *index,
                                    const cJSON *selector)
{
    const struct conditions conditions = conditions_of(arena, selector);
    const struct candidates candidates = fewest_candidates(arena, index, &conditions);
    struct positions selected = {0};

    for (size_t i = 0; i < candidates.lists.count; i++)
        VEC_EACH (const size_t, position, candidates.lists.items[i])
            if (all_hold(&conditions, index->labels.items[*position]))
                *VEC_PUSH(arena, &selected) = *position;
    return selected;
}

bool selector_matches(const cJSON *selector, const cJSON *labels)
{
    struct arena scratch = {0};
    const struct conditions conditions = conditions_of(&scratch, selector);
    bool matches = all_hold(&conditions, labels);

    arena_free(&scratch);
    return matches;
}
