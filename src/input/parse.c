#include "drarbac/input/parse.h"

#include "helm_text.h"
#include "keep.h"
#include "objects.h"
#include "terraform/plan.h"

#include "drarbac/base/utf16.h"
#include "drarbac/base/yaml.h"

#include <string.h>

/* Text that was read is given back once there is this much, and it is a fifth of the whole. */
enum { LEAST_GIVEN_BACK = 4 << 20 };

/* An item without a kind, which waits for the kind of its list. */
struct waiting_item {
    const char *text;
    int line;
};

struct reading {
    struct parsed file; /* with no node */
    struct buf *text;
    struct json_cursor cursor;
    bool has_shrunk; /* so it cannot be read a second time */
    struct error error;
    size_t taken;   /* the items of this document so far */
    size_t to_skip; /* those that the JSON reader took, before the text turned out to be YAML */
    struct arena waiting_arena;
    VEC(struct waiting_item) waiting;
};

static void give_back_text(struct reading *reading)
{
    struct buf *text = reading->text;
    size_t read = (size_t)(reading->cursor.at - text->data);

    if (read < LEAST_GIVEN_BACK || read < text->length / 5)
        return;
    buf_drop_front(text, read - YAML_LOOK_BACK);
    reading->cursor.at = text->data + YAML_LOOK_BACK;
    reading->cursor.end = text->data + text->length;
    reading->has_shrunk = true;
}

static void take_item(void *context, const cJSON *document, const cJSON *item, int line)
{
    struct reading *reading = context;
    struct parsed list = reading->file;
    struct arena scratch = {0};

    if (reading->taken++ < reading->to_skip)
        return;
    list.node = document;
    if (cJSON_IsObject(document) && cJSON_IsObject(item) && !json_member(item, "kind") &&
        !(json_member(document, "kind") && json_member(document, "apiVersion")))
        *VEC_PUSH(&reading->waiting_arena, &reading->waiting) =
            (struct waiting_item){json_compact(&reading->waiting_arena, item), line};
    else
        objects_add(objects_item(&scratch, list, item, line));
    arena_free(&scratch);
    give_back_text(reading);
}

static size_t times_written(const struct parsed *document, const char *key)
{
    size_t count = 0;
    for (const cJSON *member = document->node->child; member; member = member->next)
        count += text_equal(member->string, key) && !(document->is_yaml && yaml_was_merged(member));
    return count;
}

/* Of repeated keys the last counts, so files joined without "---" would lose an object. */
static bool set_aside_if_joined(const struct parsed *document)
{
    const struct parsing *parsing = document->parsing;
    bool has_lists = times_written(document, "items") > 0;
    struct error error;

    if (times_written(document, "kind") < 2 ||
        (!has_lists && times_written(document, "metadata") < 2))
        return false;
    error_set(&error, "%s:%d: two objects are joined here, and kubectl would apply only the last",
              parsing->name, document->line);
    error_set_hint(&error, "put a line with --- between them");
    struct unread *fault = keep_fault(parsing, document->line, &error);
    gist_add_tree(parsing->arena, parsing->focus, &fault->gist, document->node, SIGNS_OF_TEXT);
    /* The items of a list are gone, so nothing shows that they were harmless. */
    fault->always_bears = has_lists;
    return true;
}

static bool take_document(struct reading *reading, const cJSON *node, int line)
{
    struct parsed document = reading->file;

    document.node = node;
    document.line = line;
    if (!cJSON_IsObject(node) && !cJSON_IsArray(node) && !cJSON_IsNull(node))
        return FAIL(&reading->error, "%s:%d: this is plain text, not a Kubernetes object",
                    document.parsing->name, line);
    if (!set_aside_if_joined(&document))
        objects_add(document);
    document.is_yaml = false;
    VEC_EACH (const struct waiting_item, waiting, &reading->waiting) {
        struct arena scratch = {0};
        const cJSON *item = json_adopt(&scratch, must_allocate(cJSON_Parse(waiting->text)));
        objects_add(objects_item(&scratch, document, item, waiting->line));
        arena_free(&scratch);
    }
    arena_free(&reading->waiting_arena);
    memset(&reading->waiting, 0, sizeof reading->waiting);
    reading->taken = reading->to_skip = 0;
    give_back_text(reading);
    return true;
}

static bool read_yaml(struct reading *reading)
{
    const struct parsing *parsing = reading->file.parsing;
    struct arena scratch = {0};
    struct yaml_reader *reader = yaml_open_at(&scratch, parsing->name, &reading->cursor);
    cJSON *document;
    bool valid;

    reading->file.is_yaml = true;
    yaml_share_limit(reader, parsing->alias_bytes);
    yaml_stream_items(reader, (struct item_stream){"items", take_item, reading});
    while ((valid = yaml_next(reader, &document, &reading->error)) && document) {
        valid = take_document(reading, document, yaml_line(document));
        cJSON_Delete(document);
        if (!valid)
            break;
    }
    arena_free(&scratch);
    return valid;
}

