/* Which of a program's requests go out as its pod's account, and which as someone else. */
#ifndef DRARBAC_NEEDS_IDENTITY_H
#define DRARBAC_NEEDS_IDENTITY_H

#include "drarbac/needs/program.h"

/* A user in a kubeconfig that the program was given, and what it takes to check that user. */
struct other_identity {
    const char *set_by;      /* the flag, variable or key that names the kubeconfig */
    const struct side *side; /* what it is used for, if only for a side; else NULL */
    bool is_sole;            /* the program uses no further identity */
    /*
     * The variables (NAME=VALUE) and flags with which a check with --self asks for just what this
     * user needs. They are not quoted.
     */
    struct strings variables;
    struct strings flags;
};

struct other_identities {
    struct other_identity *items;
    size_t count;
    size_t capacity;
};

/*
 * What makes the program send the requests of `side`, or with NULL its main ones, as someone else:
 * a flag, a variable or a key. Returns NULL if it sends them as its pod's account, or may.
 */
const char *identity_set_by(struct arena *arena, const struct program *program,
                            const struct switch_states *states, const struct side *side);
/* The switch that cannot be read, if one decides who sends the requests of `side`; else NULL. */
const struct switch_state *identity_open_switch(struct arena *arena, const struct program *program,
                                                const struct switch_states *states,
                                                const struct side *side);
/* Whether it sends any request as its pod's account. */
bool identity_is_used(struct arena *arena, const struct program *program,
                      const struct switch_states *states);
struct other_identities other_identities_of(struct arena *arena, const struct program *program,
                                            const struct switch_states *states);

#endif
