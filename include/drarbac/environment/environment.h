/*
 * From the arguments of -f and -k to environments. An environment is what one cluster would get,
 * and each is judged alone.
 */
#ifndef DRARBAC_ENVIRONMENT_ENVIRONMENT_H
#define DRARBAC_ENVIRONMENT_ENVIRONMENT_H

#include "drarbac/base/sensitive.h"
#include "drarbac/check/options.h"
#include "drarbac/check/result.h"
#include "drarbac/snapshot/baseline.h"

enum {
    ENVIRONMENT_MAX_RECIPES = 20000,
    ENVIRONMENT_MAX_COMBINATIONS = 256, /* of the versions of objects that a check asks about */
};

/* One environment, ready for a check. The check also reports the input that was not read. */
struct file_environment {
    const char *name; /* NULL if it is the only one */
    struct source source;
    struct authorizer authorizer;
};

struct file_environments {
    struct file_environment *items;
    size_t count;
    size_t capacity;
};

/* All that one run has read and rendered. Its limits hold for all loads together. */
struct loader;

/*
 * The loader and its private copy of the checkout end with `arena`. `announce` is called just
 * before each command runs; the text holds no Helm value and no credential.
 */
struct loader *loader_new(struct arena *arena, const struct check_options *options,
                          void (*announce)(const char *command));
/* The values of its plans that must not be printed. They grow with each load. */
const struct sensitive *loader_sensitive(const struct loader *loader);
/*
 * For --with-cluster: later loads treat each environment as a change to the baseline's cluster.
 * Sets `today` to a check of that cluster as it is, without what-if flags such as --upgrade-to. It
 * fails if that check does.
 */
MUST_CHECK bool loader_lay_over(struct loader *loader, const struct check_options *options,
                                struct baseline *baseline, struct check_result *today,
                                struct error *error);
/*
 * Gives the environments in the input that `options->invocation` names: at least one, in the
 * loader's arena. It fails on an argument that cannot be read or built, on an --environment that is
 * not there, and at an interrupt.
 */
MUST_CHECK bool loader_load(struct loader *loader, const struct check_options *options,
                            struct file_environments *environments, struct error *error);

#endif
