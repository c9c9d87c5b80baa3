#include "drarbac/diagnostic/invocation.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/product.h"

#include <string.h>

struct line {
    struct arena *arena;
    struct buf text;
};

static void *copy_items(struct arena *arena, const void *items, size_t bytes)
{
    return bytes > 0 ? memcpy(arena_alloc(arena, bytes), items, bytes) : NULL;
}

#define UNSHARE(arena, list)                                                                  \
    ((list)->items =                                                                          \
         copy_items(arena, (const void *)(list)->items, (list)->count * VEC_ITEM_SIZE(list)), \
     (list)->capacity = (list)->count)

struct invocation invocation_copy(struct arena *arena, const struct invocation *invocation)
{
    struct invocation copy = *invocation;
    struct strings *lists[] = {&copy.variables, &copy.files,        &copy.kustomizations,
                               &copy.excludes,  &copy.values,       &copy.log_files,
                               &copy.catalogs,  &copy.program_flags};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        UNSHARE(arena, lists[i]);
    UNSHARE(arena, &copy.connection);
    UNSHARE(arena, &copy.accounts);
    UNSHARE(arena, &copy.targets);
    return copy;
}

struct invocation invocation_of_inputs(const struct invocation *invocation)
{
    return (struct invocation){.connection = invocation->connection,
                               .files = invocation->files,
                               .kustomizations = invocation->kustomizations,
                               .excludes = invocation->excludes,
                               .values = invocation->values,
                               .log_files = invocation->log_files,
                               .catalogs = invocation->catalogs,
                               .recursive = invocation->recursive,
                               .render = invocation->render,
                               .environment = invocation->environment,
                               .with_cluster = invocation->with_cluster,
                               .from_rbac = invocation->from_rbac,
                               .logs = invocation->logs};
}

/* The /dev/fd/N of a shell's <(...) is gone by the time that a command is pasted. */
static bool is_pipe(const char *path)
{
    return text_equal(path, "-") || text_equal(path, "/dev/stdin") ||
           text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/");
}

static bool has_pipe(const struct strings *paths)
{
    VEC_EACH (const char *const, path, paths)
        if (is_pipe(*path))
            return true;
    return false;
}

bool invocation_reads_pipe(const struct invocation *invocation)
{
    return has_pipe(&invocation->files) || has_pipe(&invocation->log_files);
}

static void add_switch(struct line *line, const char *flag, bool is_on)
{
    if (is_on)
        buf_printf(&line->text, " %s", flag);
}

static void add_value(struct line *line, const char *flag, const char *value)
{
    if (value)
        buf_printf(&line->text, " %s %s", flag, text_shell_quote(line->arena, value));
}

static void add_values(struct line *line, const char *flag, const struct strings *values)
{
    VEC_EACH (const char *const, value, values)
        add_value(line, flag, *value);
}

/* All pipes become one standard input. */
static void add_paths(struct line *line, const char *flag, const struct strings *paths)
{
    struct strings named = {0};

    VEC_EACH (const char *const, path, paths)
        if (is_pipe(*path))
            strings_add_once(line->arena, &named, "-");
        else
            strings_add(line->arena, &named, *path);
    add_values(line, flag, &named);
}

static void add_connection(struct line *line, const struct invocation *invocation)
{
    VEC_EACH (const struct kubectl_flag, flag, &invocation->connection) {
        const char *name =
            arena_printf(line->arena, "%s%s", flag->name[1] ? "--" : "-", flag->name);
        if (!flag->is_switch)
            add_value(line, name, flag->value);
        else if (text_equal(flag->value, "true"))
            add_switch(line, name, true);
        else
            buf_printf(&line->text, " %s=%s", name, text_shell_quote(line->arena, flag->value));
    }
}

static void add_inputs(struct line *line, const struct invocation *invocation)
{
    add_connection(line, invocation);
    add_paths(line, "-f", &invocation->files);
    add_values(line, "-k", &invocation->kustomizations);
    add_switch(line, "-R", invocation->recursive);
    add_values(line, "--exclude", &invocation->excludes);
    add_switch(line, "--render", invocation->render);
    add_value(line, "--environment", invocation->environment);
    add_values(line, "--values", &invocation->values);
    add_switch(line, "--with-cluster", invocation->with_cluster);
    add_switch(line, "--from-rbac", invocation->from_rbac);
    add_switch(line, "--logs", invocation->logs);
    add_paths(line, "--log-file", &invocation->log_files);
    add_switch(line, "--self", invocation->self);
    add_values(line, "--catalog", &invocation->catalogs);
}

static void add_target(struct line *line, const char *component, struct version version)
{
    if (version.known)
        add_value(line, "--target-version",
                  arena_printf(line->arena, "%s%s%s", text_or(component, ""), component ? "=" : "",
                               version_text(line->arena, version)));
}

static void add_question(struct line *line, const struct invocation *invocation)
{
    add_value(line, "-n", invocation->namespace);
    VEC_EACH (const struct account, account, &invocation->accounts)
        add_value(line, "--service-account", account_text(line->arena, *account));
    add_value(line, "--component", invocation->component);
    add_value(line, "--vendor", invocation->vendor);
    add_switch(line, "--all-components", invocation->all_components);
    VEC_EACH (const struct supposed_version, target, &invocation->targets)
        add_target(line, target->component, target->version);
    if (!invocation->upgrade_to.known ||
        version_compare(invocation->kubernetes, invocation->upgrade_to) != 0)
        add_target(line, "kubernetes", invocation->kubernetes);
    add_value(line, "--upgrade-to", version_text(line->arena, invocation->upgrade_to));
    add_switch(line, "--enable-dra", invocation->enable_dra);
    add_switch(line, "--dra-only", invocation->dra_only);
    add_switch(line, "--reads-only", invocation->reads_only);
    add_switch(line, "--ignore-other-identity", invocation->ignore_other_identity);
    add_switch(line, "--allow-partial", invocation->allow_partial);
    add_switch(line, "--allow-writes", invocation->allow_writes);
    add_switch(line, "--", invocation->has_program_flags);
    VEC_EACH (const char *const, word, &invocation->program_flags)
        buf_printf(&line->text, " %s", text_shell_quote(line->arena, *word));
}

const char *invocation_text(struct arena *arena, const struct invocation *invocation)
{
    static const char *const commands[] = {
        [INVOCATION_CHECK] = "check", [INVOCATION_FIX] = "fix", [INVOCATION_PRUNE] = "prune"};
    struct line line = {.arena = arena};

    /* A shell takes a word for an assignment only if its name is not quoted. */
    VEC_EACH (const char *const, variable, &invocation->variables) {
        const char *value = strchr(*variable, '=') + 1;
        buf_printf(&line.text, "%.*s%s ", (int)(value - *variable), *variable,
                   text_shell_quote(arena, value));
    }
    buf_printf(&line.text, PRODUCT_COMMAND " %s", commands[invocation->command]);
    add_switch(&line, "--dry-run", invocation->dry_run);
    add_inputs(&line, invocation);
    add_question(&line, invocation);
    return buf_take(&line.text, arena);
}

const char *invocation_connection_text(struct arena *arena, const struct invocation *invocation)
{
    struct line line = {.arena = arena};

    add_connection(&line, invocation);
    return buf_take(&line.text, arena);
}
