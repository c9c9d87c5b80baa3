/* What one release of a component demands, started in one way. */
#ifndef DRARBAC_NEEDS_SCENARIO_H
#define DRARBAC_NEEDS_SCENARIO_H

#include "drarbac/catalog/apis.h"
#include "drarbac/workload/setting.h"

struct demand {
    struct permission permission;
    const struct need *need;
    /* The unknown switch on which it hangs, or NULL if it is certain. */
    const struct setting *condition;
};

struct premises {
    const struct component *component;
    const struct vendor *vendor;
    const struct launch *launch;
    struct version version; /* none, or one newer than the catalog, is judged as the newest */
    /* Unless NULL, why the DRA switch is taken to be `dra` where the release leaves a choice. */
    const char *dra_reason;
    enum state dra;
    bool dra_only;
    const struct discovery *discovery;
};

struct scenario {
    struct version release; /* as judged */
    VEC(struct setting) settings;
    VEC(struct demand) demands; /* one for each permission */
    /* Unknown switches taken as off, because the cluster lacks the API that they would read. */
    struct strings ruled_out;
};

struct scenario scenario_build(struct arena *arena, const struct premises *premises);
/* NULL if there is none. */
const struct setting *scenario_setting(const struct scenario *scenario, const char *name);
const struct demand *scenario_demand(const struct scenario *scenario, struct permission permission);

/* Whether the release may need it, switches and vendor aside. */
bool need_applies(const struct need *need, struct version release);

#endif
