/* From the bytes of one file to its documents. */
#include "helm_text.h"
#include "objects.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/base/utf16.h"
#include "drarbac/base/yaml.h"

#include <string.h>

/* An item without a kind, which waits for the kind of its list. */
struct waiting_item {
    const char *text;
    int line;
};

struct reading {
    struct parsed file; /* with no node */
    struct error *error;
    size_t taken;   /* the items of this document so far */
    size_t to_skip; /* those that the JSON reader took, before the text turned out to be YAML */
    struct arena waiting_arena;
    VEC(struct waiting_item) waiting;
};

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
        store_objects_add(store_objects_item(&scratch, list, item, line));
    arena_free(&scratch);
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
    bool has_lists = times_written(document, "items") > 0;
    struct arena scratch = {0};
    struct error error;

    if (times_written(document, "kind") < 2 ||
        (!has_lists && times_written(document, "metadata") < 2))
        return false;
    error_set(&error, "%s:%d: two objects are joined here, and kubectl would apply only the last",
              document->input->name, document->line);
    error_set_hint(&error, "put a line with --- between them");
    const char *text = json_compact(&scratch, document->node);
    /* The items of a list are gone, so nothing shows that they were harmless. */
    store_add_fault(document->manifests, document->input, document->line, &error, text,
                    strlen(text))
        ->is_fatal = has_lists;
    arena_free(&scratch);
    return true;
}

static bool take_document(struct reading *reading, const cJSON *node, int line)
{
    struct parsed document = reading->file;

    document.node = node;
    document.line = line;
    if (!cJSON_IsObject(node) && !cJSON_IsArray(node) && !cJSON_IsNull(node))
        return FAIL(reading->error, "%s:%d: this is plain text, not a Kubernetes object",
                    document.input->name, line);
    if (!set_aside_if_joined(&document))
        store_objects_add(document);
    document.is_yaml = false;
    VEC_EACH (const struct waiting_item, waiting, &reading->waiting) {
        struct arena scratch = {0};
        const cJSON *item = json_adopt(&scratch, must_allocate(cJSON_Parse(waiting->text)));
        store_objects_add(store_objects_item(&scratch, document, item, waiting->line));
        arena_free(&scratch);
    }
    arena_free(&reading->waiting_arena);
    *reading = (struct reading){.file = reading->file, .error = reading->error};
    return true;
}

static bool read_yaml(struct reading *reading, struct json_cursor from)
{
    struct arena scratch = {0};
    struct yaml_reader *reader = yaml_open_at(&scratch, reading->file.input->name, &from);
    cJSON *document;
    bool valid;

    reading->file.is_yaml = true;
    yaml_stream_items(reader, (struct item_stream){"items", take_item, reading});
    while ((valid = yaml_next(reader, &document, reading->error)) && document) {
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
static bool read_documents(struct reading *reading, struct json_cursor cursor)
{
    for (;;) {
        const struct json_cursor before = cursor;
        json_skip_space(&cursor);
        if (cursor.at == cursor.end)
            return true;
        if (*cursor.at != '{' && *cursor.at != '[')
            return read_yaml(reading, before);

        int line = cursor.line;
        cJSON *document =
            json_read_streaming(&cursor, (struct item_stream){"items", take_item, reading});
        if (!document) {
            reading->to_skip = reading->taken;
            reading->taken = 0;
            return read_yaml(reading, before);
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

static void add_unreadable(struct manifests *manifests, struct input *input, const char *text,
                           size_t length, const struct error *error)
{
    /* Whoever names a file means it to be a manifest. */
    store_add_fault(manifests, input, 1, error, input->in_folder ? text : NULL, length)->is_fatal =
        !input->in_folder;
}

static void read_utf8(struct manifests *manifests, struct input *input, char *text, size_t length)
{
    struct error error;
    struct reading reading = {.file = {.manifests = manifests, .input = input}, .error = &error};
    size_t mark = text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;

    store_helm_text_blank(manifests, input, text + mark, length - mark);
    if (!read_documents(&reading, (struct json_cursor){text + mark, text + length, 1})) {
        hint_at_cause(text, &error);
        add_unreadable(manifests, input, text, length, &error);
    }
    arena_free(&reading.waiting_arena);
}

static void read_utf16(struct manifests *manifests, struct input *input, const char *encoding,
                       char *text, size_t length)
{
    struct buf converted = {0};
    struct error error;
    size_t left;

    if (utf16_convert(encoding, text, length, &converted, &left) && left == 0) {
        read_utf8(manifests, input, converted.data, converted.length);
    } else {
        error_set(&error, "%s:%d: cannot read this as UTF-16", input->name,
                  line_at(buf_text(&converted), buf_text(&converted) + converted.length));
        error_set_hint(&error, "save the file as UTF-8");
        add_unreadable(manifests, input, text, length, &error);
    }
    buf_free(&converted);
}

bool input_read(struct manifests *manifests, struct input *input, char *text, size_t length,
                struct error *error)
{
    manifests->bytes_read += length;
    if (manifests->bytes_read > MANIFESTS_MAX_BYTES)
        return FAIL(error, "with %s the input is larger than the limit of %d MiB", input->name,
                    MANIFESTS_MAX_BYTES >> 20);
    const char *utf16 = utf16_encoding(text, length);
    if (utf16)
        read_utf16(manifests, input, utf16, text, length);
    else
        read_utf8(manifests, input, text, length);
    return !interrupt_signal() || FAIL(error, "interrupted");
}
