/* Running another program, without a shell. Threads may do so at once. */
#ifndef DRARBAC_BASE_PROCESS_H
#define DRARBAC_BASE_PROCESS_H

#include "drarbac/base/buf.h"
#include "drarbac/base/error.h"
#include "drarbac/base/text.h"

#include <stdint.h>

struct process {
    const char *path;
    struct strings arguments; /* from argv[0] on */
    struct strings variables; /* NAME=VALUE, laid over our environment; the last of a name wins */
    const char *input;        /* what it reads from stdin, through a pipe; or NULL */
    bool shares_stdin;        /* without this and `input`, it reads /dev/null */
    bool detached;            /* it has no terminal, and its stderr is dropped or captured */
    /*
     * It gets `variables` alone, and all that it has started ends with it. On Linux it is also
     * held to this many bytes, of memory and in any one file. 0 for none of that. Set `detached`.
     */
    size_t confined_to;
    /* If set, this gets the first 64 KiB of its stderr, also on failure. The caller frees it. */
    struct buf *errors;
    size_t output_limit; /* a whole number of MiB */
    int64_t timeout_ms;  /* 0 for no limit */
};

/*
 * The executable file that `command` names: itself if it holds a slash, else the first match in
 * the absolute folders of PATH. NULL if there is none.
 */
const char *process_find(struct arena *arena, const char *command);

/*
 * Runs it to its end and fills the empty `output` from its stdout. A non-zero exit, a limit and an
 * interrupt are failures, after which the program is gone and `output` is empty. The message
 * continues a sentence whose subject is the program. SIGPIPE must be ignored if there is `input`.
 */
MUST_CHECK bool process_run(const struct process *process, struct buf *output, struct error *error);

#endif
