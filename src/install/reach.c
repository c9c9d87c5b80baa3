#include "drarbac/install/reach.h"

#include "drarbac/base/path.h"
#include "drarbac/install/load.h"

#include <stdio.h>

/* Links manifests to what the references among them install, read as they are written. */
static void follow(struct graph *graph, struct part *part)
{
    struct arena *arena = graph->input->arena;

    if (part->is_followed || part->type != PART_MANIFESTS)
        return;
    part->is_followed = true;
    VEC_EACH (struct document *const, document, &part->file->contents->documents) {
        const struct recipes recipes = recipes_of(
            &(struct reference){.graph = graph,
                                .arena = arena,
                                .document = *document,
                                .namespace = text_or((*document)->namespace, "default"),
                                .checkout = part->checkout,
                                .folder = part->file->real ? path_folder(arena, part->real)
                                                           : graph->input->current_folder});
        VEC_EACH (struct recipe *const, recipe, &recipes)
            part_link(arena, part, (*recipe)->whole, true);
        if ((*document)->type == DOCUMENT_CUSTOM && !document_is_reference(*document))
            part->gist.component = mention_or(part->gist.component, (*document)->component);
    }
}

void reach_each(struct graph *graph, struct part *start, bool (*visit)(void *, struct part *),
                void *context)
{
    struct arena scratch = {0};
    struct parts waiting = {0};
    unsigned mark = ++graph->visit;

    *VEC_PUSH(&scratch, &waiting) = start;
    start->visit = mark;
    for (size_t i = 0; i < waiting.count; i++) {
        struct part *part = part_load(graph, waiting.items[i]);
        follow(graph, part);
        if (!visit(context, part))
            continue;
        VEC_EACH (const struct link, link, &part->links) {
            if (link->part && link->part->visit != mark) {
                link->part->visit = mark;
                *VEC_PUSH(&scratch, &waiting) = link->part;
            }
        }
    }
    arena_free(&scratch);
}

static const struct component *component_of(const struct part *part)
{
    const struct component *component = part->gist.component;

    VEC_EACH (const struct link, link, &part->links)
        component = mention_or(component, link->component);
    return component;
}

struct pursuit {
    const struct interest *interest;
    bool leads;
    bool may_rename;
    struct arena scratch;
    struct parts seen;
};

static bool pursue(void *context, struct part *part)
{
    struct pursuit *pursuit = context;

    if (pursuit->leads || part->harmless_in == pursuit->interest->revision + 1)
        return false;
    pursuit->leads = part->leads_anywhere || component_of(part) ||
                     gist_bearing(&part->gist, pursuit->interest) != 0;
    pursuit->may_rename |= part->may_rename;
    *VEC_PUSH(&pursuit->scratch, &pursuit->seen) = part;
    return !pursuit->leads;
}

static bool find_rbac(void *found, struct part *part)
{
    bool *is_found = found;

    VEC_EACH (const struct word, word, &part->gist.words)
        *is_found |= part->type == PART_MANIFESTS && word->topics & TOPIC_RBAC;
    return !*is_found;
}

bool reach_leads(struct graph *graph, struct part *start, const struct interest *interest)
{
    struct pursuit pursuit = {.interest = interest};

    reach_each(graph, start, pursue, &pursuit);
    /* Any role may then take the name of one that a check relies on. */
    if (!pursuit.leads && pursuit.may_rename)
        reach_each(graph, start, find_rbac, &pursuit.leads);
    /* So a base that many overlays share is looked at once. */
    for (size_t i = 0; !pursuit.leads && !pursuit.may_rename && i < pursuit.seen.count; i++)
        pursuit.seen.items[i]->harmless_in = interest->revision + 1;
    arena_free(&pursuit.scratch);
    return pursuit.leads;
}

struct description {
    struct arena *arena;
    struct unread *unread;
};

static bool describe(void *context, struct part *part)
{
    const struct description *description = context;
    struct unread *unread = description->unread;

    unread->always_bears |= part->leads_anywhere;
    unread->gist.component = mention_or(unread->gist.component, component_of(part));
    if (!unread->gist.component)
        gist_add_all(description->arena, &unread->gist, &part->gist);
    return !unread->gist.component;
}

void reach_describe(struct graph *graph, struct arena *arena, struct part *start,
                    struct unread *unread)
{
    reach_each(graph, start, describe, &(struct description){arena, unread});
}

/* A map's key for a thing that has no name. */
struct address {
    char text[24];
};

static struct address address_of(const void *pointer)
{
    struct address address;
    (void)snprintf(address.text, sizeof address.text, "%p", pointer);
    return address;
}

bool selection_has(const struct selection *selection, const struct link *link)
{
    return map_get(&selection->left_out, address_of(link).text) == NULL;
}

/*
 * Whether the part may turn what it includes into something of interest, as a patch can. A prefix
 * counts too: the check then asks for names that are in no file.
 */
static bool changes_what_matters(struct graph *graph, const struct part *part,
                                 const struct interest *interest)
{
    if (gist_bearing(&part->gist, interest) || part->may_rename ||
        json_member(part->spec, "namePrefix") || json_member(part->spec, "nameSuffix"))
        return true;
    VEC_EACH (const struct link, link, &part->links)
        if (!link->is_resource &&
            (!link->part || reach_leads(graph, link->part, interest) || link->part->may_rename))
            return true;
    return false;
}

static bool is_base(const struct part *from, const struct link *link)
{
    return from->type == PART_KUSTOMIZATION && link->is_resource &&
           (!link->part || link->part->type == PART_KUSTOMIZATION);
}

static void set_needed(struct arena *arena, struct selection *selection, struct link *link,
                       bool is_needed)
{
    if (is_needed == selection_has(selection, link))
        return;
    selection->left_out_count += is_needed ? (size_t)-1 : 1;
    map_put(arena, &selection->left_out, arena_strdup(arena, address_of(link).text),
            is_needed ? NULL : link);
}

/* A part that was met, and whether all below it is needed. */
struct meeting {
    struct part *part;
    bool needs_all;
};

struct selection reach_select(struct graph *graph, struct arena *arena, const struct recipe *recipe,
                              const struct interest *interest)
{
    struct selection selection = {0};
    struct map met = {0};
    VEC(struct meeting) waiting = {0};

    *VEC_PUSH(arena, &waiting) = (struct meeting){recipe->whole, !interest};
    for (size_t i = 0; i < waiting.count; i++) {
        struct part *part = part_load(graph, waiting.items[i].part);
        struct meeting *before = map_get(&met, address_of(part).text);
        if (before && (before->needs_all || !waiting.items[i].needs_all))
            continue;
        if (!before)
            *VEC_PUSH(arena, &selection.parts) = part;
        struct meeting *now = arena_alloc(arena, sizeof *now);
        now->needs_all =
            waiting.items[i].needs_all ||
            (part->type != PART_MANIFESTS && changes_what_matters(graph, part, interest));
        map_put(arena, &met, arena_strdup(arena, address_of(part).text), now);
        for (size_t j = 0; part->type != PART_MANIFESTS && j < part->links.count; j++) {
            struct link *link = &part->links.items[j];
            bool is_needed = now->needs_all || !is_base(part, link) || link->component ||
                             (link->part && reach_leads(graph, link->part, interest));
            set_needed(arena, &selection, link, is_needed);
            if (is_needed && link->part)
                *VEC_PUSH(arena, &waiting) =
                    (struct meeting){link->part, now->needs_all || !link->is_resource};
        }
    }
    return selection;
}
