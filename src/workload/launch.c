#include "drarbac/workload/launch.h"

#include "drarbac/workload/image.h"
#include "shell.h"

#include <string.h>

/* Stands for the program that the image starts when the spec names none. */
#define IMAGE_ENTRY_POINT "(entry point)"

enum { MOST_NESTED = 6 };

static const char *const shells[] = {"sh", "ash", "bash", "dash", "zsh"};
static const char *const wrappers[] = {"busybox", "catatonit",  "dumb-init",       "env",
                                       "exec",    "go-runner",  "kube-log-runner", "nohup",
                                       "tini",    "tini-static"};

static const char *const utilities[] = {"[",    "cat",   "cd",     "chmod", "cp",    "echo", "exit",
                                        "ln",   "mkdir", "printf", "set",   "sleep", "tail", "tee",
                                        "test", "trap",  "true",   "umask", "wait"};

/* The program that a command line comes to, and what that program gets. */
struct program {
    bool is_executable;
    struct strings arguments;
    struct environment environment;
};

static bool is_named(const char *word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(text_base_name(word), names[i]))
            return true;
    return false;
}

static bool is_executable(const struct component *component, const char *word)
{
    return is_named(word, component->executables.items, component->executables.count);
}

static struct strings words_from(const struct strings *words, size_t first)
{
    size_t count = first < words->count ? words->count - first : 0;
    return (struct strings){count > 0 ? words->items + first : NULL, count, count};
}

/* The program, with a word before its arguments that could be any flag. */
static struct program with_hidden_flags(struct arena *arena, const char *origin,
                                        struct program program)
{
    struct strings known = program.arguments;
    program.arguments = (struct strings){0};
    strings_add(arena, &program.arguments, hidden_mark(arena, origin));
    VEC_EACH (const char *const, word, &known)
        strings_add(arena, &program.arguments, *word);
    return program;
}

static struct program hidden_program(struct arena *arena, const char *origin,
                                     struct program program)
{
    program.arguments = (struct strings){0};
    return with_hidden_flags(arena, origin, program);
}

static struct program find_program(struct arena *arena, const struct component *component,
                                   struct shell_command command, int depth);

/* How sure it is that a script's command is the component: 0 for not at all. */
static int likelihood(const struct shell_command *command, const struct program *program)
{
    const struct strings *words = &command->words;
    if (program->is_executable)
        return 3;
    if (words->count == 0 || is_named(words->items[0], utilities, COUNT_OF(utilities)))
        return 0;
    return text_equal(words->items[0], "exec") ? words->count > 1 ? 2 : 0 : 1;
}

/* The likeliest of a script's commands. If two are as likely, its flags are not known. */
static struct program find_in_script(struct arena *arena, const struct component *component,
                                     const struct shell_commands *commands, struct program chosen,
                                     int depth)
{
    int best = 0;
    VEC_EACH (const struct shell_command, command, commands) {
        struct program program = find_program(arena, component, *command, depth + 1);
        int rank = likelihood(command, &program);
        if (rank > best) {
            chosen = program;
            best = rank;
        } else if (rank == best && rank > 0) {
            chosen =
                hidden_program(arena, "a shell script that may start it in several ways", program);
        }
    }
    return chosen;
}

/* `program` is a shell. */
static struct program run_shell(struct arena *arena, const struct component *component,
                                struct program program, int depth)
{
    const struct strings *words = &program.arguments;
    bool has_script = false;
    size_t at = 0;

    for (; at < words->count && words->items[at][0] == '-'; at++) {
        const char *option = words->items[at];
        has_script = has_script || (option[1] != '-' && strchr(option, 'c'));
        at += option[1] != '-' && text_ends_with(option, "o");
    }
    if (!has_script || at >= words->count || depth >= MOST_NESTED)
        return hidden_program(arena, "a shell script outside the pod's spec", program);

    struct strings parameters = words_from(words, at + 1);
    struct shell_commands commands =
        shell_parse(arena, words->items[at], &parameters, program.environment);
    program = hidden_program(arena, "a shell script that does not plainly start it", program);
    return find_in_script(arena, component, &commands, program, depth);
}

/* Where another program is named, if the one at `at` seems to be a wrapper of it; else 0. */
static size_t wrapped_at(const struct component *component, const struct strings *words, size_t at)
{
    for (size_t i = at + 1; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_path = word[0] == '/' || text_starts_with(word, "./");
        bool leads = i == at + 1 && (is_path || is_named(word, shells, COUNT_OF(shells)));
        bool follows_end = text_equal(words->items[i - 1], "--") && word[0] != '-';
        if (leads || follows_end ||
            (is_path && is_executable(component, word) && words->items[i - 1][0] != '-'))
            return i;
    }
    return 0;
}

/* Whether it could be the component's own binary, if perhaps under a longer name. */
static bool may_be_itself(const struct component *component, const char *name)
{
    VEC_EACH (const char *const, executable, &component->executables)
        if (strstr(text_base_name(name), *executable))
            return true;
    return component->executables.count == 0 || text_equal(name, IMAGE_ENTRY_POINT);
}

