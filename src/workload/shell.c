#include "shell.h"

#include "drarbac/base/buf.h"

#include <ctype.h>
#include <string.h>

#define SEPARATORS ";&|()\n"
#define BLANKS " \t\r"

/* Bounds the text that expansions may add to one script. */
enum { MOST_EXPANDED = 1 << 20 };

struct shell {
    struct arena *arena;
    const char *at;
    const struct strings *parameters;
    struct environment environment;
    struct shell_commands commands;
    struct strings words; /* of the command being read */
    struct buf word;
    bool parameters_changed;
    bool in_word;
    bool redirected; /* the word being read names a file */
    int branch_depth;
    bool after_test; /* this command follows && or || */
    size_t expanded;
};

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

static bool is_assignment(const char *word)
{
    const char *after = word + name_length(word);
    return after > word && (*after == '=' || text_starts_with(after, "+="));
}

static const char *assigned_value(struct arena *arena, const char *word)
{
    const char *after = word + name_length(word);
    return *after == '=' ? after + 1 : hidden_mark(arena, "a value that the shell script adds to");
}

bool shell_assign(struct arena *arena, struct environment *environment, const char *word)
{
    size_t length = name_length(word);
    if (is_assignment(word))
        environment_set(arena, environment, arena_strndup(arena, word, length),
                        assigned_value(arena, word));
    return is_assignment(word);
}

static void end_word(struct shell *shell)
{
    if (!shell->in_word)
        return;
    const char *word = buf_take(&shell->word, shell->arena);
    if (!shell->redirected)
        strings_add(shell->arena, &shell->words, word);
    shell->in_word = shell->redirected = false;
}

static void add_char(struct shell *shell, char byte)
{
    buf_add_char(&shell->word, byte);
    shell->in_word = true;
}

/* Adds an expansion's result, split into words unless it is quoted or assigned. */
static void add_value(struct shell *shell, const char *value, bool quoted)
{
    bool whole = quoted || is_assignment(buf_text(&shell->word));
    bool in_mark = false;

    shell->expanded += strlen(value);
    if (shell->expanded > MOST_EXPANDED)
        value = hidden_mark(shell->arena, "a script that expands to more than 1 MiB");
    for (; *value; value++) {
        in_mark = *value == HIDDEN_OPEN || (in_mark && *value != HIDDEN_CLOSE);
        if (!whole && !in_mark && isspace((unsigned char)*value))
            end_word(shell);
        else
            add_char(shell, *value);
    }
}

/* Moves past the `close` that matches an `open` just read, and gives what lay between. */
static const char *read_enclosed(struct shell *shell, char open, char close)
{
    const char *start = shell->at;
    for (int depth = 1; *shell->at; shell->at++) {
        depth += *shell->at == close ? -1 : *shell->at == open;
        if (depth == 0)
            break;
    }
    const char *inside = arena_strndup(shell->arena, start, (size_t)(shell->at - start));
    shell->at += *shell->at != '\0';
    return inside;
}

static void add_parameters(struct shell *shell, bool quoted)
{
    for (size_t i = 1; i < shell->parameters->count; i++) {
        if (i > 1)
            end_word(shell);
        add_value(shell, shell->parameters->items[i], quoted);
    }
}

/* `text` is what stands in ${...}, or the bare name. */
static void add_variable(struct shell *shell, const char *text, bool quoted)
{
    bool all = text_equal(text, "@") || text_equal(text, "*");
    bool positional = isdigit((unsigned char)*text);

    if ((all || positional) && shell->parameters_changed) {
        add_value(shell, hidden_mark(shell->arena, "parameters that the shell script sets"),
                  quoted);
        return;
    }
    if (all) {
        add_parameters(shell, quoted);
        return;
    }
    size_t length = positional ? 1 : name_length(text);
    size_t index = positional ? (size_t)(*text - '0') : 0;
    const char *rest = text + length;
    const char *value =
        positional
            ? index < shell->parameters->count ? shell->parameters->items[index] : NULL
            : environment_get(&shell->environment, arena_strndup(shell->arena, text, length));

    if (text_starts_with(rest, ":-") && !strpbrk(rest, "$`\"'\\"))
        value = text_or(value, rest + 2);
    else if (*rest || length == 0)
        value = hidden_mark(shell->arena, "a shell expansion");
    add_value(shell, text_or(value, ""), quoted);
}

/* Reads what follows a dollar sign or a backquote, which is `first`. */
static void read_expansion(struct shell *shell, char first, bool quoted)
{
    char next = *shell->at;
    size_t length = name_length(shell->at);

    if (first == '`' || next == '(') {
        shell->at += first == '$';
        read_enclosed(shell, first == '`' ? '`' : '(', first == '`' ? '`' : ')');
        add_value(shell, hidden_mark(shell->arena, "the output of a shell command"), quoted);
    } else if (next == '{') {
        shell->at++;
        add_variable(shell, read_enclosed(shell, '{', '}'), quoted);
    } else if (length > 0 || isdigit((unsigned char)next) || next == '@' || next == '*') {
        length += length == 0;
        shell->at += length;
        add_variable(shell, arena_strndup(shell->arena, shell->at - length, length), quoted);
    } else {
        add_char(shell, '$');
    }
}

