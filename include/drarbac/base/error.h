/* What a fallible function hands back. Only cli/ prints it. */
#ifndef DRARBAC_BASE_ERROR_H
#define DRARBAC_BASE_ERROR_H

#include "drarbac/base/arena.h"

/*
 * `message` is the cause and `hint` the next step (empty if there is none): both in lower case,
 * without a full stop, cut to fit, not yet escaped for a terminal, and never holding a credential.
 */
struct error {
    char message[1024];
    char hint[512];
};

/* Sets the message and clears the hint. */
void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_set_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "CONTEXT: " before the message. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* "MESSAGE; HINT" as one line. */
const char *error_text(struct arena *arena, const struct error *error);

/* The same as expressions that are false: `return FAIL(error, "...");`. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)
#define FAIL_HINT(error, ...) (error_set_hint((error), __VA_ARGS__), false)

#endif
