#include "pairs.h"

#include <ctype.h>
#include <string.h>

/* A parameter, like a step of a JSON patch, is a key and its value under two other keys. */
static bool visit_words(struct pair_visitor visitor, const char *key, const char *value,
                        char subject[LONGEST_WORD])
{
    if (text_equal(key, "name") || text_equal(key, "path"))
        memcpy(subject, text_base_name(value), strlen(text_base_name(value)) + 1);
    return visitor.visit(visitor.context, key, value) ||
           (text_equal(key, "value") && visitor.visit(visitor.context, subject, value));
}

bool pairs_of_text(const char *text, struct pair_visitor visitor)
{
    static const char gaps[] = " \t\r\n\"'`\\{}[](),;=";
    char words[2][LONGEST_WORD] = {""};
    char subject[LONGEST_WORD] = "";
    size_t turn = 0;

    for (const char *at = text; *(at += strspn(at, gaps));) {
        /* In quotes, these two begin a colour or a URL. */
        bool is_comment = (*at == '#' || text_starts_with(at, "//")) &&
                          (at == text || isspace((unsigned char)at[-1]));
        size_t length = strcspn(at, is_comment ? "\n" : gaps);
        size_t kept = length - (at[length - 1] == ':');
        if (!is_comment && kept > 0 && kept < LONGEST_WORD && !(kept == 1 && *at == '-')) {
            turn = 1 - turn;
            memcpy(words[turn], at, kept);
            words[turn][kept] = '\0';
            if (visit_words(visitor, words[1 - turn], words[turn], subject))
                return true;
        }
        at += length;
    }
    return false;
}

static bool visit_short(struct pair_visitor visitor, const char *key, const char *value)
{
    return strnlen(key, LONGEST_WORD) < LONGEST_WORD &&
           strnlen(value, LONGEST_WORD) < LONGEST_WORD &&
           visitor.visit(visitor.context, key, value);
}

bool pairs_of_node(const cJSON *node, const char *key, struct pair_visitor visitor)
{
    const char *value = cJSON_IsTrue(node) ? "true" : cJSON_GetStringValue(node);

    if (node->string && visit_short(visitor, "", node->string))
        return true;
    /* Values and patches are often YAML within a string. */
    if (value)
        return strpbrk(value, " \n\"") ? pairs_of_text(value, visitor)
                                       : visit_short(visitor, text_or(key, ""), value);
    value = json_string(node, "value");
    key =
        text_or(json_string(node, "name"), text_base_name(text_or(json_string(node, "path"), "")));
    return value && visit_short(visitor, key, value);
}
