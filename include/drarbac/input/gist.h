/*
 * Decides whether some input can matter to a check. A gist is the names that a text or an object
 * mentions. An interest is the names that a check has asked about, such as its account and roles.
 * Input whose gist shares a name with the interest "bears on" the verdict: it is rendered, or, if
 * it cannot be read, the verdict is unknown.
 */
#ifndef DRARBAC_INPUT_GIST_H
#define DRARBAC_INPUT_GIST_H

#include "drarbac/base/map.h"
#include "drarbac/input/mention.h"

/* In which sense a word is used. Combine them with |. */
enum topic {
    TOPIC_COMPONENT = 1, /* set for a whole gist: it may install a checked component */
    TOPIC_WORKLOAD = 2,  /* the name of a workload, or of the reference that installs one */
    TOPIC_RBAC = 4,      /* the name of an account, a role or a binding */
    /* Any word of a text with RBAC, which may grant an account more. */
    TOPIC_NEAR_RBAC = 8,
    TOPIC_LABEL = 16,       /* a label's key, by which a role may be aggregated */
    TOPIC_SETTING = 32,     /* the name of a ConfigMap, or of a source of charts or files */
    TOPIC_KIND = 64,        /* the kind of a custom resource, in lower case */
    TOPIC_MORE_RULES = 128, /* a role's name or a label's key, if that may bring a further grant */
    /*
     * Unread input makes a verdict unknown only for these. The others are left out because a
     * missing ConfigMap or source is reported by the code that looks for it.
     */
    TOPICS_THAT_DECIDE = TOPIC_COMPONENT | TOPIC_WORKLOAD | TOPIC_RBAC | TOPIC_NEAR_RBAC |
                         TOPIC_LABEL | TOPIC_MORE_RULES,
};

/* Stands for a subject that may match any account: a group of accounts, or a variable. */
#define WORD_FOR_ANY_ACCOUNT "*"
/* Stands for labels that are not known, by which any aggregated role may select a role. */
#define WORD_FOR_ANY_LABEL "*/*"

struct word {
    const char *text;
    unsigned topics;
};

/* A zeroed gist is empty. */
struct gist {
    const struct component *component; /* a checked one that it may install, or NULL */
    VEC(struct word) words;
};

/* A zeroed interest has no names. Input that may install a checked component still bears on it. */
struct interest {
    struct map index;
    VEC(struct word *) words;
    size_t revision; /* goes up whenever a word or a topic is added */
};

/* What some kustomization puts before or after the names of its objects. */
struct affixes {
    struct map prefixes;
    struct map suffixes;
};

/* All of these copy the words that they keep. */

void gist_add_word(struct arena *arena, struct gist *gist, const char *word, unsigned topics);
/* Text of any language. `signs` say what counts as an install; see mention.h. */
void gist_add_text(struct arena *arena, const struct focus *focus, struct gist *gist,
                   const char *text, unsigned signs);
void gist_add_tree(struct arena *arena, const struct focus *focus, struct gist *gist,
                   const cJSON *tree, unsigned signs);
/* It borrows the words of `more`. */
void gist_add_all(struct arena *arena, struct gist *gist, const struct gist *more);

void interest_add(struct arena *arena, struct interest *interest, const char *word,
                  unsigned topics);
void interest_add_all(struct arena *arena, struct interest *interest, const struct interest *more);

/* Either may be NULL. */
void affixes_add(struct arena *arena, struct affixes *affixes, const char *prefix,
                 const char *suffix);
/* Adds each name that the affixes would turn into one of the interest's. */
void interest_add_stems(struct arena *arena, struct interest *interest,
                        const struct affixes *affixes);

/* The topics in which the two share a word, and TOPIC_COMPONENT if the gist has one; else 0. */
unsigned gist_bearing(const struct gist *gist, const struct interest *interest);

#endif
