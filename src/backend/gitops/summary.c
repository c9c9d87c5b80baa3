/* A tree's summary, from its own files and the summaries of its bases. */
#include "install.h"
#include "signs.h"

#include <string.h>

static void add_relevant(struct input *input, struct summary *summary, struct document *document)
{
    if (document->visit != input->visit)
        *VEC_PUSH(input->arena, &summary->relevant) = document;
    document->visit = input->visit;
}

static void add_resource(struct input *input, struct summary *summary, const struct file *file)
{
    bool matters = file->component;

    summary->component = sign_or(summary->component, file->component);
    VEC_EACH (struct document *const, each, &file->documents) {
        if (document_is_relevant(input, *each)) {
            add_relevant(input, summary, *each);
            matters = true;
        }
        if ((*each)->form == FORM_HELM_RELEASE && !document_is_fragment(*each))
            summary->has_variable_chart |=
                strstr(text_or(installs_of(input, *each).charts.items[0].chart, ""), "${") != NULL;
    }
    if (matters && !file->is_input && !summary->unread)
        summary->unread = file;
}

static void add_base(struct input *input, struct summary *summary, const struct tree *base)
{
    const struct summary *below = &base->summary;

    VEC_EACH (struct document *const, each, &below->relevant)
        add_relevant(input, summary, *each);
    summary->component = sign_or(summary->component, below->component);
    summary->unread = summary->unread ? summary->unread : below->unread;
    summary->has_elsewhere |= below->has_elsewhere;
    summary->adds_labels |= below->adds_labels;
    summary->has_variable_chart |= below->has_variable_chart;
    summary->has_cycle |= below->has_cycle || base->is_summing;
}

static const struct component *spoken_of(struct input *input, const struct tree *tree)
{
    const struct component *found =
        sign_or(sign_in_tree(input, tree->spec, SIGN_INSTALL), helm_charts_component(input, tree));

    found = sign_or(found, tree->file ? tree->file->component : NULL);
    VEC_EACH (const char *const, entry, &tree->elsewhere)
        found = sign_or(found, sign_in_path(input, *entry));
    return found;
}

const struct summary *tree_summary(struct input *input, struct tree *tree)
{
    if (tree->summary_round == input->relevance_round)
        return &tree->summary;
    tree->summary_round = input->relevance_round;
    tree->is_summing = true;
    VEC_EACH (struct tree *const, base, &tree->bases)
        tree_summary(input, *base);

    struct summary summary = {.has_elsewhere = tree->elsewhere.count > 0,
                              .adds_labels = json_member(tree->spec, "labels") ||
                                             json_member(tree->spec, "commonLabels")};
    input->visit++;
    VEC_EACH (struct file *const, file, &tree->resources)
        add_resource(input, &summary, *file);
    VEC_EACH (struct tree *const, base, &tree->bases)
        add_base(input, &summary, *base);
    summary.component = sign_or(summary.component, spoken_of(input, tree));
    tree->summary = summary;
    tree->is_summing = false;
    return &tree->summary;
}
