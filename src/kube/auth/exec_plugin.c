#include "exec_plugin.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/process.h"
#include "kuberc.h"
#include "plugin_cache.h"

#include <string.h>
#include <unistd.h>

#define EXEC_V1 "client.authentication.k8s.io/v1"
#define EXEC_V1BETA1 "client.authentication.k8s.io/v1beta1"

enum { OUTPUT_LIMIT = 1 << 20 };

static const char *interactive_mode(const cJSON *exec)
{
    bool has_default = text_equal(json_string(exec, "apiVersion"), EXEC_V1BETA1);
    return text_or(json_string(exec, "interactiveMode"), has_default ? "IfAvailable" : NULL);
}

static const char *fault_in(const struct user_profile *user)
{
    const char *version = json_string(user->exec, "apiVersion");
    const char *mode = interactive_mode(user->exec);
    const cJSON *variables = json_array(user->exec, "env");
    const cJSON *variable;

    if (!user->exec_command)
        return "a command";
    if (!text_equal(version, EXEC_V1) && !text_equal(version, EXEC_V1BETA1))
        return "the apiVersion " EXEC_V1 " or " EXEC_V1BETA1;
    if (!text_equal(mode, "Never") && !text_equal(mode, "IfAvailable") &&
        !text_equal(mode, "Always"))
        return "an interactiveMode of Never, IfAvailable or Always";
    cJSON_ArrayForEach (variable, variables)
        if (text_is_empty(json_string(variable, "name")))
            return "a name for each item of env";
    return NULL;
}

bool exec_plugin_check(const struct user_profile *user, struct error *error)
{
    const char *fault = fault_in(user);
    if (!fault)
        return true;
    error_set(error, "the exec section of %s needs %s", user->label, fault);
    return FAIL_HINT(error, "correct it, or write the kubeconfig again with your provider's tool");
}

static void add_cluster_info(struct arena *arena, cJSON *spec,
                             const struct cluster_profile *cluster, const struct endpoint *endpoint)
{
    cJSON *info = json_add_object(spec, "cluster");
    json_add_string(info, "server", cluster->server);
    if (cluster->tls_server_name)
        json_add_string(info, "tls-server-name", cluster->tls_server_name);
    if (cluster->insecure)
        json_add_bool(info, "insecure-skip-tls-verify", true);
    if (endpoint->own_authority)
        json_add_string(info, "certificate-authority-data", base64_encode(arena, endpoint->roots));
    if (cluster->proxy_url)
        json_add_string(info, "proxy-url", cluster->proxy_url);
    if (cluster->disable_compression)
        json_add_bool(info, "disable-compression", true);
    if (cluster->exec_extension)
        cJSON_AddItemToObject(info, "config",
                              must_allocate(cJSON_Duplicate(cluster->exec_extension, true)));
    else
        json_add_string(info, "config", NULL);
}

static struct strings variables_for(struct arena *arena, const struct login *login,
                                    bool interactive)
{
    const struct profile *profile = login->profile;
    const cJSON *exec = profile->user.exec;
    const cJSON *configured = json_array(exec, "env");
    const cJSON *variable;
    struct strings variables = {0};
    cJSON_ArrayForEach (variable, configured)
        strings_add(arena, &variables,
                    arena_printf(arena, "%s=%s", json_string(variable, "name"),
                                 text_or(json_string(variable, "value"), "")));

    cJSON *info = json_new_object(arena);
    json_add_string(info, "kind", "ExecCredential");
    json_add_string(info, "apiVersion", json_string(exec, "apiVersion"));
    cJSON *spec = json_add_object(info, "spec");
    if (cJSON_IsTrue(json_member(exec, "provideClusterInfo")))
        add_cluster_info(arena, spec, &profile->cluster, login->endpoint);
    json_add_bool(spec, "interactive", interactive);
    strings_add(arena, &variables,
                arena_printf(arena, "KUBERNETES_EXEC_INFO=%s", json_compact(arena, info)));
    return variables;
}

static struct strings arguments_for(struct arena *arena, const struct user_profile *user)
{
    struct strings configured = json_strings(arena, user->exec, "args");
    struct strings arguments = {0};
    strings_add(arena, &arguments, user->exec_command);
    for (size_t i = 0; i < configured.count; i++)
        strings_add(arena, &arguments, configured.items[i]);
    return arguments;
}

