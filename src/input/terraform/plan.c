/* Finds the resources of a plan or a state, and hands them over one at a time. */
#include "plan.h"

#include "configuration.h"
#include "resource.h"

#include "drarbac/base/interrupt.h"

#include <stdlib.h>
#include <string.h>

#define SHOW_PLAN "terraform show -json tfplan | kubectl drarbac check --render -f -"

/* The members of the outermost map that are read. */
struct outline {
    struct slice whole;
    struct slice format, program, changes, prior_state, values, configuration, variables, errored;
    struct slice lineage, log_module;
    size_t count;
};

/* A resource, in `resource_changes` or else in a state. */
struct place {
    struct slice slice;
    bool is_change;
    int line;
};

struct reading {
    const struct parsing *parsing;
    struct json_text text;
    struct arena arena;
    VEC(struct place) places;
    struct map changed; /* the addresses that have a change */
    size_t counted_to;  /* the offset that `line` is of */
    int line;
};

static struct outline outline_at(const struct json_text *text, size_t start)
{
    struct outline outline = {.whole = slice_at(text, start)};
    const struct {
        const char *key;
        struct slice *slice;
    } members[] = {{"format_version", &outline.format},
                   {"terraform_version", &outline.program},
                   {"resource_changes", &outline.changes},
                   {"prior_state", &outline.prior_state},
                   {"values", &outline.values},
                   {"configuration", &outline.configuration},
                   {"variables", &outline.variables},
                   {"errored", &outline.errored},
                   {"lineage", &outline.lineage},
                   {"@module", &outline.log_module}};

    SLICE_EACH (member, text, outline.whole) {
        outline.count++;
        for (size_t i = 0; i < COUNT_OF(members); i++)
            if (slice_is(text, member.key, members[i].key))
                *members[i].slice = member.value;
    }
    return outline;
}

/* An empty state has nothing but its version. */
static bool is_shown(const struct outline *outline)
{
    return outline->format.end && (outline->program.end || outline->count == 1);
}

static struct unread *refuse(const struct parsing *parsing, const char *fault, const char *hint)
{
    struct unread *unread =
        unread_add(parsing->arena, &parsing->contents->unread, DIAGNOSTIC_UNREAD_INPUT,
                   (struct location){parsing->name, 1}, "%s %s", parsing->name, fault);

    unread->hint = hint;
    unread->always_bears = unread->breaks_text = true;
    return unread;
}

static void refuse_broken(const struct parsing *parsing)
{
    refuse(parsing, "is a Terraform plan that is cut short, or is not valid JSON",
           "print it again with show -json, and let nothing else write to the same output");
}

/* In a folder, such a file matters only if it speaks of a component. */
static void refuse_other_file(const struct parsing *parsing, const struct buf *text,
                              const char *fault, const char *hint)
{
    struct unread *unread = refuse(parsing, fault, hint);

    unread->always_bears = false;
    gist_add_text(parsing->arena, parsing->focus, &unread->gist, text->data,
                  SIGNS_OF_TEXT | SIGN_ANY_NAME);
}

static void add_place(struct reading *reading, struct slice resource, bool is_change)
{
    const struct json_text *text = &reading->text;
    struct arena scratch = {0};
    const char *address = text_or(slice_string(&scratch, text, resource, "address"), "");
    /* A deposed object is what an interrupted replacement left beside the present one. */
    bool counts = !slice_is(text, slice_member(text, resource, "mode"), "data") &&
                  !slice_member(text, resource, is_change ? "deposed" : "deposed_key").end;

    if (counts && is_change)
        map_put(&reading->arena, &reading->changed, arena_strdup(&reading->arena, address),
                reading);
    if (counts && (is_change || !map_get(&reading->changed, address)))
        *VEC_PUSH(&reading->arena, &reading->places) = (struct place){resource, is_change, 0};
    arena_free(&scratch);
}

static void add_module(struct reading *reading, struct slice module)
{
    const struct json_text *text = &reading->text;

    SLICE_EACH (member, text, module) {
        SLICE_EACH (item, text, member.value) {
            if (slice_is(text, member.key, "resources"))
                add_place(reading, item.value, false);
            else if (slice_is(text, member.key, "child_modules"))
                add_module(reading, item.value);
        }
    }
}

static int compare_places(const void *left, const void *right)
{
    size_t one = ((const struct place *)left)->slice.start;
    size_t other = ((const struct place *)right)->slice.start;
    return (one > other) - (one < other);
}

static int line_at(struct reading *reading, size_t offset)
{
    const char *text = reading->text.buf->data;

    for (; reading->counted_to < offset; reading->counted_to++)
        reading->line += text[reading->counted_to - reading->text.dropped] == '\n';
    return reading->line;
}

/* With -target or -refresh-only, what does not change is only in the prior state. */
static void find_places(struct reading *reading, const struct outline *outline)
{
    const struct json_text *text = &reading->text;
    struct slice values =
        outline->values.end ? outline->values : slice_member(text, outline->prior_state, "values");

    SLICE_EACH (change, text, outline->changes)
        add_place(reading, change.value, true);
    add_module(reading, slice_member(text, values, "root_module"));
    if (reading->places.count > 0)
        qsort(reading->places.items, reading->places.count, sizeof(struct place), compare_places);
}

static bool has_action(const cJSON *change, const char *action)
{
    struct arena scratch = {0};
    const struct strings actions = json_strings(&scratch, change, "actions");
    bool has = strings_have(&actions, action);
    arena_free(&scratch);
    return has;
}

