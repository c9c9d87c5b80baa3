#include "drarbac/base/yaml.h"

#include "drarbac/base/buf.h"
#include "yaml_scalar.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

/* With valid UTF-8 and a buffer for output, libyaml fails only for want of memory. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialized)
{
    must_allocate(initialized && yaml_emitter_emit(emitter, event) ? emitter : NULL);
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, bool quoted)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(
             &event, NULL, NULL, (const yaml_char_t *)text, (int)strlen(text), true, true,
             quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE));
}

static void emit_string(yaml_emitter_t *emitter, const char *text)
{
    /* Other readers also take dates and times for something else, and those begin with a digit. */
    emit_scalar(emitter, text,
                yaml_scalar_type(text) != cJSON_String || !isalpha((unsigned char)*text) ||
                    strchr(text, '\n'));
}

static bool holds_only_words(const cJSON *array)
{
    for (const cJSON *item = array->child; item; item = item->next)
        if (!cJSON_IsString(item) || strchr(item->valuestring, ' '))
            return false;
    return true;
}

static void emit_node(yaml_emitter_t *emitter, const cJSON *node)
{
    yaml_event_t event;

    if (cJSON_IsObject(node)) {
        emit(emitter, &event,
             yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_ANY_MAPPING_STYLE));
        for (const cJSON *member = node->child; member; member = member->next) {
            emit_string(emitter, member->string);
            emit_node(emitter, member);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    } else if (cJSON_IsArray(node)) {
        emit(emitter, &event,
             yaml_sequence_start_event_initialize(
                 &event, NULL, NULL, true,
                 holds_only_words(node) ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
        for (const cJSON *item = node->child; item; item = item->next)
            emit_node(emitter, item);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else if (cJSON_IsString(node)) {
        emit_string(emitter, node->valuestring);
    } else {
        char *text = must_allocate(cJSON_PrintUnformatted(node));
        emit_scalar(emitter, text, false);
        cJSON_free(text);
    }
}

static int collect(void *text, unsigned char *bytes, size_t length)
{
    buf_append(text, (const char *)bytes, length);
    return 1;
}

char *yaml_print(struct arena *arena, const cJSON *tree)
{
    struct buf text = {0};
    yaml_emitter_t emitter;
    yaml_event_t event;

    must_allocate(yaml_emitter_initialize(&emitter) ? &emitter : NULL);
    yaml_emitter_set_output(&emitter, collect, &text);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    emit_node(&emitter, tree);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
    emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&emitter);
    return buf_take(&text, arena);
}