/* Reads one character of a word, or the escape, expansion or mark that it begins. */
static void read_piece(struct shell *shell, bool quoted)
{
    char byte = *shell->at++;

    if (byte == HIDDEN_OPEN) {
        add_value(shell, hidden_mark(shell->arena, read_enclosed(shell, HIDDEN_OPEN, HIDDEN_CLOSE)),
                  quoted);
    } else if (byte == '$' || byte == '`') {
        read_expansion(shell, byte, quoted);
    } else if (byte == '\\' && *shell->at && (!quoted || strchr("$`\"\\\n", *shell->at))) {
        if (*shell->at != '\n')
            add_char(shell, *shell->at);
        shell->at++;
    } else {
        add_char(shell, byte);
    }
}

static void read_quoted(struct shell *shell)
{
    char quote = *shell->at++;
    shell->in_word = true;
    while (*shell->at && *shell->at != quote) {
        if (quote == '"')
            read_piece(shell, true);
        else
            add_char(shell, *shell->at++);
    }
    shell->at += *shell->at != '\0';
}

static bool is_among(const char *word, const char *list)
{
    const char *found = *word && !strchr(word, ' ') ? strstr(list, word) : NULL;
    while (found && (found[-1] != ' ' || found[strlen(word)] != ' '))
        found = strstr(found + 1, word);
    return found != NULL;
}

/* Sets or unsets a variable for the rest of the script. */
static void set_variable(struct shell *shell, const char *word, bool unset)
{
    size_t length = name_length(word);

    if (!unset && !is_assignment(word))
        return;
    const char *value = unset ? NULL : assigned_value(shell->arena, word);
    if (shell->branch_depth > 0 || shell->after_test)
        value = hidden_mark(shell->arena, "a branch of the shell script");
    environment_set(shell->arena, &shell->environment, arena_strndup(shell->arena, word, length),
                    value);
}

/* Takes in a command that changes only the shell itself. False for any other. */
static bool run_built_in(struct shell *shell, const char *const *words, size_t count)
{
    size_t assignments = 0;
    while (assignments < count && is_assignment(words[assignments]))
        assignments++;

    if (assignments == count || is_among(words[0], " export readonly unset ")) {
        for (size_t i = assignments == count ? 0 : 1; i < count; i++)
            set_variable(shell, words[i], text_equal(words[0], "unset"));
        return true;
    }
    bool sets_parameters = text_equal(words[0], "set") && count > 1 &&
                           (text_equal(words[1], "--") || !strchr("-+", words[1][0]));
    if (sets_parameters || text_equal(words[0], "shift")) {
        shell->parameters_changed = true;
        return true;
    }
    if (!is_among(words[0], " . source eval read "))
        return false;
    environment_hide_all(shell->arena, &shell->environment, "what the shell script reads in");
    return true;
}

static void add_command(struct shell *shell, const char *const *words, size_t count)
{
    struct shell_command command = {.environment = shell->environment};
    size_t first = 0;

    /* With no room to spare, the command's own assignments go into a copy. */
    command.environment.definitions.capacity = command.environment.definitions.count;
    while (first < count && shell_assign(shell->arena, &command.environment, words[first]))
        first++;
    for (; first < count; first++)
        strings_add(shell->arena, &command.words, words[first]);
    *VEC_PUSH(shell->arena, &shell->commands) = command;
}

static void end_command(struct shell *shell)
{
    end_word(shell);
    const char *const *words = shell->words.items;
    size_t count = shell->words.count;

    for (; count > 0; words++, count--) {
        if (is_among(*words, " if case for while until "))
            shell->branch_depth++;
        else if (is_among(*words, " fi esac done "))
            shell->branch_depth--;
        else if (!is_among(*words, " then elif else do { } ! "))
            break;
    }
    if (count > 0 && !run_built_in(shell, words, count))
        add_command(shell, words, count);
    shell->words = (struct strings){0};
}

static void read_redirection(struct shell *shell)
{
    /* A descriptor's number belongs to the operator. */
    if (shell->word.length == 1 && isdigit((unsigned char)*buf_text(&shell->word)))
        shell->redirected = true;
    end_word(shell);
    shell->at += strspn(shell->at, "<>&");
    shell->redirected = true;
}

struct shell_commands shell_parse(struct arena *arena, const char *script,
                                  const struct strings *parameters, struct environment environment)
{
    struct shell shell = {
        .arena = arena, .at = script, .parameters = parameters, .environment = environment};

    while (*shell.at) {
        char byte = *shell.at;
        if (byte == '<' || byte == '>' || text_starts_with(shell.at, "&>")) {
            read_redirection(&shell);
        } else if (strchr(SEPARATORS, byte)) {
            bool tests = text_starts_with(shell.at, "&&") || text_starts_with(shell.at, "||");
            bool had_command = shell.in_word || shell.words.count > 0;
            end_command(&shell);
            shell.after_test = tests || (shell.after_test && !had_command);
            shell.at += tests ? 2 : 1;
        } else if (strchr(BLANKS, byte)) {
            end_word(&shell);
            shell.at++;
        } else if (byte == '#' && !shell.in_word) {
            shell.at += strcspn(shell.at, "\n");
        } else if (byte == '"' || byte == '\'') {
            read_quoted(&shell);
        } else {
            read_piece(&shell, false);
        }
    }
    end_command(&shell);
    return shell.commands;
}
