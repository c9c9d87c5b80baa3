#include "shell_words.h"

#include <ctype.h>
#include <string.h>

enum { MOST_EXPANDED = 1 << 20 };

struct word {
    struct word_reader *reader;
    struct value_list *words;
    struct value_builder built;
    bool has_quotes; /* so it counts even if it is empty */
    bool quoted;     /* what is being read is not split */
};

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

size_t shell_assigned_name(const char *word)
{
    size_t length = name_length(word);
    return word[length] == '=' || text_starts_with(word + length, "+=") ? length : 0;
}

static void end_word(struct word *word)
{
    if (word->has_quotes || word->built.text.length > 0)
        *VEC_PUSH(word->reader->arena, word->words) = value_take(word->reader->arena, &word->built);
    word->has_quotes = false;
}

static void add_value(struct word *word, struct value value)
{
    struct word_reader *reader = word->reader;

    for (size_t at = 0; value.text && value.text[at];) {
        if (word->quoted || !isspace((unsigned char)value.text[at])) {
            at += value_add_next(reader->arena, &word->built, value, at);
        } else {
            end_word(word);
            at++;
        }
    }
}

/* The length of `text` up to and with the `close` that matches its first `open`; else all of it. */
static size_t enclosed_length(struct word_reader *reader, const char *text, char open, char close)
{
    size_t length = strcspn(text, "`({") + 1;
    for (int depth = 1; depth > 0; length++) {
        if (!text[length]) {
            reader->obstacle = text_or(reader->obstacle, "an expansion that does not end");
            break;
        }
        depth += text[length] == close ? -1 : text[length] == open;
    }
    return length;
}

/* `written` is $NAME, $1, or anything in ${...}. */
static struct value variable_value(struct word_reader *reader, const char *written)
{
    struct arena *arena = reader->arena;
    const char *name = written + 1 + (written[1] == '{');
    bool positional = isdigit((unsigned char)*name);
    size_t length = positional ? 1 : name_length(name);
    const char *rest = name + length;
    bool has_default =
        text_starts_with(rest, ":-") && text_ends_with(rest, "}") && !strpbrk(rest, "$`\"'\\");
    struct value value = {0};

    if (reader->expanded > MOST_EXPANDED)
        reader->obstacle = text_or(reader->obstacle, "more than 1 MiB of expansions");
    if (reader->obstacle)
        return value_unreadable(arena,
                                arena_printf(arena, "a shell script with %s", reader->obstacle));
    if (!positional)
        value = environment_get(arena, &reader->variables, arena_strndup(arena, name, length));
    else if ((size_t)(*name - '0') < reader->parameters->count)
        value = reader->parameters->items[*name - '0'];
    if (!value.text && !positional && reader->variables.has_placeholders)
        return value_placeholder(arena, written);
    reader->expanded += strlen(text_or(value.text, ""));
    if (has_default)
        return text_is_empty(value.text)
                   ? value_known(arena_strndup(arena, rest + 2, strlen(rest) - 3))
                   : value;
    if (length > 0 && (!*rest || text_equal(rest, "}")))
        return value;
    if (strchr(rest, '='))
        reader->obstacle = text_or(reader->obstacle, "an expansion that sets a variable");
    return value_unreadable(arena, "a shell expansion");
}

static void add_parameters(struct word *word)
{
    const struct value_list *parameters = word->reader->parameters;

    if (word->reader->obstacle || word->reader->expanded > MOST_EXPANDED) {
        add_value(word, variable_value(word->reader, "$1"));
        return;
    }
    /* With no parameter, "$@" is no word at all. */
    word->has_quotes = word->has_quotes && parameters->count > 1;
    for (size_t i = 1; i < parameters->count; i++) {
        if (i > 1)
            end_word(word);
        word->reader->expanded += strlen(parameters->items[i].text) + 1;
        add_value(word, parameters->items[i]);
    }
}

/* `text` begins with a dollar sign or a backquote. Returns how much of it was read. */
static size_t read_expansion(struct word *word, const char *text)
{
    struct word_reader *reader = word->reader;
    size_t length = 1 + name_length(text + 1);

    if (*text == '`' || text[1] == '(') {
        add_value(word, value_unreadable(reader->arena, "the output of a shell command"));
        return enclosed_length(reader, text, '(', *text == '`' ? '`' : ')');
    }
    if (text[1] == '@' || text_starts_with(text, "${@}") || (text[1] == '*' && !word->quoted)) {
        add_parameters(word);
        return text[1] == '{' ? 4 : 2;
    }
    if (text[1] == '{')
        length = enclosed_length(reader, text, '{', '}');
    else if (length == 1 && text[1] && strchr("0123456789*#?$!-", text[1]))
        length = 2;
    else if (length == 1 && !word->quoted && (text[1] == '\'' || text[1] == '"'))
        reader->obstacle = text_or(reader->obstacle, "$'...' quotes");
    add_value(word, length == 1
                        ? value_known("$")
                        : variable_value(reader, arena_strndup(reader->arena, text, length)));
    return length;
}

/* Reads one byte, or the hole, escape or expansion that it begins. `quote` is the open one, or 0.
 */
static size_t read_piece(struct word *word, char quote)
{
    struct word_reader *reader = word->reader;
    const char *text = reader->script.text + reader->at;
    size_t placeholder =
        reader->variables.has_placeholders && strchr("{%", *text) ? placeholder_length(text) : 0;

    if (quote == '\'' || value_hole_at(reader->script, reader->at))
        return value_add_next(reader->arena, &word->built, reader->script, reader->at);
    if (*text == '$' || *text == '`')
        return read_expansion(word, text);
    if (placeholder > 0) {
        add_value(word, value_placeholder(reader->arena,
                                          arena_strndup(reader->arena, text, placeholder)));
        return placeholder;
    }
    if (text_starts_with(text, "\\\n"))
        return 2;
    size_t escape = *text == '\\' && text[1] && (!quote || strchr("$`\"\\", text[1]));
    return escape +
           value_add_next(reader->arena, &word->built, reader->script, reader->at + escape);
}

void shell_read_word(struct word_reader *reader, struct value_list *words)
{
    struct word word = {.reader = reader, .words = words};
    bool is_assignment = shell_assigned_name(reader->script.text + reader->at) > 0;
    char quote = 0;

    for (char byte; (byte = reader->script.text[reader->at]);) {
        if (!quote && strchr(" \t\r\n;&|()<>", byte))
            break;
        if (quote ? byte == quote : byte == '"' || byte == '\'') {
            word.has_quotes = word.has_quotes || !quote;
            quote = (char)(quote ? 0 : byte);
            reader->at++;
        } else {
            word.quoted = quote || is_assignment;
            reader->at += read_piece(&word, quote);
        }
    }
    if (quote)
        reader->obstacle = text_or(reader->obstacle, "a quote that does not end");
    end_word(&word);
    buf_free(&word.built.text);
}
