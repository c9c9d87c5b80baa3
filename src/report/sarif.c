/* The report as SARIF 2.1.0, within what GitHub code scanning takes. docs/ci.md describes it. */
#include "ci.h"
#include "writers.h"

#include "drarbac/base/digest.h"
#include "drarbac/base/product.h"

#include <ctype.h>
#include <string.h>

/* The rules are the diagnostics in their order, and then one for a check that failed. */
enum { RULE_CHECK_FAILED = DIAGNOSTIC_ID_COUNT };

/* GitHub refuses a run with more results, or a file of more than 10 MB once it is compressed. */
enum { MOST_RESULTS = 25000, MOST_NOTIFICATIONS = 1000, MOST_TEXT_BYTES = 8000000 };
enum { MOST_MESSAGE_BYTES = 8000 };

/* Each result becomes an alert, so what asks for no action is a notification instead. */
static const struct {
    bool is_result;
    const char *level;
    const char *help;
} kinds[] = {
    [DIAGNOSTIC_KIND_UNKNOWN] = {true, "error",
                                 "The check could not tell whether it works. The message says why, "
                                 "and how to find out."},
    [DIAGNOSTIC_KIND_BLOCKER] = {true, "error",
                                 "It cannot work, and no grant helps. The message says what to "
                                 "change."},
    [DIAGNOSTIC_KIND_EFFECT] = {true, "error",
                                "It cannot do its job. Add the permissions to its role, or apply "
                                "the patch that " PRODUCT_COMMAND " fix makes."},
    [DIAGNOSTIC_KIND_EVIDENCE] = {false, "note", "This is what was seen of the running program."},
    [DIAGNOSTIC_KIND_CAUSE] = {true, "error",
                               "This is why a permission is missing. Correct the role or binding."},
    [DIAGNOSTIC_KIND_OWNER] = {false, "note", "A fix lasts only if it is made there."},
    [DIAGNOSTIC_KIND_WARNING] = {true, "warning",
                                 "This fails the check only with --fail-on warning."},
    [DIAGNOSTIC_KIND_HEADS_UP] = {true, "note",
                                  "Read this before you make that change. It fails no check."},
    [DIAGNOSTIC_KIND_NOTE] = {false, "note", "No action is needed."},
};

struct sarif {
    struct arena *arena;
    const struct check_output *output;
    cJSON *results;
    cJSON *notifications;
    struct map identities;
    size_t result_count;
    size_t notification_count;
    size_t text_bytes; /* of messages and paths: all else compresses to little */
    size_t results_left_out;
    /* What is being written. */
    const char *level;
    const struct cluster_report *report;
    const struct finding *finding; /* NULL for what concerns the whole report */
};

static const char *rule_id(struct arena *arena, int rule)
{
    if (rule == RULE_CHECK_FAILED)
        return "error/check-failed";
    const struct diagnostic_info *info = diagnostic_info((enum diagnostic_id)rule);
    return arena_printf(arena, "%s/%s", diagnostic_kind_name(info->kind), info->code);
}

static enum diagnostic_kind rule_kind(int rule)
{
    return rule == RULE_CHECK_FAILED ? DIAGNOSTIC_KIND_UNKNOWN
                                     : diagnostic_info((enum diagnostic_id)rule)->kind;
}

static void add_text(cJSON *parent, const char *key, const char *text)
{
    json_add_string(json_add_object(parent, key), "text", text);
}

static void add_rule(struct arena *arena, cJSON *rules, int rule)
{
    cJSON *entry = json_add_object(rules, NULL);
    const char *help = kinds[rule_kind(rule)].help;
    const char *title = rule == RULE_CHECK_FAILED
                            ? "The check failed"
                            : diagnostic_info((enum diagnostic_id)rule)->title;

    json_add_string(entry, "id", rule_id(arena, rule));
    add_text(entry, "shortDescription", title);
    add_text(entry, "fullDescription", arena_printf(arena, "%s. %s", title, help));
    add_text(entry, "help", help);
    json_add_string(json_add_object(entry, "defaultConfiguration"), "level",
                    kinds[rule_kind(rule)].level);
}

