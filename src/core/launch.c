#include "drarbac/core/launch.h"

#include "drarbac/core/image.h"
#include "shell.h"

#include <string.h>

enum { MOST_NESTED_SHELLS = 4 };

static const char *const shells[] = {"sh", "ash", "bash", "dash", "zsh"};
static const char *const wrappers[] = {"busybox", "catatonit",  "dumb-init",       "env",
                                       "exec",    "go-runner",  "kube-log-runner", "nohup",
                                       "tini",    "tini-static"};

static const char *const utilities[] = {"[",    "cat",  "cd",    "chmod",  "cp",    "echo",
                                        "exit", "ln",   "mkdir", "printf", "set",   "sleep",
                                        "tee",  "test", "trap",  "true",   "umask", "wait"};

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

static struct program hidden_program(struct arena *arena, const char *origin,
                                     struct program program)
{
    program.arguments = (struct strings){0};
    strings_add(arena, &program.arguments, hidden_mark(arena, origin));
    return program;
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
    if (!has_script || at >= words->count || depth >= MOST_NESTED_SHELLS)
        return hidden_program(arena, "a shell script outside the pod's spec", program);

    struct strings parameters = words_from(words, at + 1);
    struct shell_commands commands =
        shell_parse(arena, words->items[at], &parameters, program.environment);
    program.arguments = (struct strings){0};
    return find_in_script(arena, component, &commands, program, depth);
}

static struct program find_program(struct arena *arena, const struct component *component,
                                   struct shell_command command, int depth)
{
    const struct strings *words = &command.words;
    struct program program = {.environment = command.environment};
    size_t at = 0;

    while (at < words->count && is_named(words->items[at], wrappers, COUNT_OF(wrappers))) {
        at++;
        while (at < words->count && (words->items[at][0] == '-' ||
                                     shell_assign(arena, &program.environment, words->items[at])))
            at++;
    }
    if (at >= words->count)
        return program;

    const char *name = words->items[at];
    program.is_executable = is_executable(component, name);
    program.arguments = words_from(words, at + 1);
    if (is_named(name, shells, COUNT_OF(shells)))
        return run_shell(arena, component, program, depth);
    if (hidden_origin(arena, name))
        return hidden_program(arena, hidden_origin(arena, name), program);
    if (text_ends_with(name, ".sh") && program.arguments.count == 0)
        return hidden_program(arena, arena_printf(arena, "the script %s", name), program);
    return program;
}

static bool is_boolean(const struct component *component, const char *name)
{
    VEC_EACH (const struct toggle, toggle, &component->toggles)
        if (text_equal(toggle->flag, name))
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

static void read_flags(struct arena *arena, const struct component *component,
                       const struct strings *words, struct launch *launch)
{
    bool go_style = text_equal(component->flag_style, "go");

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
        strings_add(arena, &command.words, "entrypoint");
    VEC_EACH (const char *const, arg, &args)
        strings_add(arena, &command.words, *arg);
    VEC_EACH (const char *, word, &command.words)
        *word = environment_expand(arena, &environment, *word);

    struct program program = find_program(arena, component, command, 0);
    struct launch launch = {program.is_executable, program.environment, {0}};
    read_flags(arena, component, &program.arguments, &launch);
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

static bool mentions_executable(const struct component *component, const cJSON *words)
{
    const cJSON *word;
    cJSON_ArrayForEach (word, words)
        VEC_EACH (const char *const, executable, &component->executables)
            if (cJSON_IsString(word) && strstr(word->valuestring, *executable))
                return true;
    return false;
}

bool launch_is_of(const struct component *component, const cJSON *container)
{
    const cJSON *variables = json_array(container, "env");
    const cJSON *variable;

    if (image_vendor(component, json_string(container, "image")))
        return true;
    cJSON_ArrayForEach (variable, variables)
        if (strings_have(&component->marker_variables, json_string(variable, "name")))
            return true;
    if (!mentions_executable(component, json_array(container, "command")) &&
        !mentions_executable(component, json_array(container, "args")))
        return false;

    struct arena scratch = {0};
    bool runs =
        launch_read(&scratch, component, container, (struct environment){0}).runs_executable;
    arena_free(&scratch);
    return runs;
}
