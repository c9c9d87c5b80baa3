/* The command line: one table of commands and one of flags feed parsing, help and completion. */
#ifndef DRARBAC_CLI_OPTIONS_H
#define DRARBAC_CLI_OPTIONS_H

#include "drarbac/base/error.h"
#include "drarbac/diagnostic/invocation.h"
#include "drarbac/kube/flags.h"

/* The command line as typed, not yet checked for sense. Strings point into argv. */
struct arguments {
    const struct command *command; /* NULL if none was given */
    struct strings operands;       /* the words after the command */
    struct strings program_flags;  /* the words after "--" */
    /* Only its connection is set: the flags of kubectl that a suggested command repeats. */
    struct invocation repeated;

    struct connection_flags connection;
    const char *kubeconfig;
    const char *request_timeout;
    const char *verbosity;
    const char *ignored;

    struct strings service_accounts;
    struct strings target_versions;
    struct strings files;
    struct strings kustomizations;
    struct strings excludes;
    struct strings values;
    struct strings log_files;
    struct strings catalogs;
    struct strings contexts;
    const char *namespace;
    const char *component;
    const char *concurrency;
    const char *output;
    const char *color;
    const char *dry_run;
    const char *fail_on;
    const char *vendor;
    const char *upgrade_to;

    bool has_program_flags; /* "--" was given to a command that takes them */
    bool help;
    bool version;
    bool all_namespaces;
    bool self;
    bool enable_dra;
    bool dra_only;
    bool allow_partial;
    bool ignore_not_found;
    bool ignore_other_identity;
    bool reads_only;
    bool all_components;
    bool allow_writes;
    bool with_cluster;
    bool from_rbac;
    bool logs;
    bool recursive;
    bool each;
    bool render;
    const char *environment;
    bool all_contexts;
    bool yes;
};

/* Which commands take a flag. */
enum {
    FOR_CHECK = 1,
    FOR_FIX = 2,
    FOR_REQUIREMENTS = 4,
    FOR_VERSION = 8,
    FOR_PRUNE = 16,
    FOR_GRANTS = 32,
    FOR_OTHERS = 64,
    FOR_ALL = 127,
    /* The commands that find components, in a cluster or in files. */
    FOR_FINDING = FOR_CHECK | FOR_FIX | FOR_GRANTS,
    /* kubectl's own flags: every command takes them, and `help options` lists them. */
    FOR_CONNECTION = 128,
};

/* What a user is trying to do with a flag. Help lists the flags under these, in this order. */
enum help_group {
    HELP_CHANGE,
    HELP_CHOOSE,
    HELP_UPGRADE,
    HELP_LOGS,
    HELP_FILES,
    HELP_FLEET,
    HELP_LIMITS,
    HELP_OUTPUT,
    HELP_KUBECTL,
    HELP_GROUP_COUNT
};

enum option_type { OPTION_SWITCH, OPTION_OPTIONAL_BOOL, OPTION_TEXT, OPTION_TEXTS };

enum completion {
    COMPLETE_CHOICES, /* the option's choices, if it has any */
    COMPLETE_FORMATS, /* its choices are the formats that the command has */
    COMPLETE_FILES,
    COMPLETE_CONTEXTS,
    COMPLETE_CLUSTERS,
    COMPLETE_USERS,
    COMPLETE_COMPONENTS,
    COMPLETE_VENDORS,
    COMPLETE_TARGETS,
    COMPLETE_COMMANDS,
};

/* Whether a suggested command repeats a flag of kubectl. */
enum echo { ECHO_NEVER, ECHO_VALUE, ECHO_PLACEHOLDER };

/* Rows may share a name if they differ only in commands, help and choices. */
struct option {
    const char *name;
    const char *value_name; /* NULL for a switch */
    const char *help;
    const char *choices;    /* separated by spaces; NULL for any value */
    const char *bare_value; /* makes the value optional: it then needs "=" */
    size_t offset;          /* in struct arguments */
    enum option_type type;
    unsigned commands;
    enum help_group group;
    enum completion completion;
    enum echo echo;
    char letter;
};

struct command {
    const char *name;
    const char *operand; /* as the usage line shows it; NULL if it takes none */
    const char *summary;
    const char *description;
    const char *examples;
    const char *choices; /* of the operand */
    enum completion completion;
    unsigned flag; /* one FOR_ value */
    /* Returns the exit status. */
    int (*run)(struct arena *arena, const struct arguments *arguments);
};

/* Each table ends with a NULL name. */
extern const struct option option_table[];
extern const struct command command_table[];

/* NULL if there is none. */
const struct command *command_named(const char *name);
/* Whether `command` takes the flag. With no command, any flag is taken. */
bool option_suits(const struct option *option, const struct command *command);
/* The values that the flag takes, or none if it takes any. */
struct strings option_choices(struct arena *arena, const struct option *option);
/* The row for a long name, or else a letter: the one that suits `command` if any does. */
const struct option *option_find(const char *name, char letter, const struct command *command);

/*
 * Parses as pflag does; flags may stand on either side of the command. No error quotes a value.
 * After a failure `arguments` holds what could be read.
 */
MUST_CHECK bool arguments_parse(struct arena *arena, const struct strings *words,
                                struct arguments *arguments, struct error *error);

#endif