/* In a message, braces are placeholders and brackets make links (sections 3.11.5 and 3.11.6). */
static void add_message(struct arena *arena, cJSON *parent, const struct strings *lines)
{
    struct buf text = {0};

    VEC_EACH (const char *const, line, lines) {
        size_t backslashes = 0;
        buf_add(&text, line == lines->items ? "" : "\n");
        for (const char *at = text_escape(arena, *line); *at; at++) {
            /* Backslashes before a bracket are doubled, or one would undo its escape. */
            for (size_t i = 0; strchr("[]", *at) && i <= backslashes; i++)
                buf_add_char(&text, '\\');
            if (strchr("{}", *at))
                buf_add_char(&text, *at);
            buf_add_char(&text, *at);
            backslashes = *at == '\\' ? backslashes + 1 : 0;
        }
    }
    add_text(parent, "message", buf_take(&text, arena));
}

static const char *percent_encode(struct arena *arena, const char *text, const char *kept)
{
    struct buf uri = {0};

    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if ((*at < 0x80 && isalnum(*at)) || strchr(kept, *at))
            buf_add_char(&uri, (char)*at);
        else
            buf_printf(&uri, "%%%02X", *at);
    }
    return buf_take(&uri, arena);
}

static const char *file_uri(const struct sarif *sarif, const char *path)
{
    return percent_encode(sarif->arena, ci_relative_path(sarif->arena, sarif->output, path),
                          "-._~/");
}

/* Code scanning wants a path for every result, so the objects of a cluster get made-up ones. */
static const char *source_uri(const struct sarif *sarif)
{
    struct arena *arena = sarif->arena;
    const struct workload *workload = sarif->finding ? &sarif->finding->install->workload : NULL;
    const char *context = sarif->report->context;

    if (sarif->output->first_input) {
        /* An environment's name need not be a path. */
        const char *input = context && strings_have(&sarif->output->inputs, context)
                                ? context
                                : sarif->output->first_input;
        return text_equal(input, "-") ? "stdin" : file_uri(sarif, input);
    }
    const char *cluster =
        context ? arena_printf(arena, "cluster/%s", percent_encode(arena, context, "-_~"))
                : "cluster";
    if (!workload || !workload->object)
        return cluster;
    return arena_printf(
        arena, "%s/%s/%s/%s", cluster, percent_encode(arena, workload->namespace, "-"),
        kind_info(workload->kind)->name, percent_encode(arena, workload->name, "-."));
}

/* GitHub asks for all four. It marks whole lines, and a line's length is not known here. */
static void add_region(cJSON *physical, int line)
{
    cJSON *region = json_add_object(physical, "region");

    must_allocate(cJSON_AddNumberToObject(region, "startLine", line));
    must_allocate(cJSON_AddNumberToObject(region, "startColumn", 1));
    must_allocate(cJSON_AddNumberToObject(region, "endLine", line));
    must_allocate(cJSON_AddNumberToObject(region, "endColumn", 2));
}

static void add_location(const struct sarif *sarif, cJSON *entry, struct location location)
{
    cJSON *place = json_add_object(json_add_array(entry, "locations"), NULL);
    cJSON *physical = json_add_object(place, "physicalLocation");

    if (!location.file && sarif->finding)
        location = sarif->finding->install->workload.location;
    json_add_string(json_add_object(physical, "artifactLocation"), "uri",
                    location.file ? file_uri(sarif, location.file) : source_uri(sarif));
    add_region(physical, location.line > 0 ? location.line : 1);
}

