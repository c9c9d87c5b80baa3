/* Every need of a release, with its condition, effect and source: as text, and as a document. */
#include "writers.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"

/* The need's resources that are to be shown, in its scope and with its first verb. */
static struct permissions shown(struct arena *arena, const struct component_needs *item,
                                struct need_filter filter, const struct need *need)
{
    const struct program *program = &item->program;
    struct permissions permissions = {0};

    if (!need_applies(need, program_release(program)) ||
        (program->vendor && !need_suits_vendor(need, program->vendor)) ||
        (program->kubernetes.known &&
         !version_within(program->kubernetes, need->kubernetes_from, (struct version){0})))
        return permissions;
    VEC_EACH (const struct resource, resource,
              need->resources.count > 0 ? &need->resources : &need->resources_like) {
        struct permission permission = {
            *resource, need->verbs.items[0],
            program_parameter(arena, program, need->namespace).text,
            program_parameter(arena, program, need->resource_name).text};
        permission.resource.group = program_parameter(arena, program, resource->group).text;
        if (need_filter_keeps(filter, permission, need->level))
            *VEC_PUSH(arena, &permissions) = permission;
    }
    return permissions;
}

/* The name that a request with this verb carries, or NULL. */
static const char *name_for_verb(struct permission permission, const char *verb)
{
    return text_equal(verb, "create") && !*permission.resource.subresource ? NULL : permission.name;
}

/* The switches that can be set in this release. Sets `any_locked` if one cannot. */
static struct strings switch_texts(struct arena *arena, const struct program *program,
                                   const struct strings *names, bool *any_locked)
{
    struct version release = program_release(program);
    struct strings texts = {0};

    VEC_EACH (const char *const, name, names) {
        const struct catalog_switch *which = component_switch(program->component, *name);
        if (switch_is_locked(which, release))
            *any_locked = true;
        else if (switch_exists(which, release) || names->count == 1)
            strings_add(
                arena, &texts,
                arena_printf(arena, "%s%s", switch_text(arena, which),
                             switch_is_on_by_default(which, release) ? " (the default)" : ""));
    }
    return texts;
}

/* NULL if it is always needed. */
static const char *condition_of(struct arena *arena, const struct program *program,
                                const struct need *need)
{
    bool locked = false;
    bool unused = false;
    struct strings any = switch_texts(arena, program, &need->when, &locked);
    struct strings parts = switch_texts(arena, program, &need->when_all, &unused);

    if (any.count > 0 && !locked)
        strings_add(arena, &parts, strings_join(arena, &any, " or "));
    VEC_EACH (const char *const, name, &need->unless)
        if (switch_exists(component_switch(program->component, *name), program_release(program)))
            strings_add(
                arena, &parts,
                arena_printf(arena, "without %s",
                             switch_text(arena, component_switch(program->component, *name))));
    if (need->vendor)
        strings_add(arena, &parts, arena_printf(arena, "the %s build", need->vendor));
    if (need->provider && !need->provider_is_switch)
        strings_add(arena, &parts, arena_printf(arena, "the %s provider", need->provider));
    if (need->except_vendors.count > 0)
        strings_add(arena, &parts,
                    arena_printf(arena, "a build other than %s",
                                 strings_join(arena, &need->except_vendors, " or ")));
    if (need->beside)
        strings_add(arena, &parts, arena_printf(arena, "the cluster serves %s", need->beside));
    if ((need->only_if_served || need->unless_unserved) && !need->vendor)
        strings_add(arena, &parts, "the cluster serves the resource");
    if (need->kubernetes_from.known)
        strings_add(arena, &parts,
                    arena_printf(arena, "Kubernetes %s or later",
                                 version_text(arena, need->kubernetes_from)));
    return text_or(strings_in_prose(arena, &parts), NULL);
}

static const char *level_text(const struct need *need)
{
    static const char *const texts[] = {
        [REQUIRED_IF_NOTHING] = "optional: its lack is only a warning",
        [REQUIRED_IF_ABSENT] = "required while the object does not exist",
        [REQUIRED_IF_CLAIMS] = "required once one of its pods has a claim",
        [REQUIRED_IF_LOGGED] = "its lack is only a warning, unless a log shows it refused",
        [REQUIRED_IF_OBJECTS] =
            "its lack is only a warning, unless an object or a log calls for it"};
    return need->level == NEED_REQUIRED ? NULL : texts[need->required_if];
}

static const char *grant_text(struct arena *arena, const struct strings *verbs,
                              const char *resources, const char *name, const char *namespace)
{
    return arena_printf(arena, "%s on %s%s%s%s%s", strings_in_prose(arena, verbs), resources,
                        name ? " named " : "", text_or(name, ""), namespace ? " in " : "",
                        text_or(namespace, ""));
}