/* Skips the wrappers that are known to pass everything on. Returns where the program is named. */
static size_t skip_wrappers(struct arena *arena, const struct strings *words,
                            struct environment *environment)
{
    size_t at = 0;
    while (at < words->count && is_named(words->items[at], wrappers, COUNT_OF(wrappers))) {
        at++;
        while (at < words->count &&
               (words->items[at][0] == '-' || shell_assign(arena, environment, words->items[at])))
            at++;
    }
    return at;
}

static struct program find_program(struct arena *arena, const struct component *component,
                                   struct shell_command command, int depth)
{
    const struct strings *words = &command.words;
    size_t at = skip_wrappers(arena, words, &command.environment);
    struct program program = {false, words_from(words, at + 1), command.environment};

    if (at >= words->count)
        return program;
    const char *name = words->items[at];
    program.is_executable = is_executable(component, name);
    if (program.is_executable)
        return program;
    if (is_named(name, shells, COUNT_OF(shells)))
        return run_shell(arena, component, program, depth);
    if (hidden_origin(arena, name))
        return hidden_program(arena, hidden_origin(arena, name), program);

    const char *origin = arena_printf(arena, "the wrapper %s", name);
    size_t inner =
        is_named(name, utilities, COUNT_OF(utilities)) ? 0 : wrapped_at(component, words, at);
    bool adds_flags = text_ends_with(name, ".sh") || text_equal(text_base_name(name), "xargs");
    if (inner > 0 && depth < MOST_NESTED) {
        /* Such wrappers mostly exist to fill in the environment from a secret store. */
        environment_hide_unset(arena, &command.environment, origin);
        bool after_end = text_equal(words->items[inner - 1], "--");
        command.words = words_from(words, inner);
        program = find_program(arena, component, command, depth + 1);
        /* A bare path may as well be a log file of that name. */
        program.is_executable = program.is_executable && (program.arguments.count > 0 || after_end);
    } else {
        adds_flags = adds_flags || inner > 0 || !may_be_itself(component, name);
    }
    return adds_flags ? with_hidden_flags(arena, origin, program) : program;
}

static bool is_boolean(const struct component *component, const char *name)
{
    VEC_EACH (const struct catalog_switch, which, &component->switches)
        if (text_equal(which->flag, name) && which->values.count == 0)
            return true;
    return strings_have(&component->boolean_flags, name);
}

static struct flag read_flag(struct arena *arena, const char *word, bool go_style)
{
    size_t dashes = word[1] == '-' ? 2 : 1;
    const char *equals = strchr(word, '=');
    char *name = arena_strndup(arena, word + dashes, strcspn(word + dashes, "="));

    for (char *at = name; !go_style && (at = strchr(at, '_'));)
        *at = '-';
    return (struct flag){name, equals ? equals + 1 : NULL, dashes == 1 && !go_style};
}

void launch_add_flags(struct arena *arena, const struct component *component,
                      const struct strings *words, struct launch *launch)
{
    bool go_style = component->flag_style == FLAG_STYLE_GO;

    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++) {
        const char *word = text_or(words->items[i], "");
        const char *mark = strchr(word, HIDDEN_OPEN);
        if (mark && (mark == word || (*word == '-' && mark < word + strcspn(word, "=")))) {
            *VEC_PUSH(arena, &launch->flags) = (struct flag){.value = word};
            continue;
        }
        /* Go's parser stops at the first word that is no flag; pflag's goes on. */
        if (word[0] != '-' || !word[1]) {
            if (go_style)
                break;
            continue;
        }
        struct flag flag = read_flag(arena, word, go_style);
        const char *next = i + 1 < words->count ? words->items[i + 1] : NULL;
        if (!flag.value && next && *next != '-' && !is_boolean(component, flag.name)) {
            flag.value = next;
            /* Not every boolean flag is known, so a hidden word may yet be a flag itself. */
            i += *next != HIDDEN_OPEN;
        }
        *VEC_PUSH(arena, &launch->flags) = flag;
    }
}

struct launch launch_read(struct arena *arena, const struct component *component,
                          const cJSON *container, struct environment environment)
{
    struct shell_command command = {json_strings(arena, container, "command"), environment};
    struct strings args = json_strings(arena, container, "args");

    /* With no command, args go to the image's entry point, unless they begin with a program. */
    const char *first = args.count > 0 ? args.items[0] : "-";
    bool names_program =
        is_named(first, shells, COUNT_OF(shells)) ||
        (is_executable(component, first) &&
         (strchr(first, '/') || image_vendor(component, json_string(container, "image"))));
    if (command.words.count == 0 && !names_program)
        strings_add(arena, &command.words, IMAGE_ENTRY_POINT);
    VEC_EACH (const char *const, arg, &args)
        strings_add(arena, &command.words, *arg);
    struct strings written = command.words;
    command.words = (struct strings){0};
    VEC_EACH (const char *const, word, &written)
        strings_add(arena, &command.words, environment_expand(arena, &environment, *word));

    struct program program = find_program(arena, component, command, 0);
    struct launch launch = {.runs_executable = program.is_executable,
                            .environment = program.environment,
                            .command_line = written};
    launch_add_flags(arena, component, &program.arguments, &launch);
    return launch;
}

const char *launch_flag(const struct launch *launch, const char *name)
{
    const char *value = NULL;
    VEC_EACH (const struct flag, flag, &launch->flags)
        if (name && text_equal(flag->name, name))
            value = flag->value;
    return value;
}
