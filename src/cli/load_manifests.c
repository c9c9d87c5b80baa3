#include "load_manifests.h"

bool load_manifests(struct arena *arena, const struct settings *settings,
                    const struct strings *files, const struct strings *kustomizations,
                    struct manifests *manifests, struct error *error)
{
    (void)arena;
    (void)kustomizations;
    VEC_EACH (const char *const, path, files)
        if (!manifests_add_path(manifests, *path, settings->arguments->recursive, error))
            return false;
    return true;
}
