/* Memory with one owner and one end. Running out of memory ends the process with status 2. */
#ifndef DRARBAC_BASE_ARENA_H
#define DRARBAC_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed arena is empty and ready. One thread uses it at a time. */
struct arena {
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
    bool secret; /* its memory is wiped before it is freed */
};

/* Returns `pointer`, or ends the process if it is NULL. For what libraries allocate. */
void *must_allocate(void *pointer) __attribute__((returns_nonnull));

/* Zeroed memory, aligned for any type, valid until arena_free(). */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* A copy of `text`; NULL gives NULL. */
char *arena_strdup(struct arena *arena, const char *text);
/* A copy of exactly `length` bytes, with a NUL added. */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Has arena_free() call `release(object)`, latest first, before any memory goes. */
void arena_defer(struct arena *arena, void (*release)(void *), void *object);
/* Releases everything and leaves the arena empty. */
void arena_free(struct arena *arena);

/* A growing array in an arena. A zeroed one is empty. A push may move the items. */
#define VEC(type)        \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Appends a zeroed item and gives its address. `vec` is evaluated more than once. */
#define VEC_PUSH(arena, vec)                                                                    \
    ((vec)->items =                                                                             \
         arena_grow((arena), (vec)->items, (vec)->count, &(vec)->capacity, VEC_ITEM_SIZE(vec)), \
     &(vec)->items[(vec)->count++])
/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items may well be pointers. */
#define VEC_ITEM_SIZE(vec) (sizeof *(vec)->items)

/* Loops with `item` pointing at each item. The body must not push to `vec`. */
#define VEC_EACH(type, item, vec) \
    for (type *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

/* For VEC_PUSH: returns `items`, or a copy, with room for one more. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#endif
