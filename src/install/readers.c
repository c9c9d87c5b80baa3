/*
 * Which reader takes which kind. A new kind of reference needs a row here, a reader in a file of
 * its own, and its lists of fields in fields.yaml.
 */
#include "reader.h"

typedef void reader(const struct reference *reference, struct recipes *recipes);

static const struct {
    const char *group;
    const char *kind;
    reader *read;
} readers[] = {
    {"kustomize.toolkit.fluxcd.io", "Kustomization", flux_read_kustomization},
    {"helm.toolkit.fluxcd.io", "HelmRelease", flux_read_release},
    {"argoproj.io", "Application", argo_read_application},
    {"argoproj.io", "ApplicationSet", argo_read_application_set},
    {"helm.cattle.io", "HelmChart", k3s_read_chart},
    {RELEASE_GROUP, RELEASE_KIND, terraform_read_release},
};

static reader *reader_of(const struct document *document)
{
    for (size_t i = 0; document->type == DOCUMENT_CUSTOM && i < COUNT_OF(readers); i++)
        if (text_equal(document->kind_name, readers[i].kind) &&
            text_equal(document->group, readers[i].group))
            return readers[i].read;
    return NULL;
}

bool document_is_reference(const struct document *document)
{
    return reader_of(document) != NULL;
}

bool document_is_source(const struct document *document)
{
    return document->type == DOCUMENT_CUSTOM &&
           (text_equal(document->group, "source.toolkit.fluxcd.io") ||
            text_equal(document->kind_name, "HelmChartConfig"));
}

struct recipes recipes_of(const struct reference *reference)
{
    struct recipes recipes = {0};
    reader *read = reader_of(reference->document);

    if (read)
        read(reference, &recipes);
    return recipes;
}
