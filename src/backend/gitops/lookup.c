/* Questions about one document. */
#include "input.h"

#include "drarbac/api/object.h"
#include "drarbac/base/buf.h"

#include <string.h>

bool document_counts(const struct input *input, const struct document *document)
{
    const struct file *file = document->origin->file;
    if (!file)
        return true;
    if (file->is_replaced || (file->is_setting && !file->is_resource))
        return false;
    /* When rendering, a file outside the input speaks through the output that it is part of. */
    return file->is_input || (!input->options->render && file->is_resource);
}

const char *document_namespace(const struct document *document)
{
    return text_starts_with(document->kind, "Cluster")
               ? ""
               : text_or(document->namespace, document->origin->namespace);
}

const char *store_document_title(const struct input *input, const struct document *document)
{
    return arena_printf(input->arena, "%s%s%s%s%s %s %s", document->kind,
                        *document->name ? " " : "", text_or(document->namespace, ""),
                        document->namespace ? "/" : "", document->name,
                        document->origin->rendered ? "from" : "in", document->location.file);
}

bool document_is_fragment(const struct document *document)
{
    static const char *const sources[] = {"spec.chart.spec.chart", "spec.chartRef",
                                          "spec.sourceRef",        "spec.source.repoURL",
                                          "spec.sources",          "spec.sourceHydrator"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (json_at(document->tree, sources[i]))
            return false;
    return document->form > FORM_SOURCE && !json_string(document->tree, "spec.chart");
}

/* Tools order keys as they please, so they are sorted. */
static void add_sorted(struct arena *arena, struct buf *text, const cJSON *node)
{
    if (!node || !node->child) {
        buf_add(text, node ? json_compact(arena, node) : "null");
        return;
    }
    struct strings parts = {0};
    for (const cJSON *child = node->child; child; child = child->next) {
        struct buf part = {0};
        buf_printf(&part, "%s:", cJSON_IsObject(node) ? child->string : "");
        add_sorted(arena, &part, child);
        strings_add(arena, &parts, buf_take(&part, arena));
    }
    if (cJSON_IsObject(node))
        strings_sort(&parts);
    buf_printf(text, "(%s)", strings_join(arena, &parts, ","));
}

const char *document_content(struct arena *arena, const struct document *document)
{
    struct buf text = {0};

    add_sorted(arena, &text,
               json_member(document->tree, document->form == FORM_CONFIG_MAP ? "data" : "spec"));
    return buf_take(&text, arena);
}

const char *document_essence(struct arena *arena, const struct document *document)
{
    static const char *const of_object[] = {"metadata.name",
                                            "rules",
                                            "aggregationRule",
                                            "roleRef",
                                            "subjects",
                                            "data",
                                            "spec.template.spec.serviceAccountName",
                                            "spec.template.spec.serviceAccount"};
    static const char *const of_container[] = {"image", "command", "args", "env", "envFrom"};
    const cJSON *containers = object_containers(document->tree);
    const cJSON *container;
    struct buf text = {0};

    buf_printf(&text, "%s/%s", document->kind, document_namespace(document));
    for (size_t i = 0; i < COUNT_OF(of_object); i++)
        add_sorted(arena, &text, json_at(document->tree, of_object[i]));
    cJSON_ArrayForEach (container, containers)
        for (size_t i = 0; i < COUNT_OF(of_container); i++)
            add_sorted(arena, &text, json_member(container, of_container[i]));
    return buf_take(&text, arena);
}
