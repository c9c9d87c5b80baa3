/*
 * A log is streamed, and only lines with a marker are looked at. So an object is gathered from the
 * first of its keys that matters, not from its brace. Each key here has a marker in marker.c.
 */
#include "gather.h"

#include "drarbac/base/yaml.h"

#include <string.h>

static const char *const OBJECT_KEYS[] = {
    /* Kubernetes */
    "\"auditID\"",
    /* GKE, as gcloud and as the console order an entry */
    "\"insertId\"", "\"protoPayload\"",
    /* AKS, where a query chooses the columns */
    "\"Annotations\"", "\"AuditId\"", "\"ObjectRef\"", "\"Request", "\"Response",
    "\"TimeGenerated\"", "\"User\"", "\"Verb\""};

/* Log Analytics' REST API, and CloudWatch Logs Insights. */
static const char *const TABLE_KEYS[] = {"\"rows\": [", "\"results\": ["};

static bool begins_with(struct log_line line, const char *words)
{
    return line.length >= strlen(words) && memcmp(line.text, words, strlen(words)) == 0;
}

static const char *key_among(struct log_line line, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count && line.indent > 0; i++)
        if (begins_with(line, keys[i]))
            return keys[i];
    return NULL;
}

/* gcloud's default format. It sorts the keys. */
static bool begins_yaml(struct log_line line)
{
    return line.indent == 0 && begins_with(line, "insertId: ");
}

bool gatherer_is_busy(const struct gatherer *gatherer)
{
    return gatherer->form != ENTRY_NONE || gatherer->table_indent > 0;
}

bool gatherer_ends_before(const struct gatherer *gatherer, struct log_line line)
{
    if (gatherer->form == ENTRY_NONE || line.length == 0)
        return false;
    if (gatherer->form == ENTRY_YAML)
        return line.indent == 0 && (begins_yaml(line) || *line.text < 'a' || *line.text > 'z');
    /* Where grep has dropped the braces, only the ID tells that the next event has begun. */
    return line.indent < gatherer->indent ||
           (line.indent == gatherer->indent && begins_with(line, OBJECT_KEYS[0]));
}

static void begin(struct gatherer *gatherer, enum entry_form form, size_t indent)
{
    gatherer->form = form;
    gatherer->indent = indent;
}

bool gatherer_take(struct gatherer *gatherer, struct log_line line)
{
    if (gatherer->form == ENTRY_NONE) {
        if (line.length > 0 && line.indent <= gatherer->table_indent)
            gatherer->table_indent = 0;
        if (key_among(line, TABLE_KEYS, COUNT_OF(TABLE_KEYS))) {
            gatherer->table_indent = line.indent;
        } else if (gatherer->table_indent > 0 && line.length == 1 && *line.text == '[') {
            begin(gatherer, ENTRY_ROW, line.indent + 1);
        } else if (key_among(line, OBJECT_KEYS, COUNT_OF(OBJECT_KEYS))) {
            begin(gatherer, ENTRY_OBJECT, line.indent);
            buf_add_char(&gatherer->text, '{');
        } else if (begins_yaml(line)) {
            begin(gatherer, ENTRY_YAML, 0);
        }
    }
    if (gatherer->form == ENTRY_YAML) {
        buf_append(&gatherer->text, line.text - line.indent, line.indent + line.length);
        buf_add_char(&gatherer->text, '\n');
    } else if (gatherer->form != ENTRY_NONE) {
        buf_append(&gatherer->text, line.text, line.length);
    }
    return gatherer->form != ENTRY_NONE;
}

/* Text that is no YAML stays as it is, and is then read as any other. */
static void yaml_to_json(struct buf *text)
{
    struct arena scratch = {0};
    struct error error;
    cJSON *entry = NULL;

    if (yaml_next(yaml_open(&scratch, "", text->data, text->length), &entry, &error) && entry) {
        const char *json = json_compact(&scratch, entry);
        text->length = 0;
        buf_add(text, json);
    }
    cJSON_Delete(entry);
    arena_free(&scratch);
}

void gatherer_end(struct gatherer *gatherer)
{
    if (gatherer->form == ENTRY_YAML)
        yaml_to_json(&gatherer->text);
    else if (gatherer->form != ENTRY_NONE)
        buf_add_char(&gatherer->text, gatherer->form == ENTRY_ROW ? ']' : '}');
    gatherer->form = ENTRY_NONE;
}