/* What it is about, and never a line, a version or wording: an alert must outlive their changes. */
static void add_fingerprints(struct sarif *sarif, cJSON *result, int rule,
                             const struct diagnostic *diagnostic)
{
    struct arena *arena = sarif->arena;
    const char *file = sarif->finding ? NULL : diagnostic->location.file;
    const char *context = sarif->report->context;
    struct strings parts = {0};

    VEC_EACH (const struct permission, each, &diagnostic->permissions)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s %s %s %s %s", each->verb, each->resource.group,
                                 resource_path(arena, each->resource), text_or(each->namespace, ""),
                                 text_or(each->name, "")));
    strings_sort(&parts);
    strings_add(arena, &parts, rule_id(arena, rule));
    strings_add(arena, &parts,
                context && sarif->output->first_input ? file_uri(sarif, context)
                                                      : text_or(context, ""));
    strings_add(arena, &parts, sarif->finding ? ci_subject(arena, sarif->finding) : "");
    strings_add(arena, &parts, file ? file_uri(sarif, file) : "");

    const char *digest = digest_hex(arena, strings_join(arena, &parts, "\n"));
    const char *value =
        arena_printf(arena, "%.32s:%zu", digest, ci_occurrence(arena, &sarif->identities, digest));
    cJSON *fingerprints = json_add_object(result, "partialFingerprints");
    json_add_string(fingerprints, "drarbac/v1", value);
    /* The only one that GitHub reads. */
    json_add_string(fingerprints, "primaryLocationLineHash", value);
}

/* An alert is read alone, so it names its subject, and a gap's names the way to mend it. */
static struct strings message_lines(const struct sarif *sarif, const struct diagnostic *diagnostic)
{
    struct arena *arena = sarif->arena;
    const struct finding *finding = sarif->finding;
    struct strings parts = {0};
    struct strings lines = {0};

    if (sarif->report->context)
        strings_add(arena, &parts, sarif->report->context);
    if (finding)
        strings_add(arena, &parts, ci_subject(arena, finding));
    strings_add(arena, &parts, ci_message(arena, diagnostic));
    strings_add(arena, &lines,
                shortened(arena, strings_join(arena, &parts, ": "), MOST_MESSAGE_BYTES));
    if (diagnostic->command && strlen(diagnostic->command) <= MOST_MESSAGE_BYTES)
        strings_add(arena, &lines, arena_printf(arena, "Run: %s", diagnostic->command));
    if (!finding || !diagnostic_tells_of_missing(diagnostic))
        return lines;
    VEC_EACH (const struct diagnostic, other, &finding->diagnostics)
        if (diagnostic_kind(other) == DIAGNOSTIC_KIND_OWNER)
            strings_add(arena, &lines, other->message);
    if (ci_is_mended(sarif->report, finding) &&
        strlen(text_or(sarif->report->plan.command, "")) <= MOST_MESSAGE_BYTES)
        strings_add(arena, &lines,
                    arena_printf(arena, "%s %s", fix_invitation(sarif->output, sarif->report),
                                 sarif->report->plan.command));
    return lines;
}

static cJSON *add_entry(struct sarif *sarif, cJSON *list, int rule,
                        const struct diagnostic *diagnostic)
{
    cJSON *entry = json_add_object(list, NULL);
    struct strings lines = message_lines(sarif, diagnostic);

    json_add_string(entry, "level", kinds[rule_kind(rule)].level);
    add_message(sarif->arena, entry, &lines);
    add_location(sarif, entry, diagnostic->location);
    sarif->text_bytes +=
        strlen(json_string(entry, "message.text")) + strlen(text_or(diagnostic->location.file, ""));
    return entry;
}

static void add_result(struct sarif *sarif, int rule, const struct diagnostic *diagnostic)
{
    if (sarif->result_count == MOST_RESULTS || sarif->text_bytes > MOST_TEXT_BYTES) {
        sarif->results_left_out++;
        return;
    }
    sarif->result_count++;

    cJSON *result = add_entry(sarif, sarif->results, rule, diagnostic);
    json_add_string(result, "ruleId", rule_id(sarif->arena, rule));
    must_allocate(cJSON_AddNumberToObject(result, "ruleIndex", rule));
    add_fingerprints(sarif, result, rule, diagnostic);
}

