#include "settings.h"

#include "console.h"
#include "drarbac/base/file.h"
#include "drarbac/logs/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"

enum { DEFAULT_TIMEOUT_MS = 30000, DEFAULT_CONCURRENCY = 64, MOST_CONCURRENCY = 128 };

bool duration_parse(const char *text, int64_t *milliseconds)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {{"ns", 1e-6}, {"us", 1e-3}, {"\xc2\xb5s", 1e-3}, {"ms", 1},
                 {"s", 1e3},   {"m", 6e4},   {"h", 3.6e6}};
    double total = 0;

    if (*text && !text[strspn(text, DIGITS)]) {
        total = strtod(text, NULL) * 1000;
    } else {
        do {
            char *end;
            size_t unit = 0;
            double count = strtod(text, &end);
            while (unit < COUNT_OF(units) && !text_starts_with(end, units[unit].name))
                unit++;
            if (end == text || end != text + strspn(text, DIGITS ".") || unit == COUNT_OF(units))
                return false;
            total += count * units[unit].size;
            text = end + strlen(units[unit].name);
        } while (*text);
    }
    if (total > 1e12)
        return false;
    /* Zero means no limit, so a short time must not round down to it. */
    *milliseconds = total > 0 && total < 1 ? 1 : (int64_t)total;
    return true;
}

static bool read_number(const char *flag, const char *text, long least, long most, long *number,
                        struct error *error)
{
    char *end;
    if (!text)
        return true;
    *number = strtol(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end && *number >= least && *number <= most) ||
           FAIL(error, "%s takes a whole number from %ld to %ld", flag, least, most);
}

static bool resolve_numbers(const struct arguments *arguments, struct settings *settings,
                            struct error *error)
{
    long verbosity = 0;
    long concurrency = DEFAULT_CONCURRENCY;

    settings->connection.request_timeout_ms = DEFAULT_TIMEOUT_MS;
    if (arguments->request_timeout &&
        !duration_parse(arguments->request_timeout, &settings->connection.request_timeout_ms))
        return FAIL(error, "--request-timeout takes a duration such as 30s or 2m, or 0 for none");
    if (!read_number("-v", arguments->verbosity, 0, INT32_MAX, &verbosity, error) ||
        !read_number("--concurrency", arguments->concurrency, 1, MOST_CONCURRENCY, &concurrency,
                     error))
        return false;
    settings->connection.verbosity = (int)verbosity;
    settings->concurrency = (size_t)concurrency;
    return true;
}

static bool refuse_mixes(const struct arguments *arguments, bool fleet, struct error *error)
{
    const struct connection_flags *connection = &arguments->connection;
    bool files = arguments->files.count + arguments->kustomizations.count > 0;
    bool several = fleet || arguments->each;
    const struct {
        bool wrong;
        const char *message;
    } mixes[] = {
        {arguments->all_contexts && arguments->contexts.count > 0,
         "give either --all-contexts or --contexts"},
        {arguments->with_cluster && !files, "--with-cluster goes with -f or -k"},
        {arguments->with_cluster && several,
         "--with-cluster takes one environment and one context, so it does not go with --each, "
         "--all-contexts or --contexts"},
        {fleet && files, "-f contacts no cluster, so it takes no --all-contexts or --contexts"},
        {fleet && (connection->context || connection->cluster || connection->server),
         "--context, --cluster and --server pick one cluster, so they do not go with "
         "--all-contexts or --contexts"},
        {fleet && (connection->token || connection->password || connection->user),
         "--token, --password and --user would send one login to every cluster; give each context "
         "its own"},
        {arguments->self && files, "--self asks a cluster, so it does not go with -f"},
        {arguments->self && arguments->service_accounts.count > 0,
         "give either --self or --service-account"},
        {arguments->recursive && !files, "-R goes with -f"},
        {arguments->excludes.count > 0 && !files, "--exclude goes with -f"},
        {(arguments->each || arguments->render || arguments->environment) && !files,
         "--each, --environment and --render go with -f or -k"},
        {arguments->from_rbac && ((files && !arguments->with_cluster) || arguments->self),
         "--from-rbac reads a cluster's roles, so it does not go with -f or --self"},
        {arguments->logs && (files || arguments->self),
         "--logs reads the pods of a workload in a cluster; with -f or --self, use --log-file"},
        {arguments->log_files.count > 0 && several,
         "a --log-file is of one cluster, so it does not go with --each or several contexts"},
        {strings_have(&arguments->log_files, "-") && strings_have(&arguments->files, "-"),
         "-f and --log-file cannot both read standard input"},
    };

    for (size_t i = 0; i < COUNT_OF(mixes); i++)
        if (mixes[i].wrong)
            return FAIL(error, "%s", mixes[i].message);
    return true;
}