/* Its first word only: a whole command line, put there by mistake, may hold a secret. */
static const char *shown_command(struct arena *arena, const char *command)
{
    size_t length = strcspn(command, " ");
    if (!command[length] || access(command, F_OK) == 0)
        return command;
    return arena_printf(arena, "%.*s ...", (int)length, command);
}

static bool refuse_missing(struct arena *arena, const struct user_profile *user,
                           struct error *error)
{
    char *hint = text_trim(arena, text_or(json_string(user->exec, "installHint"), ""));
    for (char *at = hint; (at = strpbrk(at, "\r\n\t"));)
        *at = ' ';
    error_set(error, "the credential plugin \"%s\" %s", shown_command(arena, user->exec_command),
              strchr(user->exec_command, '/') ? "is not an executable file" : "is not in PATH");
    return FAIL_HINT(error, "%s",
                     text_or(hint, "install it, or correct exec.command in the kubeconfig"));
}

static bool run_and_read(struct arena *arena, const struct process *process,
                         const char *api_version, struct credential *credential,
                         struct error *error)
{
    struct buf output = {.secret = true};
    bool succeeded = (interrupt_signal() ? FAIL(error, "was interrupted")
                                         : process_run(process, &output, error)) &&
                     exec_output_read(arena, (struct bytes){buf_text(&output), output.length},
                                      api_version, credential, error);
    buf_free(&output);
    if (succeeded)
        return true;
    error_set(error, "the credential plugin \"%s\" %s", process->arguments.items[0],
              error->message);
    return FAIL_HINT(error, "log in again with your provider's tool, and see that kubectl works");
}

static bool may_run(struct arena *arena, const struct login *login, bool interactive,
                    struct error *error)
{
    const struct user_profile *user = &login->profile->user;
    if (!kuberc_allows(arena, login->flags->kuberc, user->exec_command, login->log, error))
        return false;
    if (interactive || !text_equal(interactive_mode(user->exec), "Always"))
        return true;
    error_set(error, "the credential plugin \"%s\" needs a terminal, and stdin is not one",
              user->exec_command);
    return FAIL_HINT(error, "run this in a terminal, or change its interactiveMode");
}

static bool run_plugin(void *context, struct arena *arena, struct credential *credential,
                       struct error *error)
{
    const struct login *login = context;
    const struct user_profile *user = &login->profile->user;
    const char *mode = interactive_mode(user->exec);
    bool interactive = !text_equal(mode, "Never") && isatty(STDIN_FILENO);
    const char *path = process_find(arena, user->exec_command);

    if (!path)
        return refuse_missing(arena, user, error);
    if (!may_run(arena, login, interactive, error))
        return false;

    const char *api_version = json_string(user->exec, "apiVersion");
    int64_t timeout_ms = login->flags->request_timeout_ms;
    bool on_terminal = interactive || isatty(STDERR_FILENO);
    const struct terminal_turn *turn = on_terminal ? login->flags->turn : NULL;
    struct process process = {.path = path,
                              .arguments = arguments_for(arena, user),
                              .variables = variables_for(arena, login, false),
                              .detached = true,
                              .output_limit = OUTPUT_LIMIT,
                              .timeout_ms = timeout_ms};

    /*
     * Waiting for the shared terminal would run the plugins one after another, though few of them
     * prompt. So each first runs without a terminal, and waits for its turn only if that fails.
     */
    if (turn && !text_equal(mode, "Always")) {
        int64_t started = clock_now_ms();
        if (run_and_read(arena, &process, api_version, credential, error))
            return true;
        if (timeout_ms > 0 && clock_now_ms() - started >= timeout_ms)
            return FAIL_HINT(error,
                             "it may be waiting for a login: check this context alone first");
    }
    process.variables = variables_for(arena, login, interactive);
    process.detached = false;
    process.shares_stdin = interactive;
    process.timeout_ms = on_terminal ? 0 : timeout_ms;
    if (turn)
        turn->take(turn->context);
    bool succeeded = run_and_read(arena, &process, api_version, credential, error);
    if (turn)
        turn->give_back(turn->context);
    return succeeded;
}

bool exec_plugin_obtain(struct arena *arena, struct login *login, struct error *error)
{
    const struct user_profile *user = &login->profile->user;
    /* A user has one command line, but its variables may describe the cluster. */
    struct plugin_call call = {variables_for(arena, login, false), run_plugin, login};
    strings_add(arena, &call.input, user->label);
    return plugin_cache_obtain(login->plugins, &call, login, error);
}
