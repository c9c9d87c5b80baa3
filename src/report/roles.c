/* One component's needs as RBAC, to paste or to apply. */
#include "writers.h"

#include "drarbac/base/yaml.h"
#include "drarbac/needs/identity.h"
#include "drarbac/rbac/objects.h"

/* Such as "karpenter 1.14 with DRA on". */
static const char *title_of(struct arena *arena, const struct component_needs *item)
{
    struct version release = program_release(&item->program);
    const struct switch_state *dra = switch_states_dra(&item->switches, release);

    return arena_printf(arena, "%s%s%s%s", item->program.component->name, release.known ? " " : "",
                        text_or(version_text(arena, release), ""),
                        !dra                      ? ""
                        : dra->state == STATE_OFF ? " with DRA off"
                                                  : " with DRA on");
}

const char *requirements_as_rules(struct arena *arena, struct style style,
                                  const struct requirements_output *output)
{
    const struct component_needs *item = output->components.items;
    cJSON *rules = json_add_array(json_new_object(arena), "rules");
    struct permissions grants = {0};

    (void)style;
    VEC_EACH (const struct requirement, requirement, &item->needs.requirements)
        if (requirement_is_certain(requirement) &&
            permission_is_cluster_wide_read(requirement->permission))
            plan_add_grant(arena, &grants, item->program.component, requirement->permission);
    rules_add(arena, rules, &grants);
    return arena_printf(arena,
                        "# What %s reads cluster-wide, for a ClusterRole.\n"
                        "# It needs more than this: %s.\n%s",
                        title_of(arena, item),
                        item->program.component->dra_only
                            ? "-o rbac has all that it needs for DRA"
                            : "-o rbac has its lease and its writes too",
                        yaml_print(arena, rules));
}

/* With no node group in sight, a complete role lets it scale each kind that can be one. */
static void add_grants(struct arena *arena, const struct requirement *requirement,
                       struct permissions *grants)
{
    permissions_add_once(arena, grants, requirement->permission);
    if (requirement->need->per == PER_NODE_GROUP)
        VEC_EACH (const struct permissions, set, &requirement->alternatives)
            VEC_EACH (const struct permission, permission, set)
                permissions_add_once(arena, grants, *permission);
}

static void note_beside(struct arena *arena, const struct need *need, struct buf *text)
{
    struct permissions more = {0};

    VEC_EACH (const struct resource, resource, &need->resources)
        VEC_EACH (const char *const, verb, &need->verbs)
            *VEC_PUSH(arena, &more) = permission_of(*resource, *verb);
    buf_printf(text, "# With %s, also add %s.\n", text_escape(arena, need_beside(need, NULL)),
               text_escape(arena, permissions_in_prose(arena, &more)));
}

static void note_what_is_left_out(struct arena *arena, const struct component_needs *item,
                                  bool lacks_templates, struct buf *text)
{
    const struct component *component = item->program.component;
    struct strings vendors =
        component_vendors_with_needs(arena, component, program_release(&item->program));

    if (component->dra_only)
        buf_add(text, "# Only its needs for DRA are known: it needs more than this.\n");
    if (vendors.count > 0 && !item->program.vendor)
        buf_printf(text, "# --vendor adds what one of these builds needs: %s.\n",
                   text_escape(arena, strings_join(arena, &vendors, ", ")));
    if (item->needs.unmatched.count > 0)
        buf_add(text, "# Add the rules for your provider's own kinds.\n");
    VEC_EACH (const struct need, need, &component->needs)
        if (need_beside(need, NULL) && item->needs.unmatched.count > 0 &&
            need_applies(need, program_release(&item->program)))
            note_beside(arena, need, text);
    if (lacks_templates)
        buf_add(text,
                "# Add list and watch on the machine template kinds that your node groups name.\n");
}

/* What the flags after -- do to it, beyond changing its needs. */
static void note_flags(struct arena *arena, const struct component_needs *item, struct buf *text)
{
    struct other_identities others = other_identities_of(arena, &item->program, &item->switches);

    VEC_EACH (const struct other_identity, other, &others)
        buf_printf(text, "# What it does as the user of %s is left out.\n",
                   text_escape(arena, other->set_by));
    VEC_EACH (const struct switch_state, state, &item->switches)
        if (state->fatal)
            buf_printf(text, "# No role can help: it exits at start-up on %s.\n",
                       text_escape(arena, state->fatal));
}

/* The name is unlike any chart's, and unlike that for another account or for fewer needs. */
static const char *roles_name(struct arena *arena, const struct requirements_output *output)
{
    const struct account *account = output->account;

    return arena_printf(
        arena, "drarbac-requirements:%s%s%s%s", output->components.items->program.component->name,
        account ? arena_printf(arena, ":%s:%s", account->namespace, account->name) : "",
        output->filter.dra_only ? ":dra-only" : "", output->filter.reads_only ? ":reads-only" : "");
}

const char *requirements_as_rbac(struct arena *arena, struct style style,
                                 const struct requirements_output *output)
{
    const struct component_needs *item = output->components.items;
    const char *name = roles_name(arena, output);
    const struct switch_state *open;
    struct permissions grants = {0};
    bool lacks_templates = false;
    struct buf text = {0};

    (void)style;
    VEC_EACH (const struct requirement, requirement, &item->needs.requirements)
        if (resource_is_plain(requirement->permission.resource))
            add_grants(arena, requirement, &grants);
    VEC_EACH (const struct need, need, &item->program.component->needs)
        lacks_templates |= need->per == PER_NODE_TEMPLATE &&
                           !node_groups_api(arena, &item->program) &&
                           need_applies(need, program_release(&item->program)) &&
                           switch_states_decide(&item->switches, need, &open) == STATE_ON;
    buf_printf(&text, "# All that %s needs%s, with its pod in %s.\n", title_of(arena, item),
               output->filter.dra_only     ? " for DRA"
               : output->filter.reads_only ? " to read cluster-wide"
                                           : "",
               item->program.pod_namespace);
    note_flags(arena, item, &text);
    note_what_is_left_out(arena, item, lacks_templates, &text);
    if (!output->account)
        buf_add(&text, "# --service-account NS/NAME adds the bindings.\n");

    struct strings scopes = permissions_scopes(arena, &grants);
    VEC_EACH (const char *const, namespace, &scopes) {
        struct permissions in_scope = permissions_in_scope(arena, &grants, *namespace);
        buf_printf(&text, "%s%s", namespace > scopes.items ? "---\n" : "",
                   yaml_print(arena, role_object(arena, *namespace, name, &in_scope)));
        if (output->account)
            buf_printf(
                &text, "---\n%s",
                yaml_print(arena, binding_object(arena, *namespace, name, *output->account)));
    }
    return buf_take(&text, arena);
}