static bool load_catalogs(struct arena *arena, const struct strings *paths, struct catalog *catalog,
                          struct error *error)
{
    bool loaded = catalog_load_embedded(arena, catalog, error);

    for (size_t i = 0; loaded && i < paths->count; i++) {
        struct buf content = {0};
        loaded = file_read(paths->items[i], CATALOG_MAX_BYTES, &content, error) &&
                 catalog_merge(arena, catalog, paths->items[i], buf_text(&content), content.length,
                               error);
        buf_free(&content);
    }
    return loaded;
}

static bool refuse_target(const char *text, const char *hint, struct error *error)
{
    error_set(error, "cannot use --target-version %s", text);
    return FAIL_HINT(error, "%s", hint);
}

static bool add_target(struct arena *arena, const char *text, struct check_options *options,
                       struct error *error)
{
    const char *equals = strchr(text, '=');
    const char *name = equals ? arena_strndup(arena, text, (size_t)(equals - text)) : NULL;
    struct target target = {options->component, version_parse(equals ? equals + 1 : text)};
    bool repeated = text_equal(name, "kubernetes") && options->kubernetes.known;

    if (!target.version.known || (text_equal(name, "kubernetes") && target.version.major != 1))
        return refuse_target(text, "write a version such as 1.35, or karpenter=1.14", error);
    if (text_equal(name, "kubernetes") && !repeated) {
        options->kubernetes = target.version;
        return true;
    }
    if (name && !repeated && !(target.component = catalog_component(options->catalog, name, error)))
        return false;
    VEC_EACH (const struct target, earlier, &options->targets)
        repeated = repeated || !earlier->component || !target.component ||
                   earlier->component == target.component;
    if (repeated)
        return refuse_target(text, "give one COMPONENT=VERSION for each component", error);
    if (options->component && target.component != options->component)
        return refuse_target(text, "it is for another component than the one chosen", error);
    *VEC_PUSH(arena, &options->targets) = target;
    return !target.component || target_check(arena, target.component, target.version, error);
}

/* After the targets, as a --target-version for Kubernetes wins. */
static bool resolve_upgrade(const char *text, struct check_options *options, struct error *error)
{
    if (!text)
        return true;
    options->upgrade_to = version_series(version_parse(text));
    if (!options->upgrade_to.known || options->upgrade_to.major != 1) {
        error_set(error, "cannot use --upgrade-to %s", text);
        return FAIL_HINT(error, "write a Kubernetes version such as 1.35; for one component's "
                                "release, use --target-version");
    }
    if (!options->kubernetes.known)
        options->kubernetes = options->upgrade_to;
    return true;
}

static bool resolve_vendor(struct arena *arena, const char *name, struct check_options *options,
                           struct error *error)
{
    const struct component *component = check_named_component(options);
    struct strings names = {0};

    if (!component) {
        error_set(error, "--vendor is for one component");
        return FAIL_HINT(error, "name it, as in: --component karpenter");
    }
    options->vendor = component_vendor(component, name);
    if (options->vendor)
        return true;
    VEC_EACH (const struct vendor, vendor, &component->vendors)
        strings_add_once(arena, &names, vendor->name);
    error_set(error, "%s has no vendor \"%s\"", component->name, name);
    return FAIL_HINT(error, "the catalog has %s", text_or(strings_in_prose(arena, &names), "none"));
}

static bool resolve_selection(struct arena *arena, const struct arguments *arguments,
                              struct check_options *options, struct error *error)
{
    const char *component =
        arguments->operands.count > 0 ? arguments->operands.items[0] : arguments->component;

    if (arguments->namespace && !name_is_label(arguments->namespace))
        return FAIL(error, "\"%s\" is no valid namespace", arguments->namespace);
    if (component && !(options->component = catalog_component(options->catalog, component, error)))
        return false;
    VEC_EACH (const char *const, text, &arguments->service_accounts)
        if (!account_parse(arena, *text, VEC_PUSH(arena, &options->accounts), error))
            return false;
    VEC_EACH (const char *const, text, &arguments->target_versions)
        if (!add_target(arena, *text, options, error))
            return false;
    return resolve_upgrade(arguments->upgrade_to, options, error) &&
           (!arguments->vendor || resolve_vendor(arena, arguments->vendor, options, error));
}

/* A suggested command is pasted without the pipe that fed the first one, and would seem to hang. */
static void announce_wait_for_input(const struct arguments *arguments)
{
    if ((strings_have(&arguments->log_files, "-") || strings_have(&arguments->files, "-")) &&
        isatty(STDIN_FILENO))
        console_say(
            "Waiting for input. Paste it and press Ctrl-D, or stop and pipe it to this command.");
}

