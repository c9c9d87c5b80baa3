/* The content of a file given to --catalog. One that loads is then used in a check. */
#include "check_support.h"

#define WORKLOAD(name, image)                                                   \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name "}, " \
    "spec: {template: {spec: {containers: [{image: '" image "', args: [--dra]}]}}}}\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char workloads[] =
        WORKLOAD("a", "karpenter/controller:1.14.0") WORKLOAD("b", "kueue:v0.19.0");
    struct arena arena = {0};
    struct catalog catalog = {0};
    struct check_options options = {.catalog = &catalog, .allow_writes = true};
    struct error error;

    if (!catalog_load_embedded(&arena, &catalog, &error))
        abort();
    *VEC_PUSH(&arena, &options.accounts) = (struct account){"default", "default"};
    *VEC_PUSH(&arena, &options.accounts) = (struct account){"default", "bare"};
    if (catalog_merge(&arena, &catalog, "f", arena_strndup(&arena, (const char *)data, size), size,
                      &error))
        check_text(&arena, &options, workloads, strlen(workloads));
    else
        assert(text_starts_with(error.message, "f:"));
    arena_free(&arena);
    return 0;
}
