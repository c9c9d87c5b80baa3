/* The readers of references, and what they share. To add a kind, see readers.c. */
#ifndef DRARBAC_INSTALL_READER_H
#define DRARBAC_INSTALL_READER_H

#include "drarbac/install/load.h"
#include "drarbac/install/recipe.h"

/* One recipe, while it is being read. */
struct draft {
    const struct reference *reference;
    struct graph *graph;
    struct arena *arena;
    const struct focus *focus;
    const cJSON *object; /* the reference */
    const cJSON *spec;
    struct recipe *recipe;
    const char *root; /* of the repository, once draft_locate() has found a path in it */
};

/* Each reader makes its drafts with draft_begin(). */
void flux_read_kustomization(const struct reference *reference, struct recipes *recipes);
void flux_read_release(const struct reference *reference, struct recipes *recipes);
void argo_read_application(const struct reference *reference, struct recipes *recipes);
void argo_read_application_set(const struct reference *reference, struct recipes *recipes);
void k3s_read_chart(const struct reference *reference, struct recipes *recipes);
void terraform_read_release(const struct reference *reference, struct recipes *recipes);

/* draft.c */

/* Adds a recipe to `recipes`, and checks the reference's fields against fields.yaml. */
struct draft draft_begin(const struct reference *reference, struct recipes *recipes,
                         enum applier applier);
#define DRAFT_REFUSE(draft, ...) recipe_refuse((draft)->arena, (draft)->recipe, __VA_ARGS__)
#define DRAFT_DOUBT(draft, ...) recipe_doubt((draft)->arena, (draft)->recipe, __VA_ARGS__)
/*
 * Refuses the recipe if `object` has a field that fields.yaml does not list for `kind`. `owner`
 * begins the message, as in "its source".
 */
void draft_check_fields(struct draft *draft, const char *kind, const char *owner,
                        const cJSON *object);
/* Notes that the recipe may install that component, which may be NULL. */
void draft_suspect(struct draft *draft, const struct component *component);
/* The object that `selector`, which has its kind, name and perhaps namespace, names. */
struct referent draft_find(struct draft *draft, const cJSON *selector, const char *namespace);
/* A found object, with its fields checked against fields.yaml; NULL if it was not found. */
const cJSON *draft_open(struct draft *draft, struct referent referent);
/* The string at `path`, or NULL. Anything else there, such as the number 1.10, is refused. */
const char *draft_text(struct draft *draft, const cJSON *object, const char *path);
/* Likewise for a list, and for a list of strings. */
const cJSON *draft_list(struct draft *draft, const cJSON *object, const char *path);
struct strings draft_texts(struct draft *draft, const cJSON *object, const char *path);
/*
 * The real path of `relative` in the repository at `url`, which may be NULL; or NULL if that is not
 * in the checkout. `pin` is the tag or commit that the reference names, or NULL.
 */
const char *draft_locate(struct draft *draft, const char *url, const char *pin,
                         const char *relative);
/*
 * Refuses a folder or chart that draft_locate() did not find. Its URL and path then decide whether
 * it may install a component.
 */
void draft_miss(struct draft *draft, const char *url, const char *relative);
/* Sets the chart from a real path: a folder, or a packaged chart. False if it is neither. */
bool draft_use_chart(struct draft *draft, const char *real);
/* Adds values that are a map, or YAML text. NULL adds none. */
void draft_add_values(struct draft *draft, const cJSON *values);
/* Ends the reading of a chart, by looking into its names and its values. */
void draft_finish_chart(struct draft *draft);

/* kept_fields.c */

/*
 * The spec's list under `key`, such as Argo CD's ignoreDifferences, names fields that keep their
 * live values. Adds a doubt if a verdict may depend on one.
 */
void draft_doubt_kept_fields(struct draft *draft, const char *key);

/* edits.c: the changes that Flux and Argo CD make to a folder's own kustomization. */

/* An editable copy of a real folder's kustomization; NULL if it is missing or invalid. */
cJSON *edits_begin(struct draft *draft, const char *folder);
/* Makes the edited kustomization the recipe's source. */
void edits_finish(struct draft *draft, const char *folder, const cJSON *spec);
/* Replaces a field, unless `text` is empty. */
void edits_set(cJSON *spec, const char *key, const char *text);
/* Adds the items of the list `items`, which may be NULL, to the list under `key`. */
void edits_append(cJSON *spec, const char *key, const cJSON *items);
/* Adds the `components` of `from`, heeding its ignoreMissingComponents. */
void edits_add_components(struct draft *draft, const char *folder, cJSON *spec, const cJSON *from);
/* Takes the entry of that name out of the list under `key`, and gives it to `arena`; or NULL. */
cJSON *edits_take_named(struct arena *arena, cJSON *spec, const char *key, const char *name);
/* The list under `key`, which is made if it is not there. */
cJSON *edits_list(cJSON *spec, const char *key);

#endif
