/* The private folder, and running a tool in it. */
#ifndef DRARBAC_RENDER_WORKSPACE_H
#define DRARBAC_RENDER_WORKSPACE_H

#include "drarbac/render/render.h"

/* One rendering in progress. */
struct job {
    struct renderer *renderer;
    struct input *input;
    struct arena *arena;
    struct recipe *recipe;
    struct render_request request;
    struct rendering *rendering;
    struct error error;
};

/* What a tool gave. It lives as long as the run, so that nothing is run twice. */
struct outcome {
    bool is_done;
    const char *failure; /* a clause, or NULL */
    const char *text;
    const char *templates; /* the text of a chart's, if some of its values are not known; or NULL */
    struct strings commands;
};

/* The outcome under that key, which is not done if it is new. */
struct outcome *outcome_for(struct job *job, const char *key);
/* Ends an outcome that `succeeded` or else failed with the job's error. */
void outcome_finish(struct job *job, struct outcome *outcome, bool succeeded);
/* Adds its commands to the rendering, and tells whether it succeeded. */
MUST_CHECK bool outcome_use(struct job *job, const struct outcome *outcome);

/* A new, empty folder that only this user can read; NULL on failure. */
const char *workspace_folder(struct job *job);
/* These two make the folders above `path`, and replace a file that is there. */
MUST_CHECK bool workspace_write(struct job *job, const char *path, const char *text, size_t length);
MUST_CHECK bool workspace_copy(struct job *job, struct file *file, const char *path);
/* Takes NULL too. */
void workspace_remove(struct job *job, const char *folder);

/* A private folder, and how to speak of it: as the folder of the checkout that it is a copy of. */
struct stand_in {
    const char *folder;
    const char *original; /* a real path, or NULL */
};

/* Runs `words`, from the program's name on, which writes to `place`. Sets the outcome's text. */
MUST_CHECK bool workspace_run(struct job *job, const struct strings *words, struct stand_in place,
                              struct outcome *outcome);

#endif