static void copy_variable(struct arena *arena, struct environment *environment, const char *name)
{
    if (name && getenv(name))
        environment_set(arena, environment, name, value_known(getenv(name)));
}

static void read_own_environment(struct arena *arena, struct check_options *options)
{
    VEC_EACH (const struct component, component, &options->catalog->components) {
        copy_variable(arena, &options->own_environment, component->gates_env);
        VEC_EACH (const struct catalog_switch, which, &component->switches)
            copy_variable(arena, &options->own_environment, which->env);
        VEC_EACH (const struct parameter, parameter, &component->parameters)
            copy_variable(arena, &options->own_environment, parameter->env);
    }
}

static bool read_log_files(struct arena *arena, const struct strings *paths,
                           struct check_options *options, struct error *error)
{
    struct evidence *evidence = paths->count > 0 ? arena_alloc(arena, sizeof *evidence) : NULL;
    options->log_files = evidence;
    return !evidence || evidence_read_files(arena, paths, evidence, error);
}

static struct invocation invocation_of(struct arena *arena, const struct arguments *arguments,
                                       const struct check_options *options)
{
    struct invocation invocation = {
        .connection = arguments->repeated.connection,
        .files = arguments->files,
        .kustomizations = arguments->kustomizations,
        .excludes = arguments->excludes,
        .values = arguments->values,
        .log_files = arguments->log_files,
        .catalogs = arguments->catalogs,
        .recursive = arguments->recursive,
        .render = arguments->render,
        .environment = arguments->environment,
        .with_cluster = arguments->with_cluster,
        .from_rbac = arguments->from_rbac,
        .logs = arguments->logs,
        .self = arguments->self,
        .all_components = arguments->all_components && !options->component,
        .namespace = options->namespace,
        .accounts = options->accounts,
        .component = options->component ? options->component->name : NULL,
        .vendor = arguments->vendor,
        .kubernetes = options->kubernetes,
        .upgrade_to = options->upgrade_to,
        .enable_dra = arguments->enable_dra,
        .dra_only = arguments->dra_only,
        .reads_only = arguments->reads_only,
        .ignore_other_identity = arguments->ignore_other_identity,
        .allow_partial = arguments->allow_partial,
        .allow_writes = arguments->allow_writes,
        .has_program_flags = arguments->has_program_flags,
        .program_flags = arguments->program_flags,
    };

    VEC_EACH (const struct target, target, &options->targets)
        *VEC_PUSH(arena, &invocation.targets) = (struct supposed_version){
            target->component ? target->component->name : NULL, target->version};
    return invocation;
}

bool settings_resolve(struct arena *arena, const struct arguments *arguments,
                      struct settings *settings, struct error *error)
{
    struct catalog *catalog = arena_alloc(arena, sizeof *catalog);

    *settings = (struct settings){
        .arguments = arguments,
        .check = {.catalog = catalog,
                  .namespace = arguments->all_namespaces ? NULL : arguments->namespace,
                  .self = arguments->self,
                  .enable_dra = arguments->enable_dra,
                  .filter = {arguments->dra_only, arguments->reads_only},
                  .all_components = arguments->all_components,
                  .has_program_flags = arguments->has_program_flags,
                  .program_flags = arguments->program_flags,
                  .allow_partial = arguments->allow_partial,
                  .ignore_other_identity = arguments->ignore_other_identity,
                  .allow_writes = arguments->allow_writes,
                  .pod_logs = arguments->logs,
                  .ignore_not_found = arguments->ignore_not_found},
        .connection = arguments->connection,
        .format = format_named(arguments->output),
        .reads_files = arguments->files.count + arguments->kustomizations.count > 0,
        .fleet = arguments->all_contexts || arguments->contexts.count > 0,
    };
    if (!refuse_mixes(arguments, settings->fleet, error) ||
        !resolve_numbers(arguments, settings, error) ||
        !load_catalogs(arena, &arguments->catalogs, catalog, error))
        return false;
    settings->check.patch_is_values = settings->format->is_values;
    if (arguments->self)
        read_own_environment(arena, &settings->check);
    if (!resolve_selection(arena, arguments, &settings->check, error))
        return false;
    settings->check.invocation = invocation_of(arena, arguments, &settings->check);
    /* Look for autoscalers everywhere: here -n is only the files' default namespace. */
    if (arguments->with_cluster)
        settings->check.namespace = NULL;
    announce_wait_for_input(arguments);
    return read_log_files(arena, &arguments->log_files, &settings->check, error);
}