/* A request to create has no name, so that verb is told apart from those on a named object. */
static const char *need_text(struct arena *arena, const struct need *need,
                             const struct permissions *permissions)
{
    const struct permission *first = permissions->items;
    struct strings names = {0};
    struct strings named = {0};
    struct strings unnamed = {0};
    struct strings parts = {0};

    VEC_EACH (const struct permission, permission, permissions)
        strings_add(arena, &names, resource_text(arena, permission->resource));
    VEC_EACH (const char *const, verb, &need->verbs)
        strings_add(arena, name_for_verb(*first, *verb) ? &named : &unnamed, *verb);

    const char *resources = strings_in_prose(arena, &names);
    if (named.count > 0)
        strings_add(arena, &parts,
                    grant_text(arena, &named, resources, first->name, first->namespace));
    if (unnamed.count > 0)
        strings_add(arena, &parts, grant_text(arena, &unnamed, resources, NULL, first->namespace));
    return arena_printf(arena, "%s%s%s", strings_join(arena, &parts, "; "),
                        need->api_version ? ", in API version " : "",
                        text_or(need->api_version, ""));
}

static void write_need(struct page *page, const struct component_needs *item,
                       struct need_filter filter, const struct need *need)
{
    struct arena *arena = page->arena;
    struct permissions permissions = shown(arena, item, filter, need);
    const char *condition = condition_of(arena, &item->program, need);

    if (permissions.count == 0)
        return;
    page_newline(page);
    page_paragraph(page, TONE_STRONG, "Needs", need_text(arena, need, &permissions));
    page_paragraph(page, TONE_PLAIN, "When",
                   arena_printf(arena, "%s%s%s", text_or(condition, "always"),
                                level_text(need) ? "; " : "", text_or(level_text(need), "")));
    page_paragraph(page, TONE_PLAIN, "Without", need->effect);
    page_paragraph(page, TONE_PLAIN, "Source", need->source);
}

const char *requirements_as_text(struct arena *arena, struct style style,
                                 const struct requirements_output *output)
{
    struct page page = {.arena = arena, .style = style};

    VEC_EACH (const struct component_needs, item, &output->components) {
        const struct program *program = &item->program;
        const char *release = version_text(arena, program_release(program));
        if (item > output->components.items)
            page_newline(&page);
        page_write(&page, TONE_STRONG,
                   arena_printf(arena, "%s%s%s", program->component->name, release ? " " : "",
                                text_or(release, "")));
        if (release &&
            (!program->version.known || component_is_newer(program->component, program->version)))
            page_write(&page, TONE_PLAIN, " (the newest release that this plugin knows)");
        page_newline(&page);

        size_t before = page.text.length;
        VEC_EACH (const struct need, need, &program->component->needs)
            write_need(&page, item, output->filter, need);
        if (page.text.length == before)
            page_paragraph(&page, TONE_PLAIN, "Needs",
                           output->filter.dra_only ? "nothing in " DRA_GROUP : "nothing");
    }
    return page_take(&page);
}

static bool is_active(const struct component_needs *item, const struct need *need,
                      struct permission permission)
{
    const struct switch_state *open;
    VEC_EACH (const struct requirement, requirement, &item->needs.requirements)
        if (requirement->need == need ||
            (permission_equal(requirement->permission, permission) &&
             switch_states_decide(&item->switches, need, &open) == STATE_ON))
            return true;
    return false;
}

static void add_need(struct arena *arena, cJSON *list, const struct component_needs *item,
                     struct need_filter filter, const struct need *need)
{
    struct permissions permissions = shown(arena, item, filter, need);

    VEC_EACH (const struct permission, permission, &permissions) {
        cJSON *entry = json_add_object(list, NULL);
        struct permission target = *permission;
        if (need->verbs.count == 1)
            target.name = name_for_verb(target, target.verb);
        document_add_target(entry, target);
        json_add_string(entry, "version", *permission->resource.group ? need->api_version : NULL);
        json_add_strings(entry, "verbs", &need->verbs);
        json_add_string(entry, "need", need->level == NEED_REQUIRED ? "required" : "recommended");
        json_add_string(entry, "condition", condition_of(arena, &item->program, need));
        json_add_bool(entry, "active", is_active(item, need, *permission));
        json_add_string(entry, "effect", need->effect);
        json_add_string(entry, "source", need->source);
    }
}

static cJSON *document_of(struct arena *arena, const struct requirements_output *output)
{
    cJSON *document = json_new_object(arena);
    json_add_string(document, "apiVersion", PRODUCT_API_VERSION);
    json_add_string(document, "kind", "Requirements");
    cJSON *components = json_add_array(document, "components");

    VEC_EACH (const struct component_needs, item, &output->components) {
        cJSON *entry = json_add_object(components, NULL);
        json_add_string(entry, "component", item->program.component->name);
        json_add_string(entry, "version", version_text(arena, program_release(&item->program)));
        cJSON *needs = json_add_array(entry, "needs");
        VEC_EACH (const struct need, need, &item->program.component->needs)
            add_need(arena, needs, item, output->filter, need);
    }
    return document;
}

const char *requirements_as_json(struct arena *arena, struct style style,
                                 const struct requirements_output *output)
{
    (void)style;
    return json_pretty(arena, document_of(arena, output));
}

const char *requirements_as_yaml(struct arena *arena, struct style style,
                                 const struct requirements_output *output)
{
    (void)style;
    return yaml_print(arena, document_of(arena, output));
}
