/* What Flux's Kustomization and HelmRelease share. */
#ifndef DRARBAC_INSTALL_FLUX_H
#define DRARBAC_INSTALL_FLUX_H

#include "reader.h"

/* Begins a draft, with the fields that both kinds have. */
struct draft flux_begin(const struct reference *reference, struct recipes *recipes,
                        enum applier applier);
/*
 * The real path of `relative` in the source that `selector` names from `namespace`, or NULL after
 * refusing it. A source that is not in the input is taken to be this checkout, as the one that
 * Flux's bootstrap makes is.
 */
const char *flux_locate(struct draft *draft, const cJSON *selector, const char *namespace,
                        const char *relative);

#endif
