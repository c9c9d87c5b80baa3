/* A log. Whatever it holds, only names come out, and the same ones however it is cut up. */
#include "drarbac/logs/reader.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct evidence read_in_pieces(struct arena *arena, const char *log, size_t size,
                                      size_t piece)
{
    struct log_tally *tally = log_tally_open(arena);
    struct log_reader *reader = log_reader_open(tally);
    struct error error;
    bool sound = true;
    for (size_t at = 0; sound && at < size; at += piece)
        sound = log_reader_feed(reader, log + at, size - at < piece ? size - at : piece, &error);
    sound = sound && log_reader_finish(reader, &error);
    assert(sound || error.message[0]);
    log_reader_close(reader);
    return log_tally_evidence(tally);
}

static void check_plain(const char *text)
{
    for (const char *at = text; at && *at; at++)
        assert(*at > ' ' && *at <= '|' && !strchr("\"'\\`*$;<>&", *at));
    assert(!text || *text);
}

static void check_denial(const struct denial *denial)
{
    struct permission permission = denial->permission;
    assert(denial->count > 0 && resource_is_plain(permission.resource));
    assert(!permission.namespace || name_is_label(permission.namespace));
    assert(!permission.name || !text_equal(permission.verb, "create"));
    check_plain(denial->user);
    check_plain(permission.verb);
    check_plain(permission.name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct evidence whole = read_in_pieces(&arena, (const char *)data, size, size);
    struct evidence cut = read_in_pieces(&arena, (const char *)data, size, 1 + size % 97);

    assert(whole.denials.count == cut.denials.count);
    assert(whole.other_failures.count == cut.other_failures.count);
    for (size_t i = 0; i < whole.denials.count; i++) {
        const struct denial *left = &whole.denials.items[i];
        const struct denial *right = &cut.denials.items[i];
        check_denial(left);
        assert(permission_equal(left->permission, right->permission));
        assert(left->count == right->count && text_equal(left->last_time, right->last_time));
    }
    VEC_EACH (const struct other_failure, failure, &whole.other_failures)
        check_plain(failure->user);
    arena_free(&arena);
    return 0;
}
