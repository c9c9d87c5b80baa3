#include "drarbac/report/requirements.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"
#include "drarbac/check/patch.h"
#include "drarbac/report/report.h"

/* The need's resources that are to be shown; none if it does not apply. */
static struct resources shown(struct arena *arena, const struct requirements *requirements,
                              const struct need *need)
{
    struct resources resources = {0};
    VEC_EACH (const struct resource, resource, &need->resources)
        if (need_applies(need, requirements->scenario.release) &&
            (!requirements->dra_only || resource_is_dra(*resource)))
            *VEC_PUSH(arena, &resources) = *resource;
    return resources;
}

/* NULL if it is always needed. */
static const char *condition_of(struct arena *arena, const struct requirements *requirements,
                                const struct need *need)
{
    struct strings switches = {0};
    struct strings parts = {0};
    bool locked = false;

    VEC_EACH (const char *const, name, &need->when) {
        const struct toggle *toggle = component_toggle(requirements->component, *name);
        locked = locked || toggle_is_locked(toggle, requirements->scenario.release);
        strings_add(arena, &switches, toggle_text(arena, toggle));
    }
    if (switches.count > 0 && !locked)
        strings_add(arena, &parts, strings_join(arena, &switches, " or "));
    if (need->vendor)
        strings_add(arena, &parts, arena_printf(arena, "the %s build", need->vendor));
    if (need->only_if_served && !need->vendor)
        strings_add(arena, &parts, "the resource being served");
    return text_or(strings_in_prose(arena, &parts), NULL);
}

static bool is_newer(const struct requirements *requirements)
{
    return requirements->asked.known &&
           version_compare(requirements->asked, requirements->scenario.release) > 0;
}

static void write_need(struct page *page, const struct requirements *requirements,
                       const struct need *need)
{
    struct arena *arena = page->arena;
    struct resources resources = shown(arena, requirements, need);
    const char *condition = condition_of(arena, requirements, need);
    struct table table = {0};

    if (resources.count == 0)
        return;
    table_add_headings(page, &table, "RESOURCE API VERBS");
    VEC_EACH (const struct resource, resource, &resources) {
        table_add(page, &table, TONE_PLAIN, resource->name);
        table_add(page, &table, TONE_PLAIN,
                  need->api_version && *resource->group
                      ? arena_printf(arena, "%s/%s", resource->group, need->api_version)
                      : text_or(resource->group, "core"));
        table_add(page, &table, TONE_PLAIN, strings_join(arena, &need->verbs, ", "));
        table_end_row(&table);
    }
    page_newline(page);
    page_paragraph(page, TONE_STRONG, "Needed",
                   condition ? arena_printf(arena, "with %s", condition) : "always");
    page_paragraph(page, TONE_PLAIN, "Without", need->effect);
    page_line(page, "Source", need->source);
    page_table(page, "            ", &table);
}

void requirements_write(struct page *page, const struct requirements *list, size_t count)
{
    for (const struct requirements *item = list; item < list + count; item++) {
        if (item > list)
            page_newline(page);
        page_write(page, TONE_STRONG,
                   arena_printf(page->arena, "%s %s", item->component->name,
                                version_text(page->arena, item->scenario.release)));
        if (!item->asked.known || is_newer(item))
            page_write(page, TONE_PLAIN, " (the newest that the catalog knows)");
        page_newline(page);

        size_t before = page->text.length;
        VEC_EACH (const struct need, need, &item->component->needs)
            write_need(page, item, need);
        if (page->text.length == before)
            page_line(page, "Needed", item->dra_only ? "nothing in " DRA_GROUP : "nothing");
    }
}

static void add_need(struct arena *arena, cJSON *list, const struct requirements *requirements,
                     const struct need *need)
{
    struct resources resources = shown(arena, requirements, need);

    VEC_EACH (const struct resource, resource, &resources) {
        const struct permission first = permission_of(*resource, need->verbs.items[0]);
        cJSON *entry = json_add_object(list, NULL);
        report_add_resource(entry, *resource);
        json_add_string(entry, "version", *resource->group ? need->api_version : NULL);
        json_add_strings(entry, "verbs", &need->verbs);
        json_add_string(entry, "condition", condition_of(arena, requirements, need));
        json_add_bool(entry, "active", scenario_demand(&requirements->scenario, first) != NULL);
        json_add_string(entry, "effect", need->effect);
        json_add_string(entry, "source", need->source);
    }
}

cJSON *requirements_document(struct arena *arena, const struct requirements *list, size_t count)
{
    cJSON *document = json_new_object(arena);
    json_add_string(document, "apiVersion", PRODUCT_API_VERSION);
    json_add_string(document, "kind", "Requirements");
    cJSON *components = json_add_array(document, "components");

    for (const struct requirements *item = list; item < list + count; item++) {
        cJSON *entry = json_add_object(components, NULL);
        json_add_string(entry, "component", item->component->name);
        json_add_string(entry, "version", version_text(arena, item->scenario.release));
        cJSON *needs = json_add_array(entry, "needs");
        VEC_EACH (const struct need, need, &item->component->needs)
            add_need(arena, needs, item, need);
    }
    return document;
}

const char *requirements_rules(struct arena *arena, const struct requirements *requirements)
{
    const struct setting *dra = scenario_setting(&requirements->scenario, DRA_SWITCH);
    struct permissions grants = {0};
    cJSON *rules = json_add_array(json_new_object(arena), "rules");

    VEC_EACH (const struct demand, demand, &requirements->scenario.demands)
        patch_grant(arena, &grants, demand->permission);
    patch_add_rules(arena, rules, &grants);
    return arena_printf(arena,
                        "# The cache reads of %s %s%s, for a ClusterRole.\n"
                        "# Its writes, leases, provider's kinds and other switches need more.\n%s",
                        requirements->component->name,
                        version_text(arena, requirements->scenario.release),
                        !dra                      ? ""
                        : dra->state == STATE_OFF ? " with DRA off"
                                                  : " with DRA on",
                        yaml_print(arena, rules));
}
