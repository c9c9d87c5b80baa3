/* The formats that -o names. Writers decide nothing, and return their output in the arena. */
#ifndef DRARBAC_REPORT_FORMAT_H
#define DRARBAC_REPORT_FORMAT_H

#include "drarbac/report/page.h"
#include "drarbac/report/report.h"
#include "drarbac/report/requirements.h"

/* What `check` found, and how it was asked for. */
struct check_output {
    struct cluster_reports reports;
    bool is_fleet; /* several contexts or environments were asked for, even if there is just one */
    bool is_each;  /* the reports are of environments in files */
    struct version upgrade_to; /* --upgrade-to, or none */
    /* Prints at once. A writer may hand it the start of a long output, and return only the rest. */
    void (*print)(const char *text);
    bool fails_on_warning;   /* --fail-on warning */
    bool reads_pipe;         /* a suggested command needs its input piped in again */
    const char *first_input; /* the first argument of -f or -k; NULL if there is none */
    struct strings inputs;   /* all of those arguments */
    const char *directory;   /* the working directory; NULL if it cannot be named */
};

/* One document of a --values file. */
struct values_file {
    const char *path;
    const cJSON *values; /* as yaml_next() made it */
};

/* In the order in which Helm would get them. */
struct values_files {
    struct values_file *items;
    size_t count;
    size_t capacity;
};

typedef const char *check_writer(struct arena *arena, struct style style,
                                 const struct check_output *output);

/* A writer is NULL if its command does not have the format. */
struct format {
    const char *name; /* "" for what a command prints without -o */
    check_writer *check;
    check_writer *grants;
    /* Gives "" if there is nothing to print, and NULL with an error if it cannot be said so. */
    const char *(*patch)(struct arena *arena, const struct cluster_report *report,
                         const struct values_files *values, struct error *error);
    const char *(*requirements)(struct arena *arena, struct style style,
                                const struct requirements_output *output);
    bool is_for_one_component; /* its requirements cannot hold several */
    bool is_values;            /* its patch is no objects, but values for the install itself */
};

/* It ends with a NULL name. */
extern const struct format format_table[];

/* The row of that name, with NULL standing for "". Returns NULL if there is none. */
const struct format *format_named(const char *name);

#endif
