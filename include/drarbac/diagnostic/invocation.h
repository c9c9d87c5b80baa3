/*
 * A command line of this tool, as data. Every command that a report suggests is one of these,
 * printed by invocation_text(), which does all the quoting.
 */
#ifndef DRARBAC_DIAGNOSTIC_INVOCATION_H
#define DRARBAC_DIAGNOSTIC_INVOCATION_H

#include "drarbac/base/text.h"
#include "drarbac/base/version.h"
#include "drarbac/rbac/account.h"

enum invocation_command { INVOCATION_CHECK, INVOCATION_FIX, INVOCATION_PRUNE };

/* One of kubectl's own flags. A credential's value is a placeholder, such as TOKEN. */
struct kubectl_flag {
    const char *name; /* without its dashes */
    const char *value;
    bool is_switch; /* the value is a boolean */
};

/* A --target-version. */
struct supposed_version {
    const char *component; /* NULL for whichever one is in play */
    struct version version;
};

/* Values are as the user would mean them, not quoted. A zeroed one is a plain `check`. */
struct invocation {
    struct strings variables; /* NAME=VALUE, for its environment */
    enum invocation_command command;
    bool dry_run;

    /* What it reads. */
    VEC(struct kubectl_flag) connection;
    struct strings files;
    struct strings kustomizations;
    struct strings excludes;
    struct strings values;
    struct strings log_files;
    struct strings catalogs;
    const char *environment;
    bool recursive;
    bool render;
    bool with_cluster;
    bool from_rbac;
    bool logs;

    /* Whom it is about. */
    bool self;
    bool all_components;
    const char *namespace;
    struct accounts accounts;
    const char *component;
    const char *vendor;

    /* How it judges, and what it may grant. */
    VEC(struct supposed_version) targets;
    struct version kubernetes;
    struct version upgrade_to;
    bool enable_dra;
    bool dra_only;
    bool reads_only;
    bool ignore_other_identity;
    bool allow_partial;
    bool allow_writes;
    bool has_program_flags; /* "--", even with nothing after it */
    struct strings program_flags;
};

/* A copy whose lists may be changed. A plain assignment shares them, and threads share those. */
struct invocation invocation_copy(struct arena *arena, const struct invocation *invocation);
/* A `check` of the same cluster, files, logs and catalogs, with no other flag. */
struct invocation invocation_of_inputs(const struct invocation *invocation);
/* The line to paste into a POSIX shell. */
const char *invocation_text(struct arena *arena, const struct invocation *invocation);
/* Its flags of kubectl, each after a space, for a command of kubectl itself. */
const char *invocation_connection_text(struct arena *arena, const struct invocation *invocation);
/* Whether it reads a pipe, so that a command built on it needs the same input again. */
bool invocation_reads_pipe(const struct invocation *invocation);

#endif
