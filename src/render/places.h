/* A tool's output is no file. These give each of its objects the line that a person would edit. */
#ifndef DRARBAC_RENDER_PLACES_H
#define DRARBAC_RENDER_PLACES_H

#include "workspace.h"

/* Sets the rendering's trail, from the recipe, the selection and the request's own trail. */
void places_lay_trail(struct job *job);
/* Sets the places of the rendering's documents. The trail must have been laid. */
void places_find(struct job *job);

#endif
