#include "commands.h"
#include "console.h"

#include "drarbac/base/interrupt.h"

static int run(struct arena *arena, struct strings words)
{
    struct arguments arguments;
    struct error error;

    if (words.count > 0 && text_equal(words.items[0], "__complete")) {
        console_write(
            stdout, complete_words(arena, &(struct strings){words.items + 1, words.count - 1, 0}));
        return EXIT_OK;
    }
    if (!arguments_parse(arena, &words, &arguments, &error))
        return arguments.command && arguments.command->run == check_command
                   ? check_refuse(arena, &arguments, &error)
                   : console_fail(&error);
    if (arguments.help) {
        console_write(stdout, help_text(arena, arguments.command));
        return EXIT_OK;
    }
    if (arguments.version)
        return version_command(arena, &arguments);
    if (!arguments.command) {
        /* Not 0: a CI job that forgot the command must not pass. */
        console_write(stderr, help_text(arena, NULL));
        return EXIT_UNKNOWN;
    }
    return arguments.command->run(arena, &arguments);
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct strings words = {0};

    interrupt_catch();
    for (int i = 1; i < argc; i++)
        strings_add(&arena, &words, argv[i]);
    int status = console_finish(run(&arena, words));
    arena_free(&arena);
    interrupt_deliver();
    return status;
}
