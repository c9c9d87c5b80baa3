#include "drarbac/needs/buffer_targets.h"

#include <string.h>

/* The controller passes over a buffer that names any other strategy. */
#define ACTIVE_STRATEGY "buffer.x-k8s.io/active-capacity"

/* A reference names a kind. This is how Kubernetes' own tools make a resource's name of one. */
static const char *plural_of(struct arena *arena, const char *kind)
{
    const char *name = text_lower(arena, kind);
    int length = (int)strlen(name);

    if (text_ends_with(name, "y") && length > 1 && !strchr("aeiou", name[length - 2]))
        return arena_printf(arena, "%.*sies", length - 1, name);
    bool hisses = text_ends_with(name, "s") || text_ends_with(name, "x") ||
                  text_ends_with(name, "ch") || text_ends_with(name, "sh");
    return arena_printf(arena, "%s%s", name, hisses ? "es" : "s");
}

static void visit(void *context, const cJSON *buffer)
{
    struct buffer_targets *found = context;
    struct arena *arena = found->arena;
    const cJSON *reference = json_at(buffer, "spec.scalableRef");
    const char *strategy = json_string(buffer, "spec.provisioningStrategy");
    const char *kind = json_string(reference, "kind");
    const char *name = json_string(reference, "name");

    if (text_is_empty(kind) || text_is_empty(name) || !object_namespace(buffer) ||
        !(text_is_empty(strategy) || text_equal(strategy, ACTIVE_STRATEGY)))
        return;
    struct resource resource = {
        arena_strdup(arena, text_or(json_string(reference, "apiGroup"), "")),
        plural_of(arena, kind), "scale"};
    *VEC_PUSH(arena, &found->targets) = (struct buffer_target){
        resource, arena_strdup(arena, object_namespace(buffer)), arena_strdup(arena, name)};
}

const struct buffer_targets *buffer_targets_start(struct arena *arena,
                                                  const struct program *program,
                                                  const struct switch_states *states,
                                                  struct object_listings *listings)
{
    const struct switch_state *open;

    VEC_EACH (const struct need, need, &program->component->needs) {
        if (need->per != PER_BUFFER_TARGET || !need_applies(need, program_release(program)) ||
            switch_states_decide(states, need, &open) == STATE_OFF)
            continue;
        struct buffer_targets *found = arena_alloc(arena, sizeof *found);
        *found = (struct buffer_targets){
            .listing = {.resource = {"autoscaling.x-k8s.io", "capacitybuffers", ""},
                        .visit = visit,
                        .context = found},
            .arena = arena};
        *VEC_PUSH(arena, listings) = &found->listing;
        return found;
    }
    return NULL;
}
