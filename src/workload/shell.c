#include "shell.h"

#include "shell_words.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

/* Each look at a variable goes through those that were set before. */
enum { MOST_ASSIGNMENTS = 1000 };
#define TOO_MANY_ASSIGNMENTS "more than 1000 assignments"

/* A command may follow each of these at once. */
static const char *const keywords[] = {"!",  "{",    "}",    "do",    "elif", "else",
                                       "if", "then", "time", "until", "while"};
/* These steer the script, or change its variables, in ways that are not followed. */
static const char *const other_built_ins[] = {
    ".",         "alias",    "builtin", "case",  "command", "declare", "eval",
    "for",       "function", "getopts", "let",   "local",   "mapfile", "read",
    "readarray", "readonly", "select",  "shift", "source",  "typeset"};

struct shell {
    struct word_reader reader;
    struct environment exported;
    struct shell_commands commands;
    size_t assignments;
    bool list_assigns;  /* an earlier command of this && or || list sets a variable */
    bool may_not_count; /* this command may not run, or runs in a process of its own */
};

static bool is_among(const char *word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(word, names[i]))
            return true;
    return false;
}

static void note_obstacle(struct shell *shell, const char *what)
{
    shell->reader.obstacle = text_or(shell->reader.obstacle, what);
}

static struct value assigned_value(struct arena *arena, struct value word)
{
    size_t length = shell_assigned_name(word.text);
    return word.text[length] == '='
               ? value_slice(arena, word, length + 1, SIZE_MAX)
               : value_unreadable(arena, "a value that the shell script adds to");
}

bool shell_assign(struct arena *arena, struct environment *environment, struct value word)
{
    size_t length = shell_assigned_name(word.text);
    if (length > 0)
        environment_set(arena, environment, arena_strndup(arena, word.text, length),
                        assigned_value(arena, word));
    return length > 0;
}

static const char *obstacle_text(const struct shell *shell)
{
    return arena_printf(shell->reader.arena, "a shell script with %s", shell->reader.obstacle);
}

static bool has_blank(struct value value)
{
    return value.text && strpbrk(value.text, " \t\n");
}

/* `word` is NAME=VALUE or, after export or unset, a name. `built_in` is either of those, or NULL.
 */
static void set_variable(struct shell *shell, const char *built_in, struct value word)
{
    struct arena *arena = shell->reader.arena;
    size_t length = shell_assigned_name(word.text);
    const char *name = length > 0 ? arena_strndup(arena, word.text, length) : word.text;
    struct value value = {0};

    if (++shell->assignments > MOST_ASSIGNMENTS) {
        note_obstacle(shell, TOO_MANY_ASSIGNMENTS);
        return;
    }
    if (length > 0)
        value = assigned_value(arena, word);
    else if (text_equal(built_in, "export"))
        value = environment_get(arena, &shell->reader.variables, name);
    if (text_equal(built_in, "export") && !value.text)
        value = value_known("");
    if (text_equal(name, "IFS") || *name == '-' || (length == 0 && value_unseen(word)))
        note_obstacle(shell, "variables that cannot be followed");
    /* An unreadable part counts as one word, but either of these values may be split. */
    if (shell->may_not_count && !shell->reader.obstacle &&
        (has_blank(value) || has_blank(environment_get(arena, &shell->reader.variables, name))))
        note_obstacle(shell, "a list of words that it may or may not set");
    if (shell->reader.obstacle)
        value = value_unreadable(arena, obstacle_text(shell));
    else if (shell->may_not_count)
        value = value_unreadable(arena, "a command of the shell script that may not take effect");

    environment_set(arena, &shell->reader.variables, name, value);
    if (built_in || shell->reader.obstacle ||
        environment_get_certain(arena, &shell->exported, name).text)
        environment_set(arena, &shell->exported, name, value);
}

/* Whether the words of `set` are only options that leave variables and parameters alone. */
static bool are_harmless_options(const struct value *words, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const char *word = words[i].text;
        bool is_letters = (*word == '-' || *word == '+') && word[1] &&
                          strspn(word + 1, "eEfmouvx") == strlen(word + 1);
        bool is_name = text_ends_with(words[i - 1].text, "o") && !text_equal(word, "allexport");
        if (!is_letters && !is_name)
            return false;
    }
    return true;
}

static void add_command(struct shell *shell, const struct value *words, size_t count)
{
    struct arena *arena = shell->reader.arena;
    struct shell_command command = {.environment = environment_over(arena, shell->exported)};
    size_t at = 0;

    while (at < count && shell_assign(arena, &command.environment, words[at]))
        at++;
    for (; at < count; at++)
        *VEC_PUSH(arena, &command.words) = words[at];
    *VEC_PUSH(arena, &shell->commands) = command;
}

