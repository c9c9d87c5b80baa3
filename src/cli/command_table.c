#include "commands.h"

#include "drarbac/base/product.h"

#define EXAMPLE(purpose, words) "  # " purpose "\n  " PRODUCT_COMMAND " " words "\n"

const struct command command_table[] = {
    {.name = "check",
     .summary = "Find the autoscalers and show their grants and gaps",
     .description =
         "Finds Cluster Autoscaler and Karpenter, asks the cluster's authorizer what their\n"
         "accounts may do, and prints each gap with its effect, its cause and the patch.\n"
         "It writes nothing. Exit status: 0 ok, 1 gaps or blocked, 2 could not tell.\n",
     .examples = EXAMPLE("Check the current context", "check")
         EXAMPLE("Before an upgrade", "check --upgrade-to 1.35")
             EXAMPLE("Rendered manifests, with no cluster", "check -f rendered.yaml")
                 EXAMPLE("Many clusters, for a script", "check --contexts 'prod-*' -o json"),
     .flag = FOR_CHECK,
     .run = check_command},
    {.name = "fix",
     .summary = "Grant what is missing, or print the patch",
     .description =
         "Grants what is missing in roles and bindings of its own, and never edits the\n"
         "autoscaler's. It shows the patch, asks, applies, and checks again. Writes need\n"
         "--service-account and --allow-writes.\n"
         "Exit status: 0 nothing is left missing, 1 something is, 2 could not tell.\n",
     .examples = EXAMPLE("Show the patch, ask, and apply it", "fix")
         EXAMPLE("Print the patch alone", "fix --dry-run")
             EXAMPLE("Grant ahead of an upgrade", "fix --upgrade-to 1.35 --yes")
                 EXAMPLE("The lasting fix for a Helm release",
                         "fix --dry-run -o helm-values --values values.yaml"),
     .flag = FOR_FIX,
     .run = fix_command},
    {.name = "prune",
     .summary = "List the patches, and remove those that are safe to remove",
     .description =
         "Lists every patch that fix made. It removes one only if its account and workload\n"
         "are gone, or if the install's own roles, not edited by hand, grant all that it\n"
         "does. Exit status: 0 done, 1 you said no, 2 could not tell or failed.\n",
     .examples = EXAMPLE("List the patches, and change nothing", "prune --dry-run")
         EXAMPLE("Remove without asking", "prune --yes"),
     .flag = FOR_PRUNE,
     .run = prune_command},
    {.name = "grants",
     .summary = "Show what each account holds, beside what it needs",
     .description =
         "Lists what RBAC gives each component's account: first what leads to more rights,\n"
         "then what the catalog cannot explain. It writes nothing.\n"
         "Exit status: 0 listed, 2 could not read all the roles.\n",
     .examples = EXAMPLE("The current context", "grants")
         EXAMPLE("Every grant in rendered manifests", "grants -f rendered.yaml -o wide"),
     .flag = FOR_GRANTS,
     .run = check_command},
    {.name = "requirements",
     .operand = "[COMPONENT]",
     .summary = "Show what a release needs, and why",
     .description = "Prints what a release of a component needs: on which condition, what happens\n"
                    "without it, and the upstream source. It contacts no cluster.\n",
     .examples = EXAMPLE("The newest known releases", "requirements")
         EXAMPLE("Rules to paste into a ClusterRole",
                 "requirements karpenter --target-version 1.14 --enable-dra -o rules"),
     .completion = COMPLETE_COMPONENTS,
     .flag = FOR_REQUIREMENTS,
     .run = requirements_command},
    {.name = "completion",
     .operand = "SHELL",
     .summary = "Print a completion script",
     .description =
         "Prints completion for the bare binary in bash, zsh or fish. With kubectl as\n"
         "SHELL, it prints the helper that kubectl's own completion looks for on PATH.\n",
     .examples = EXAMPLE("For kubectl; then make the file executable",
                         "completion kubectl > ~/.local/bin/kubectl_complete-drarbac")
         EXAMPLE("For the bare binary", "completion bash > ~/.drarbac.bash"),
     .choices = "bash zsh fish kubectl",
     .flag = FOR_OTHERS,
     .run = completion_command},
    {.name = "version",
     .summary = "Print the version, and the newest releases known",
     .description =
         "Prints this plugin's version and the newest releases that its catalog knows.\n",
     .examples = EXAMPLE("With a catalog of your own", "version --catalog catalog.yaml"),
     .flag = FOR_VERSION,
     .run = version_command},
    {.name = "help",
     .operand = "[COMMAND]",
     .summary = "Show the help of a command",
     .description = "Shows the help of a command, or with options the connection flags.\n",
     .examples = EXAMPLE("One command", "help fix") EXAMPLE("The connection flags", "help options"),
     .completion = COMPLETE_COMMANDS,
     .flag = FOR_OTHERS,
     .run = help_command},
    {0},
};
