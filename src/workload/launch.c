#include "drarbac/workload/launch.h"

#include "drarbac/workload/image.h"
#include "flags.h"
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
    struct value_list arguments;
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

static struct value_list words_from(const struct value_list *words, size_t first)
{
    size_t count = first < words->count ? words->count - first : 0;
    return (struct value_list){count > 0 ? words->items + first : NULL, count, count};
}

/* The program, with a word that could be any flag after `place` of its arguments. */
static struct program with_unreadable_word(struct arena *arena, const char *origin, size_t place,
                                           struct program program)
{
    struct value_list known = program.arguments;
    program.arguments = (struct value_list){0};
    for (size_t i = 0; i <= known.count; i++) {
        if (i == place)
            *VEC_PUSH(arena, &program.arguments) = value_unreadable(arena, origin);
        if (i < known.count)
            *VEC_PUSH(arena, &program.arguments) = known.items[i];
    }
    return program;
}

static struct program unreadable_program(struct arena *arena, const char *origin,
                                         struct program program)
{
    program.arguments = (struct value_list){0};
    program.environment = environment_over(arena, program.environment);
    environment_set_all_unreadable(arena, &program.environment, origin);
    return with_unreadable_word(arena, origin, 0, program);
}

static struct program find_program(struct arena *arena, const struct component *component,
                                   struct shell_command command, int depth);

/* How sure it is that a script's command is the component: 0 for not at all. */
static int likelihood(const struct shell_command *command, const struct program *program)
{
    const struct value_list *words = &command->words;
    if (program->is_executable)
        return 3;
    if (words->count == 0 || is_named(words->items[0].text, utilities, COUNT_OF(utilities)))
        return 0;
    return text_equal(words->items[0].text, "exec") ? words->count > 1 ? 2 : 0 : 1;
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
            chosen = unreadable_program(
                arena,
                text_or(commands->unseen, "a shell script that may start it in several ways"),
                program);
        }
    }
    if (!commands->unseen)
        return chosen;
    /* The flags in sight are kept, since they name its provider and any other identity. */
    environment_set_all_unreadable(arena, &chosen.environment, commands->unseen);
    return with_unreadable_word(arena, commands->unseen, chosen.arguments.count, chosen);
}

/* `program` is a shell. */
static struct program run_shell(struct arena *arena, const struct component *component,
                                struct program program, int depth)
{
    const struct value_list *words = &program.arguments;
    bool has_script = false;
    size_t at = 0;

    for (; at < words->count && words->items[at].text[0] == '-'; at++) {
        const char *option = words->items[at].text;
        has_script = has_script || (option[1] != '-' && strchr(option, 'c'));
        at += option[1] != '-' && text_ends_with(option, "o");
    }
    if (!has_script || at >= words->count || depth >= MOST_NESTED)
        return unreadable_program(arena, "a shell script outside the pod's spec", program);

    struct value_list parameters = words_from(words, at + 1);
    struct shell_commands commands =
        shell_parse(arena, words->items[at], &parameters, program.environment);
    program = unreadable_program(arena, "a shell script that does not plainly start it", program);
    return find_in_script(arena, component, &commands, program, depth);
}

/* Where another program is named, if the one at `at` seems to be a wrapper of it; else 0. */
static size_t wrapped_at(const struct component *component, const struct value_list *words,
                         size_t at)
{
    for (size_t i = at + 1; i < words->count; i++) {
        const char *word = words->items[i].text;
        bool is_path = word[0] == '/' || text_starts_with(word, "./");
        bool leads = i == at + 1 && (is_path || is_named(word, shells, COUNT_OF(shells)));
        bool follows_end = text_equal(words->items[i - 1].text, "--") && word[0] != '-';
        if (leads || follows_end ||
            (is_path && is_executable(component, word) && words->items[i - 1].text[0] != '-'))
            return i;
    }
    return 0;
}

/* Whether it could be the component's own binary, if perhaps under a longer name. */
static bool may_be_itself(const struct component *component, const char *name)
{
    VEC_EACH (const char *const, executable, &component->executables)
        if (strstr(text_base_name(name), *executable) && !strchr(name, ' '))
            return true;
    return component->executables.count == 0 || text_equal(name, IMAGE_ENTRY_POINT);
}