/*
 * JSON has a reader of its own because YAML 1.1 takes neither a stream of objects nor an escaped
 * surrogate pair. From the first document that is not JSON, the YAML reader takes over.
 */
static bool read_documents(struct reading *reading)
{
    struct json_cursor *cursor = &reading->cursor;

    for (;;) {
        const struct json_cursor before = *cursor;
        size_t length_before = reading->text->length;
        json_skip_space(cursor);
        if (cursor->at == cursor->end)
            return true;

        int line = cursor->line;
        cJSON *document =
            *cursor->at == '{' || *cursor->at == '['
                ? json_read_streaming(cursor, (struct item_stream){"items", take_item, reading})
                : NULL;
        if (!document && reading->text->length != length_before)
            return FAIL(&reading->error, "%s:%d: this is not valid JSON",
                        reading->file.parsing->name, cursor->line);
        if (!document) {
            reading->to_skip = reading->taken;
            reading->taken = 0;
            *cursor = before;
            return read_yaml(reading);
        }
        bool valid = take_document(reading, document, line);
        cJSON_Delete(document);
        if (!valid)
            return false;
    }
}

static int line_at(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

static void hint_at_cause(const char *text, struct error *error)
{
    const char *hole = strstr(text, "{{");
    const char *odd_space = strstr(text, "\xc2\xa0");

    if (hole && strchr(" -.", hole[2]))
        error_set_hint(error,
                       "line %d looks like an unrendered Helm template: pipe the output of helm "
                       "template to -f -",
                       line_at(text, hole));
    else if (odd_space)
        error_set_hint(error, "line %d has a no-break space, which YAML does not take for a space",
                       line_at(text, odd_space));
}

const char *text_as_searchable(struct buf *text)
{
    size_t length = 0;

    for (size_t i = 0; i < text->length; i++)
        if (text->data[i])
            text->data[length++] = text->data[i];
    if (text->data)
        text->data[text->length = length] = '\0';
    return buf_text(text);
}

static void add_unreadable(const struct parsing *parsing, struct buf *text,
                           const struct error *error)
{
    struct unread *fault = keep_fault(parsing, 1, error);
    const char *words = text_as_searchable(text);
    bool is_workload = strstr(words, "containers") || strstr(words, "apps/v1");

    fault->breaks_text = true;
    gist_add_text(parsing->arena, parsing->focus, &fault->gist, words,
                  SIGNS_OF_TEXT | (is_workload ? SIGN_NAMED : 0));
    /* In a template every name may be a hole. Then only the path tells what it installs. */
    if (is_workload && strstr(words, "{{"))
        fault->gist.component =
            mention_or(fault->gist.component, mention_in_path(parsing->focus, parsing->name));
}

static void read_utf8(const struct parsing *parsing, struct buf *text)
{
    struct contents *contents = parsing->contents;
    const struct contents before = *contents;
    size_t mark = text_starts_with(text->data, "\xef\xbb\xbf") ? 3 : 0;
    struct reading reading = {.file = {.parsing = parsing},
                              .text = text,
                              .cursor = {text->data + mark, text->data + text->length, 1}};

    if (terraform_read(parsing, text, mark))
        return;
    helm_text_blank(parsing, text->data + mark, text->length - mark);
    if (!read_documents(&reading)) {
        /* The start of a template may parse, and is still not what gets applied. */
        if (!reading.has_shrunk) {
            contents->documents.count = before.documents.count;
            contents->unread.count = before.unread.count;
            hint_at_cause(text->data, &reading.error);
        }
        add_unreadable(parsing, text, &reading.error);
    }
    arena_free(&reading.waiting_arena);
}

void parse_manifests(const struct parsing *parsing, struct buf *text)
{
    const char *utf16 = utf16_encoding(buf_text(text), text->length);
    struct buf converted = {0};
    struct error error;
    size_t left;

    if (!utf16) {
        if (text->data)
            read_utf8(parsing, text);
    } else if (utf16_convert(utf16, text->data, text->length, &converted, &left) && left == 0) {
        buf_free(text);
        read_utf8(parsing, &converted);
    } else {
        error_set(&error, "%s:%d: cannot read this as UTF-16", parsing->name,
                  line_at(buf_text(&converted), buf_text(&converted) + converted.length));
        error_set_hint(&error, "save the file as UTF-8");
        add_unreadable(parsing, text, &error);
    }
    buf_free(&converted);
    buf_free(text);
}
