#include "drarbac/input/file.h"

#include "drarbac/base/file.h"
#include "drarbac/base/utf16.h"
#include "drarbac/base/yaml.h"

#include <stdio.h>
#include <string.h>

enum {
    /* No program or template that installs anything is this large; data and bundles are. */
    LARGEST_SEARCHED_FILE = 16 << 20,
    SAMPLE_BYTES = 4096,
};

extern const unsigned char embedded_own_words[];

bool path_is_manifest(const char *path)
{
    /* Emacs marks an open file with a link to nowhere, whose name begins like this. */
    return !text_starts_with(text_base_name(path), ".#") &&
           (text_ends_with(path, ".yaml") || text_ends_with(path, ".yml") ||
            text_ends_with(path, ".json"));
}

struct file *input_file(struct input *input, const struct checkout *checkout, const char *real)
{
    struct file *file = map_get(&input->files, real);

    if (!file) {
        file = arena_alloc(input->arena, sizeof *file);
        real = arena_strdup(input->arena, real);
        *file = (struct file){
            .path = input_shown(input, input->arena, real), .real = real, .checkout = checkout};
        map_put(input->arena, &input->files, real, file);
    }
    return file;
}

bool input_afford(struct input *input, size_t bytes, struct error *error)
{
    input->bytes_parsed += bytes;
    return input->bytes_parsed <= INPUT_MAX_BYTES ||
           FAIL(error, "the input is larger than the limit of %d MiB", INPUT_MAX_BYTES >> 20);
}

struct parsing input_parsing(struct input *input, struct arena *arena, const char *name,
                             struct contents *contents)
{
    input->sensitive.arena = input->arena;
    input->sensitive.own_words = (const char *)embedded_own_words;
    return (struct parsing){.arena = arena,
                            .focus = &input->focus,
                            .alias_bytes = &input->alias_bytes,
                            .sensitive = &input->sensitive,
                            .name = name,
                            .contents = contents};
}

cJSON *input_tree(struct input *input, struct arena *arena, const char *text)
{
    const cJSON *trees = yaml_read_all(arena, text, strlen(text), &input->alias_bytes);
    return trees ? trees->child : NULL;
}

bool file_load(struct input *input, struct file *file, struct buf *content, struct error *error)
{
    bool was_counted = file->was_counted;

    if (!was_counted && !input_afford(input, 0, error))
        return false;
    if (!file_read(file->path, INPUT_MAX_BYTES, content, error))
        return false;
    file->was_counted = true;
    if (was_counted || input_afford(input, content->length, error))
        return true;
    error_prefix(error, "%s", file->path);
    buf_free(content);
    return false;
}

const char *file_text(struct input *input, struct arena *arena, struct file *file)
{
    struct buf text = {0};
    struct error ignored;

    if (!file_load(input, file, &text, &ignored))
        return "";
    size_t length = text.length;
    char *whole = buf_take(&text, arena);
    for (char *at = whole; (at += strlen(at)) < whole + length;)
        *at = '\x1a';
    return whole;
}

cJSON *file_trees(struct input *input, struct arena *arena, struct file *file)
{
    struct buf text = {0};
    struct error ignored;
    cJSON *trees = file_load(input, file, &text, &ignored)
                       ? yaml_read_all(arena, buf_text(&text), text.length, &input->alias_bytes)
                       : NULL;
    buf_free(&text);
    return trees;
}

const struct contents *file_contents(struct input *input, struct file *file)
{
    struct buf text = {0};
    struct error error;

    if (file->contents)
        return file->contents;
    file->contents = arena_alloc(input->arena, sizeof *file->contents);
    if (file_load(input, file, &text, &error)) {
        const struct parsing parsing =
            input_parsing(input, input->arena, file->path, file->contents);
        parse_manifests(&parsing, &text);
    } else {
        struct unread *unread =
            unread_add(input->arena, &file->contents->unread, DIAGNOSTIC_UNREAD_INPUT,
                       (struct location){file->path, 1}, "%s", error.message);
        unread->hint = "";
        unread->always_bears = unread->breaks_text = true;
    }
    return file->contents;
}

static bool is_text_file(const char *path)
{
    char sample[SAMPLE_BYTES];
    FILE *stream = fopen(path, "rb");

    if (!stream)
        return false;
    size_t length = fread(sample, 1, sizeof sample, stream);
    (void)fclose(stream);
    return utf16_encoding(sample, length) || !memchr(sample, '\0', length);
}

bool file_add_gist(struct input *input, struct file *file, struct gist *gist, unsigned signs)
{
    struct buf text = {0};
    struct error ignored;

    if (input->bytes_searched > INPUT_MAX_SEARCHED)
        return false;
    if (is_text_file(file->real) && file_read(file->real, LARGEST_SEARCHED_FILE, &text, &ignored)) {
        input->bytes_searched += text.length;
        gist_add_text(input->arena, &input->focus, gist, text_as_searchable(&text), signs);
    }
    buf_free(&text);
    return true;
}