/* Skips the wrappers that are known to pass everything on. Returns where the program is named. */
static size_t skip_wrappers(struct arena *arena, const struct value_list *words,
                            struct environment *environment)
{
    size_t at = 0;
    while (at < words->count && is_named(words->items[at].text, wrappers, COUNT_OF(wrappers))) {
        const char *wrapper = text_base_name(words->items[at++].text);
        bool can_unset = text_equal(wrapper, "env") || text_equal(wrapper, "exec");
        for (; at < words->count; at++) {
            const char *word = words->items[at].text;
            if (*word != '-' && !shell_assign(arena, environment, words->items[at]))
                break;
            if (*word == '-' && can_unset && !text_equal(word, "--"))
                environment_set_all_unreadable(arena, environment,
                                               arena_printf(arena, "the options of %s", wrapper));
        }
    }
    return at;
}

static struct program find_program(struct arena *arena, const struct component *component,
                                   struct shell_command command, int depth)
{
    const struct value_list *words = &command.words;
    size_t at = skip_wrappers(arena, words, &command.environment);
    struct program program = {false, words_from(words, at + 1), command.environment};

    if (at >= words->count)
        return program;
    const char *name = words->items[at].text;
    program.is_executable = is_executable(component, name);
    if (program.is_executable)
        return program;
    if (is_named(name, shells, COUNT_OF(shells)))
        return run_shell(arena, component, program, depth);
    if (value_unseen(words->items[at]))
        return unreadable_program(arena, value_unseen(words->items[at]), program);

    const char *origin = arena_printf(arena, "the wrapper %s", name);
    size_t inner =
        is_named(name, utilities, COUNT_OF(utilities)) ? 0 : wrapped_at(component, words, at);
    bool adds_flags = text_ends_with(name, ".sh") || text_equal(text_base_name(name), "xargs");
    if (inner > 0 && depth < MOST_NESTED) {
        /* Such wrappers mostly exist to fill in the environment from a secret store. */
        command.environment.unset_from = origin;
        bool after_end = text_equal(words->items[inner - 1].text, "--");
        command.words = words_from(words, inner);
        program = find_program(arena, component, command, depth + 1);
        /* A bare path may as well be a log file of that name. */
        program.is_executable = program.is_executable && (program.arguments.count > 0 || after_end);
    } else {
        adds_flags = adds_flags || inner > 0 || !may_be_itself(component, name);
    }
    return adds_flags ? with_unreadable_word(arena, origin, 0, program) : program;
}

struct launch launch_read(struct arena *arena, const struct component *component,
                          const cJSON *container, struct environment environment)
{
    struct shell_command command = {.environment = environment};
    struct strings written = json_strings(arena, container, "command");
    struct strings args = json_strings(arena, container, "args");

    /* With no command, args go to the image's entry point, unless they begin with a program. */
    const char *first = args.count > 0 ? args.items[0] : "-";
    bool names_program =
        is_named(first, shells, COUNT_OF(shells)) ||
        (is_executable(component, first) &&
         (strchr(first, '/') || image_vendor(component, json_string(container, "image"))));
    if (written.count == 0 && !names_program)
        strings_add(arena, &written, IMAGE_ENTRY_POINT);
    VEC_EACH (const char *const, arg, &args)
        strings_add(arena, &written, *arg);
    VEC_EACH (const char *const, word, &written)
        *VEC_PUSH(arena, &command.words) = environment_expand(arena, &environment, *word);

    struct program program = find_program(arena, component, command, 0);
    struct launch launch = {.runs_executable = program.is_executable,
                            .environment = program.environment,
                            .command_line = written};
    /* Only now, as ${X} in a script may be one of the shell's own variables. */
    VEC_EACH (struct value, word, &program.arguments)
        *word = environment_mark(arena, &environment, *word);
    flags_parse(arena, component, &program.arguments, &launch);
    return launch;
}