/* Returns whether it only sets variables, and so cannot fail. */
static bool run_command(struct shell *shell, const struct value *words, size_t count)
{
    struct arena *arena = shell->reader.arena;
    size_t first = 0;

    for (; count > 0 && is_among(words->text, keywords, COUNT_OF(keywords)); words++, count--)
        note_obstacle(shell, arena_printf(arena, "\"%s\"", words->text));
    while (first < count && shell_assigned_name(words[first].text) > 0)
        first++;

    const char *name = first < count ? words[first].text : NULL;
    if (!name || text_equal(name, "export") || text_equal(name, "unset")) {
        for (size_t i = 0; i < count; i++)
            if (i != first)
                set_variable(shell, i > first ? name : NULL, words[i]);
        return true;
    }
    if (is_among(name, other_built_ins, COUNT_OF(other_built_ins)) ||
        (text_equal(name, "set") && !are_harmless_options(words + first, count - first)) ||
        (text_equal(name, "printf") && first + 1 < count &&
         text_equal(words[first + 1].text, "-v")))
        note_obstacle(shell, arena_printf(arena, "\"%s\"", name));
    else if (value_unseen(words[first]))
        note_obstacle(shell, "a command that cannot be read");
    add_command(shell, words, count);
    return false;
}

/* The length of a redirection's operator, with its descriptor's number; or 0. */
static size_t redirection_length(const char *text)
{
    size_t length = isdigit((unsigned char)*text) || *text == '&';
    return text[length] == '<' || text[length] == '>' ? length + strspn(text + length, "<>&|") : 0;
}

/* Each assignment at the start of a command sees those before it. The other words do not. */
static void read_assignment(struct shell *shell, struct environment *assigned,
                            struct value_list *words)
{
    struct word_reader *reader = &shell->reader;
    struct environment variables = reader->variables;

    if (words->count >= MOST_ASSIGNMENTS)
        note_obstacle(shell, TOO_MANY_ASSIGNMENTS);
    reader->variables = *assigned;
    shell_read_word(reader, words);
    reader->variables = variables;
    shell_assign(reader->arena, assigned, words->items[words->count - 1]);
}

/* Reads up to the operator that ends the command, or to the end of the script. */
static struct value_list read_command(struct shell *shell)
{
    struct word_reader *reader = &shell->reader;
    struct value_list words = {0};
    struct value_list files = {0};
    struct environment assigned = environment_over(reader->arena, reader->variables);
    bool names_file = false;

    for (const char *text; *(text = reader->script.text + reader->at);) {
        if (redirection_length(text) > 0) {
            if (text_starts_with(text + (*text != '<'), "<<"))
                note_obstacle(shell, "a here-document");
            reader->at += redirection_length(text);
            names_file = true;
        } else if (strchr(";&|()\n", *text)) {
            break;
        } else if (strchr(" \t\r", *text) || text_starts_with(text, "\\\n")) {
            reader->at += *text == '\\' ? 2 : 1;
        } else if (*text == '#') {
            reader->at += strcspn(text, "\n");
        } else if (!names_file && words.count == assigned.definitions.count &&
                   shell_assigned_name(text) > 0) {
            read_assignment(shell, &assigned, &words);
        } else {
            shell_read_word(reader, names_file ? &files : &words);
            names_file = false;
        }
    }
    return words;
}

struct shell_commands shell_parse(struct arena *arena, struct value script,
                                  const struct value_list *parameters,
                                  struct environment environment)
{
    struct shell shell = {.reader = {.arena = arena,
                                     .script = script,
                                     .parameters = parameters,
                                     .variables = environment_over(arena, environment)},
                          .exported = environment_over(arena, environment)};

    while (script.text[shell.reader.at]) {
        struct value_list words = read_command(&shell);
        const char *end = script.text + shell.reader.at;
        bool is_and = text_starts_with(end, "&&");
        bool is_or = text_starts_with(end, "||");

        shell.reader.at += is_and || is_or ? 2 : *end != '\0';
        if (*end == '(' || *end == ')')
            note_obstacle(&shell, "a subshell or a function");
        /* A line may end after an operator. */
        if (words.count == 0 && *end == '\n')
            continue;
        if (*end == '&' && !is_and && shell.list_assigns)
            note_obstacle(&shell, "a list that runs in the background");
        shell.may_not_count |= !is_and && !is_or && (*end == '|' || *end == '&');
        bool succeeds = run_command(&shell, words.items, words.count);
        shell.may_not_count = *end == '|' || (is_and && (shell.may_not_count || !succeeds));
        shell.list_assigns = (is_and || is_or || *end == '|') && (shell.list_assigns || succeeds);
    }
    shell.commands.unseen = shell.reader.obstacle ? obstacle_text(&shell) : NULL;
    return shell.commands;
}
