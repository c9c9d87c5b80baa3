/* Which documents can bear on a verdict. */
#include "input.h"

#include <string.h>

static void note_name(struct input *input, struct map *names, const char *name)
{
    if (name)
        map_put(input->arena, names, name, input);
}

static void note_config_maps(struct input *input, const cJSON *node)
{
    if (text_equal(node->string, "configMapRef") || text_equal(node->string, "configMapKeyRef"))
        note_name(input, &input->config_maps, json_string(node, "name"));
    for (const cJSON *child = node->child; child; child = child->next)
        note_config_maps(input, child);
}

static bool is_for_an_account(const struct input *input, const char *subject)
{
    const char *last = strrchr(subject, ':') ? strrchr(subject, ':') + 1 : subject;

    if (text_equal(subject, "system:serviceaccounts") ||
        text_equal(subject, "system:authenticated"))
        return input->accounts.count > 0;
    if (text_starts_with(subject, "system:serviceaccounts:"))
        return map_get(&input->namespaces, last) || map_get(&input->namespaces, "");
    return map_get(&input->accounts, last);
}

static bool binds_an_account(const struct input *input, const struct document *binding)
{
    VEC_EACH (const char *const, subject, &binding->subjects)
        if (is_for_an_account(input, *subject))
            return true;
    return false;
}

/* Names are compared without their namespaces, which a kustomization may yet set. */
void relevance_learn(struct input *input)
{
    if (input->relevance_round == input->documents.count + 1)
        return;
    input->relevance_round = input->documents.count + 1;
    VEC_EACH (const char *const, account, &input->options->accounts)
        note_name(input, &input->accounts, *account);
    VEC_EACH (struct document *const, each, &input->documents) {
        if ((*each)->form != FORM_WORKLOAD)
            continue;
        const cJSON *pod = object_pod_spec((*each)->tree);
        note_name(input, &input->accounts,
                  text_or(json_string(pod, "serviceAccountName"),
                          text_or(json_string(pod, "serviceAccount"), "default")));
        note_name(input, &input->namespaces, text_or((*each)->namespace, ""));
        if (pod)
            note_config_maps(input, pod);
    }
    VEC_EACH (struct document *const, each, &input->documents)
        if ((*each)->form == FORM_BINDING && binds_an_account(input, *each))
            note_name(input, &input->roles, (*each)->role);
    VEC_EACH (struct document *const, each, &input->documents)
        input->roles_aggregate |= (*each)->aggregates && map_get(&input->roles, (*each)->name);
}

bool document_is_relevant(const struct input *input, const struct document *document)
{
    switch (document->form) {
    case FORM_WORKLOAD:
        return true;
    case FORM_ACCOUNT:
        return map_get(&input->accounts, document->name);
    case FORM_CONFIG_MAP:
        return map_get(&input->config_maps, document->name);
    case FORM_BINDING:
        return binds_an_account(input, document);
    case FORM_ROLE:
        return map_get(&input->roles, document->name) ||
               (input->roles_aggregate && text_equal(document->kind, "ClusterRole"));
    default:
        return false;
    }
}
