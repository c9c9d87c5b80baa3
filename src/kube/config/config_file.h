/* Reading the files that a flag, a variable or a kubeconfig names. */
#ifndef DRARBAC_KUBE_CONFIG_FILE_H
#define DRARBAC_KUBE_CONFIG_FILE_H

#include "drarbac/base/encoding.h"
#include "drarbac/base/error.h"
#include "drarbac/base/shape.h"

/* Whether opening `path` would fail for no other reason than that nothing is there. */
bool config_file_is_absent(const char *path);
/* ~/.kube/NAME, or NULL without a home. */
const char *config_file_in_home(struct arena *arena, const char *name);

/*
 * `role` says in errors what the file is for. People paste a file's content where its name belongs,
 * so errors leave out a path that looks like content.
 */
MUST_CHECK bool config_file_read(struct arena *arena, const char *path, const char *role,
                                 struct bytes *content, struct error *error);
/* The same for a token or a key, which can look like any name: errors never show the path. */
MUST_CHECK bool config_file_read_secret(struct arena *arena, const char *path, const char *role,
                                        struct bytes *content, struct error *error);

/* Holds a YAML document from `file` to `shapes`. Errors begin "FILE:LINE: ". */
MUST_CHECK bool config_file_check(const cJSON *document, const struct shape *shapes,
                                  const char *file, struct error *error);

#endif
