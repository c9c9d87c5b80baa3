#include "commands.h"
#include "console.h"

/* The files of completions/, which the build embeds. */
extern const unsigned char embedded_kubectl_drarbac_bash[];
extern const unsigned char embedded__kubectl_drarbac[];
extern const unsigned char embedded_kubectl_drarbac_fish[];
extern const unsigned char embedded_kubectl_complete_drarbac[];

int completion_command(struct arena *arena, const struct arguments *arguments)
{
    static const struct {
        const char *shell;
        const unsigned char *text;
    } scripts[] = {{"bash", embedded_kubectl_drarbac_bash},
                   {"zsh", embedded__kubectl_drarbac},
                   {"fish", embedded_kubectl_drarbac_fish},
                   {"kubectl", embedded_kubectl_complete_drarbac}};
    struct strings shells = text_split(arena, arguments->command->choices, ' ');
    struct error error;

    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        if (strings_have(&arguments->operands, scripts[i].shell)) {
            console_write(stdout, (const char *)scripts[i].text);
            return EXIT_OK;
        }
    }
    error_set(&error, "completion takes one of %s", strings_in_prose(arena, &shells));
    return console_fail(&error);
}