static void add_notification(struct sarif *sarif, int rule, const struct diagnostic *diagnostic)
{
    if (sarif->notification_count == MOST_NOTIFICATIONS || sarif->text_bytes > MOST_TEXT_BYTES)
        return;
    sarif->notification_count++;

    cJSON *notification = add_entry(sarif, sarif->notifications, rule, diagnostic);
    cJSON *reference = json_add_object(notification, "associatedRule");

    json_add_string(reference, "id", rule_id(sarif->arena, rule));
    must_allocate(cJSON_AddNumberToObject(reference, "index", rule));
}

static void add_diagnostics(struct sarif *sarif, struct diagnostics diagnostics)
{
    VEC_EACH (const struct diagnostic, diagnostic, &diagnostics) {
        if (!text_equal(kinds[diagnostic_kind(diagnostic)].level, sarif->level))
            continue;
        if (kinds[diagnostic_kind(diagnostic)].is_result)
            add_result(sarif, (int)diagnostic->id, diagnostic);
        else
            add_notification(sarif, (int)diagnostic->id, diagnostic);
    }
}

static void add_report(struct sarif *sarif, const struct cluster_report *report)
{
    sarif->report = report;
    VEC_EACH (const struct finding, finding, &report->findings) {
        sarif->finding = finding;
        add_diagnostics(sarif, finding->diagnostics);
    }
    sarif->finding = NULL;
    add_diagnostics(sarif, report->diagnostics);
    if (report->error && text_equal(sarif->level, "error")) {
        const struct diagnostic failure = {.message = error_text(sarif->arena, report->error)};
        add_result(sarif, RULE_CHECK_FAILED, &failure);
        add_notification(sarif, RULE_CHECK_FAILED, &failure);
    }
}

/* The gravest first, so that a limit leaves out what matters least. */
static void add_reports(struct sarif *sarif)
{
    static const char *const levels[] = {"error", "warning", "note"};
    const struct cluster_reports *reports = &sarif->output->reports;

    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        sarif->level = levels[level];
        for (size_t i = 0; i < reports->count; i++)
            add_report(sarif, reports->items[i]);
    }
    if (sarif->results_left_out == 0)
        return;

    cJSON *notification = json_add_object(sarif->notifications, NULL);
    json_add_string(notification, "level", "warning");
    add_text(
        notification, "message",
        arena_printf(sarif->arena,
                     "To keep within GitHub's limits, this leaves out %s. -o json has everything.",
                     counted(sarif->arena, sarif->results_left_out, "result")));
}

const char *check_as_sarif(struct arena *arena, struct style style,
                           const struct check_output *output)
{
    cJSON *log = json_new_object(arena);
    struct sarif sarif = {.arena = arena, .output = output};
    bool any_checked = false;

    (void)style;
    json_add_string(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_add_string(log, "version", "2.1.0");
    cJSON *run = json_add_object(json_add_array(log, "runs"), NULL);
    cJSON *driver = json_add_object(json_add_object(run, "tool"), "driver");
    json_add_string(driver, "name", PRODUCT_NAME);
    json_add_string(driver, "semanticVersion", PRODUCT_VERSION);
    cJSON *rules = json_add_array(driver, "rules");
    for (int rule = 0; rule <= RULE_CHECK_FAILED; rule++)
        add_rule(arena, rules, rule);

    cJSON *invocation = json_add_object(json_add_array(run, "invocations"), NULL);
    sarif.notifications = json_add_array(invocation, "toolExecutionNotifications");
    sarif.results = json_add_array(run, "results");
    add_reports(&sarif);
    for (size_t i = 0; i < output->reports.count; i++)
        any_checked = any_checked || !output->reports.items[i]->error;
    /* A reader may drop the results of a failed run, so one bad cluster does not fail a fleet's. */
    json_add_bool(invocation, "executionSuccessful", any_checked);
    json_add_string(json_add_object(run, "properties"), "verdict",
                    verdict_name(reports_verdict(&output->reports)));
    return json_pretty(arena, log);
}
