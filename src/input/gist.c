#include "drarbac/input/gist.h"

#include "pairs.h"

#include "drarbac/base/buf.h"

#include <ctype.h>
#include <string.h>

/* Gists and interests spell a word alike. Of system:serviceaccount:NS:NAME, NAME is kept. */
static void normalise(const char *word, char normal[LONGEST_WORD])
{
    const char *colon = strrchr(word, ':');
    size_t length = 0;

    if (text_starts_with(word, "system:serviceaccounts") ||
        text_equal(word, "system:authenticated"))
        word = WORD_FOR_ANY_ACCOUNT;
    else if (colon && colon[1] && !text_equal(colon + 1, WORD_FOR_ANY_ACCOUNT)) /* as in s3:* */
        word = colon + 1;
    for (; word[length] && length + 1 < LONGEST_WORD; length++)
        normal[length] = (char)tolower((unsigned char)word[length]);
    normal[length] = '\0';
}

void gist_add_word(struct arena *arena, struct gist *gist, const char *word, unsigned topics)
{
    char normal[LONGEST_WORD];

    if (text_is_empty(word))
        return;
    normalise(word, normal);
    *VEC_PUSH(arena, &gist->words) = (struct word){arena_strdup(arena, normal), topics};
}

void gist_add_all(struct arena *arena, struct gist *gist, const struct gist *more)
{
    gist->component = mention_or(gist->component, more->component);
    VEC_EACH (const struct word, word, &more->words)
        *VEC_PUSH(arena, &gist->words) = *word;
}

void interest_add(struct arena *arena, struct interest *interest, const char *word, unsigned topics)
{
    char normal[LONGEST_WORD];

    normalise(text_or(word, ""), normal);
    struct word *known = map_get(&interest->index, normal);
    if (!known) {
        known = arena_alloc(arena, sizeof *known);
        known->text = arena_strdup(arena, normal);
        map_put(arena, &interest->index, known->text, known);
        *VEC_PUSH(arena, &interest->words) = known;
    }
    interest->revision += (known->topics | topics) != known->topics;
    known->topics |= topics;
}

void interest_add_all(struct arena *arena, struct interest *interest, const struct interest *more)
{
    VEC_EACH (struct word *const, word, &more->words)
        interest_add(arena, interest, (*word)->text, (*word)->topics);
}

static void add_affix(struct arena *arena, struct map *known, const char *affix)
{
    char normal[LONGEST_WORD];

    normalise(text_or(affix, ""), normal);
    if (*normal && !map_get(known, normal))
        map_put(arena, known, arena_strdup(arena, normal), known);
}

void affixes_add(struct arena *arena, struct affixes *affixes, const char *prefix,
                 const char *suffix)
{
    add_affix(arena, &affixes->prefixes, prefix);
    add_affix(arena, &affixes->suffixes, suffix);
}

void interest_add_stems(struct arena *arena, struct interest *interest,
                        const struct affixes *affixes)
{
    char head[LONGEST_WORD];
    size_t revision;

    /* A stem may have affixes of its own, and may be an earlier word that now has more topics. */
    do {
        revision = interest->revision;
        for (size_t i = 0; i < interest->words.count; i++) {
            const struct word word = *interest->words.items[i];
            unsigned topics = word.topics & ~(unsigned)(TOPIC_LABEL | TOPIC_KIND);
            for (size_t cut = 1; topics && cut < strlen(word.text); cut++) {
                memcpy(head, word.text, cut);
                head[cut] = '\0';
                if (map_get(&affixes->prefixes, head))
                    interest_add(arena, interest, word.text + cut, topics);
                if (map_get(&affixes->suffixes, word.text + cut))
                    interest_add(arena, interest, head, topics);
            }
        }
    } while (revision != interest->revision);
}

unsigned gist_bearing(const struct gist *gist, const struct interest *interest)
{
    unsigned topics = gist->component ? TOPIC_COMPONENT : 0;

    VEC_EACH (const struct word, word, &gist->words) {
        const struct word *wanted = map_get(&interest->index, word->text);
        topics |= wanted ? wanted->topics & word->topics : 0;
    }
    return topics;
}

/* The words of one text, each once. */
struct harvest {
    struct arena scratch;
    struct interest words;
    unsigned of_names; /* the topics of a word under the key `name` */
    unsigned of_all;
};

static bool has_any(const char *text, const char *const *words)
{
    while (*words && !strstr(text, *words))
        words++;
    return *words != NULL;
}

/* Whether the word stands as a value of its own, as a kind does, and not as a key or in a path. */
static bool has_value(const char *text, const char *word)
{
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        const char *end = at + strlen(word);
        end += *end == '"' || *end == '\'';
        if ((at == text || strchr(" \"'", at[-1])) && strchr(" \r\n,}", *end))
            return true;
    }
    return false;
}

