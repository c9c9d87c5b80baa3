#include "drarbac/base/arena.h"

#include "drarbac/base/secret.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns show. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LARGEST_BLOCK 0
#endif
#endif
#if !defined(LARGEST_BLOCK) && defined(__SANITIZE_ADDRESS__)
#define LARGEST_BLOCK 0
#endif
#ifndef LARGEST_BLOCK
/* With its header it stays under 32 KiB. Just over that, musl's malloc wastes a seventh. */
#define LARGEST_BLOCK (32768 - 64)
#endif

/* Most arenas serve one request or one message, so blocks start small and then double. */
enum { FIRST_BLOCK = 1024 };

struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t size;
    max_align_t data[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void (*release)(void *);
    void *object;
};

void *must_allocate(void *pointer)
{
    if (!pointer) {
        (void)fputs("error: out of memory\n", stderr);
        _Exit(2);
    }
    return pointer;
}

static void *allocate(struct arena *arena, size_t size, size_t alignment)
{
    struct arena_block *block = arena->blocks;
    size_t start = block ? (block->used + alignment - 1) / alignment * alignment : 0;

    if (!block || start > block->size || size > block->size - start) {
        size_t room = block ? block->size * 2 : FIRST_BLOCK;
        if (room > LARGEST_BLOCK)
            room = LARGEST_BLOCK;
        if (room < size)
            room = size;
        block = must_allocate(room < SIZE_MAX / 2 ? calloc(1, sizeof *block + room) : NULL);
        block->size = room;
        block->next = arena->blocks;
        arena->blocks = block;
        start = 0;
    }
    block->used = start + size;
    return (char *)block->data + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return allocate(arena, size, _Alignof(max_align_t));
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = allocate(arena, length + 1, 1);
    if (length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = allocate(arena, size, 1);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *object)
{
    struct arena_cleanup *cleanup = arena_alloc(arena, sizeof *cleanup);
    *cleanup = (struct arena_cleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

void arena_free(struct arena *arena)
{
    for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->object);
    arena->cleanups = NULL;
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        if (arena->secret)
            secret_wipe(block->data, block->used);
        free(block);
    }
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity) {
        memset((char *)items + count * size, 0, size);
        return items;
    }
    *capacity = count < 2 ? 2 : count * 2;
    void *larger = arena_alloc(arena, *capacity * size);
    if (items)
        memcpy(larger, items, count * size);
    return larger;
}
