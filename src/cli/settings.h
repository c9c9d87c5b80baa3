/* The command line, checked and resolved before anything is contacted. */
#ifndef DRARBAC_CLI_SETTINGS_H
#define DRARBAC_CLI_SETTINGS_H

#include "drarbac/check/options.h"
#include "drarbac/cli/options.h"
#include "drarbac/report/format.h"

struct settings {
    const struct arguments *arguments;
    struct check_options check;
    struct connection_flags connection;
    const struct format *format; /* it has a writer for the command, if that takes -o */
    bool reads_files;            /* -f or -k is given */
    bool fleet;
    size_t concurrency;
};

/* Loads the catalogs too. Everything lives in `arena`. */
MUST_CHECK bool settings_resolve(struct arena *arena, const struct arguments *arguments,
                                 struct settings *settings, struct error *error);
/* Reads a duration as kubectl does: seconds, or Go's form such as 1m30s. */
MUST_CHECK bool duration_parse(const char *text, int64_t *milliseconds);

#endif