/* A word counts only in the senses that the text as a whole has. `text` is in lower case. */
static void choose_topics(struct harvest *harvest, const char *text)
{
    static const char *const of_rbac[] = {"roleref",     "role_ref",     "verbs",
                                          "rolebinding", "role_binding", "clusterrole",
                                          "/subjects",   RBAC_GROUP,     NULL};
    static const char *const of_workloads[] = {"deployment", "statefulset", "daemonset", "cronjob",
                                               NULL};
    static const char *const of_settings[] = {"configmap", "source.toolkit.fluxcd.io", NULL};
    /* Labels reach a role in the role itself, or through a tool that labels all that it makes. */
    static const char *const of_labels[] = {"commonlabels", "commonmetadata", "pairs", NULL};

    if (has_any(text, of_rbac)) {
        harvest->of_names |= TOPIC_RBAC;
        harvest->of_all |= TOPIC_NEAR_RBAC | TOPIC_LABEL;
    }
    /* An account may be what a cluster lacks, and it can keep the token from its pods. */
    if (has_value(text, "serviceaccount"))
        harvest->of_names |= TOPIC_RBAC;
    if (strstr(text, "containers") && has_any(text, of_workloads))
        harvest->of_names |= TOPIC_WORKLOAD;
    if (has_any(text, of_settings))
        harvest->of_names |= TOPIC_SETTING;
    if (has_any(text, of_labels))
        harvest->of_all |= TOPIC_LABEL;
}

static bool harvest_pair(void *context, const char *key, const char *value)
{
    struct harvest *harvest = context;
    unsigned topics = harvest->of_all | (text_equal(key, "name") ? harvest->of_names : 0) |
                      (text_equal(key, "kind") ? TOPIC_KIND : 0);

    /* A rule's wildcard is no subject. */
    if (topics && !text_equal(value, WORD_FOR_ANY_ACCOUNT))
        interest_add(&harvest->scratch, &harvest->words, value, topics);
    return false;
}

static void harvest_tree(struct harvest *harvest, const cJSON *node, const char *key)
{
    pairs_of_node(node, key, (struct pair_visitor){harvest_pair, harvest});
    for (const cJSON *child = node->child; child; child = child->next)
        harvest_tree(harvest, child, cJSON_IsArray(node) ? key : child->string);
}

static void harvest_finish(struct harvest *harvest, struct arena *arena, struct gist *gist)
{
    VEC_EACH (struct word *const, word, &harvest->words.words)
        gist_add_word(arena, gist, (*word)->text, (*word)->topics);
    arena_free(&harvest->scratch);
}

/* Most text has no trace of any component, and this test costs far less than a walk. */
static bool may_mention(struct arena *scratch, const struct focus *focus, const char *text)
{
    const struct strings words = catalog_search_words(scratch, focus->catalog);

    VEC_EACH (const struct component *const, component, &focus->components) {
        const char *hyphen = strrchr((*component)->name, '-');
        if (strstr(text, hyphen ? hyphen + 1 : (*component)->name))
            return true;
    }
    VEC_EACH (const char *const, word, &words)
        if (strstr(text, *word))
            return true;
    return words.count == 0;
}

static bool collect_word(void *words, const char *key, const char *value)
{
    (void)key;
    buf_add(words, value);
    buf_add_char(words, ' ');
    return false;
}

/* A comment gives a text no topic. Most texts have none even with their comments. */
static void choose_topics_of_text(struct harvest *harvest, const char *lower)
{
    struct harvest at_most = {0};
    struct buf words = {0};

    choose_topics(&at_most, lower);
    if (!at_most.of_all && !at_most.of_names)
        return;
    pairs_of_text(lower, (struct pair_visitor){collect_word, &words});
    choose_topics(harvest, buf_text(&words));
    buf_free(&words);
}

void gist_add_text(struct arena *arena, const struct focus *focus, struct gist *gist,
                   const char *text, unsigned signs)
{
    struct harvest harvest = {0};
    const char *lower = text_lower(&harvest.scratch, text);

    if (!gist->component && may_mention(&harvest.scratch, focus, lower))
        gist->component = mention_in_text(focus, text, signs);
    choose_topics_of_text(&harvest, lower);
    if (harvest.of_all || harvest.of_names || strstr(lower, "apiversion"))
        pairs_of_text(text, (struct pair_visitor){harvest_pair, &harvest});
    harvest_finish(&harvest, arena, gist);
}

void gist_add_tree(struct arena *arena, const struct focus *focus, struct gist *gist,
                   const cJSON *tree, unsigned signs)
{
    struct harvest harvest = {0};

    if (!tree)
        return;
    if (!gist->component && signs)
        gist->component = mention_in_tree(focus, tree, signs);
    choose_topics(&harvest, text_lower(&harvest.scratch, json_compact(&harvest.scratch, tree)));
    harvest_tree(&harvest, tree, NULL);
    harvest_finish(&harvest, arena, gist);
}