static struct resource_change change_of(const cJSON *tree, bool is_change)
{
    const cJSON *change = json_member(tree, "change");
    struct resource_change resource = {.address = text_or(json_string(tree, "address"), ""),
                                       .type = text_or(json_string(tree, "type"), ""),
                                       .provider = json_string(tree, "provider_name")};

    if (!is_change) {
        resource.before = resource.after =
            (struct attributes){.values = json_member(tree, "values"),
                                .sensitive = json_member(tree, "sensitive_values")};
        return resource;
    }
    resource.before = (struct attributes){.values = json_member(change, "before"),
                                          .sensitive = json_member(change, "before_sensitive")};
    resource.after =
        (struct attributes){json_member(change, "after"), json_member(change, "after_sensitive"),
                            json_member(change, "after_unknown")};
    /* Terraform lets go of a forgotten object, and the cluster keeps it. So with `apply_only`. */
    bool stays = has_action(change, "forget") ||
                 (has_action(change, "delete") && text_equal(resource.type, "kubectl_manifest") &&
                  cJSON_IsTrue(json_member(resource.before.values, "apply_only")));
    resource.is_destroyed = has_action(change, "delete") && !stays;
    resource.is_new = has_action(change, "create");
    if (stays && !resource.is_new)
        resource.after = resource.before;
    return resource;
}

static bool read_resources(struct reading *reading, const struct outline *outline)
{
    struct terraform terraform = {.parsing = reading->parsing, .arena = &reading->arena};
    const struct configuration *configuration =
        configuration_read(reading->parsing, &reading->arena, &reading->text,
                           outline->configuration, outline->variables);
    bool is_valid = true;

    find_places(reading, outline);
    for (size_t i = 0; is_valid && i < reading->places.count && !interrupt_signal(); i++) {
        const struct place *place = &reading->places.items[i];
        struct arena scratch = {0};
        const cJSON *tree = slice_parse(&scratch, &reading->text, place->slice);
        struct resource_change resource = change_of(tree, place->is_change);
        resource.line = line_at(reading, place->slice.start);
        resource.declared = configuration_find(configuration, resource.address);
        if ((is_valid = *resource.address && *resource.type))
            resource_add(&terraform, &scratch, &resource);
        arena_free(&scratch);
        slice_give_back(&reading->text, place->slice.start);
    }
    return is_valid;
}

/* Tells whether it could be read. */
static bool read_shown(struct reading *reading, const struct outline *outline)
{
    const struct parsing *parsing = reading->parsing;
    const char *format =
        cJSON_GetStringValue(slice_parse(&reading->arena, &reading->text, outline->format));

    parsing->contents->objects_seen++;
    if (!text_starts_with(format, "0.") && !text_starts_with(format, "1."))
        refuse(parsing, "is in a newer format of Terraform's than 1.x",
               "update this plugin, or check the cluster");
    else if (cJSON_IsTrue(slice_parse(&reading->arena, &reading->text, outline->errored)))
        refuse(parsing, "is a plan that failed, and holds only a part of the change",
               "correct the errors of terraform plan, and plan again");
    else if (read_resources(reading, outline))
        return true;
    else
        refuse_broken(parsing);
    return false;
}

/* Terragrunt prints one for each of its units. */
static void read_all_shown(struct reading *reading, struct outline outline)
{
    for (;;) {
        bool goes_on = read_shown(reading, &outline);
        const char *rest = reading->text.buf->data + (outline.whole.end - reading->text.dropped);
        arena_free(&reading->arena);
        memset(&reading->places, 0, sizeof reading->places);
        reading->changed = (struct map){0};
        if (!goes_on || !rest[strspn(rest, " \t\r\n")])
            return;
        outline = outline_at(&reading->text, outline.whole.end);
        if (!is_shown(&outline)) {
            refuse_broken(reading->parsing);
            return;
        }
    }
}

static bool is_saved_plan(const struct buf *text)
{
    for (size_t at = 0; text_starts_with(text->data, "PK\3\4") && at < text->length; at++)
        if (text_starts_with(text->data + at, "tfplan"))
            return true;
    return false;
}

bool terraform_read(const struct parsing *parsing, struct buf *text, size_t start)
{
    struct reading reading = {.parsing = parsing, .text = {.buf = text}, .line = 1};
    const char *first = text->data + start + strspn(text->data + start, " \t\r\n");
    bool may_be = *first == '{' && (strstr(first, "\"format_version\"") ||
                                    strstr(first, "\"lineage\"") || strstr(first, "\"@module\""));
    const struct outline outline = may_be ? outline_at(&reading.text, start) : (struct outline){0};

    if (is_shown(&outline))
        read_all_shown(&reading, outline);
    else if (is_saved_plan(text))
        refuse(parsing, "is a saved Terraform plan, which only terraform can read",
               "with its name for tfplan, run " SHOW_PLAN);
    else if (outline.lineage.end && outline.program.end)
        refuse_other_file(parsing, text, "is Terraform's own state file, whose format is private",
                          "run terraform show -json | kubectl drarbac check --render -f -");
    else if (slice_is(&reading.text, outline.log_module, "terraform.ui") ||
             slice_is(&reading.text, outline.log_module, "tofu.ui"))
        refuse_other_file(parsing, text, "is the log of plan -json, which holds no values",
                          "run terraform plan -out=tfplan && " SHOW_PLAN);
    else if (!outline.whole.end && text_starts_with(first, "{\"format_version\":"))
        refuse_broken(parsing);
    else
        return false;
    return true;
}
