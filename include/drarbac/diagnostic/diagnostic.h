/* One thing that a report says, and lists of them. Each lives in the arena it was added to. */
#ifndef DRARBAC_DIAGNOSTIC_DIAGNOSTIC_H
#define DRARBAC_DIAGNOSTIC_DIAGNOSTIC_H

#include "drarbac/api/location.h"
#include "drarbac/diagnostic/table.h"
#include "drarbac/rbac/permission.h"

struct diagnostic {
    enum diagnostic_id id;
    const char *message; /* whole sentences, not yet escaped for any output */
    const char *command; /* the next step, quoted for a shell; or NULL */
    bool names_stranger; /* that command names an account that nothing vouches for */
    bool is_supposed;    /* an effect that only a change that has not been made would have */
    struct permissions permissions; /* those that it is about, if any */
    struct location location;       /* of the object at fault, if that is in a file */
    /*
     * Set this on a diagnostic of kind unknown if --allow-partial accepts the doubt. It is what the
     * pass then leaves out, as a short phrase such as "newer than the catalog". The check adds
     * a sentence on the flag to the message, or makes it a warning if the flag was given.
     */
    const char *partial;
    /* Of unread input that may install this component, and bears on nothing else: its name. */
    const char *only_installs;
};

/* Sorted by kind, and within a kind as they were added. A zeroed list is empty. */
struct diagnostics {
    struct diagnostic *items;
    size_t count;
    size_t capacity;
};

/*
 * Adds a diagnostic, unless one with that id and message is there, and returns it either way, for
 * the caller to set the other members. The pointer is valid until the next change to the list. The
 * cost grows with the list, so sum up in one diagnostic what may occur without limit.
 */
struct diagnostic *diagnostic_add(struct arena *arena, struct diagnostics *list,
                                  enum diagnostic_id id, const char *format, ...) PRINTF_LIKE(4, 5);
/* Adds all of `more` in the same way. */
void diagnostics_merge(struct arena *arena, struct diagnostics *list,
                       const struct diagnostics *more);

enum diagnostic_kind diagnostic_kind(const struct diagnostic *diagnostic);
bool diagnostics_have(const struct diagnostics *list, enum diagnostic_kind kind);
/* Returns the first with that id, or NULL. */
const struct diagnostic *diagnostics_find(const struct diagnostics *list, enum diagnostic_id id);

#endif
