#include "plugin_cache.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/map.h"
#include "drarbac/base/secret.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

/* A cloud's plugin may be a Python program of 100 MB, which costs far more than its context. */
enum { MOST_RUNNING = 32 };

/* Only `accepted` changes once it is made, so clients read it without a lock. */
struct plugin_run {
    bool succeeded;
    struct credential credential;
    struct error error;
    atomic_bool accepted;
};

/* The runs for one input. */
struct entry {
    pthread_mutex_t lock; /* over the members below; held while the plugin runs */
    struct arena *arena;
    struct plugin_run *latest;
};

struct plugin_cache {
    pthread_mutex_t lock; /* over the members below; never held for long */
    struct arena *arena;
    struct map entries;
    int running;
    pthread_cond_t run_ended;
};

static void destroy_lock(void *lock)
{
    pthread_mutex_destroy(lock);
}

static void create_lock(struct arena *arena, pthread_mutex_t *lock)
{
    must_allocate(pthread_mutex_init(lock, NULL) == 0 ? lock : NULL);
    arena_defer(arena, destroy_lock, lock);
}

static void destroy_condition(void *condition)
{
    pthread_cond_destroy(condition);
}

struct plugin_cache *plugin_cache_new(struct arena *arena)
{
    struct plugin_cache *cache = arena_alloc(arena, sizeof *cache);
    cache->arena = secret_arena(arena);
    create_lock(arena, &cache->lock);
    must_allocate(pthread_cond_init(&cache->run_ended, NULL) == 0 ? cache : NULL);
    arena_defer(arena, destroy_condition, &cache->run_ended);
    return cache;
}

/* The length before each part keeps "ab", "c" apart from "a", "bc". */
static const char *key_of(struct arena *arena, const struct strings *input)
{
    struct buf key = {.secret = true};
    VEC_EACH (const char *const, part, input)
        buf_printf(&key, "%zu:%s", strlen(*part), *part);
    return buf_take(&key, arena);
}

static struct entry *find_or_add_entry(struct plugin_cache *cache, const struct strings *input)
{
    pthread_mutex_lock(&cache->lock);
    const char *key = key_of(cache->arena, input);
    struct entry *entry = map_get(&cache->entries, key);
    if (!entry) {
        entry = arena_alloc(cache->arena, sizeof *entry);
        entry->arena = secret_arena(cache->arena);
        create_lock(cache->arena, &entry->lock);
        map_put(cache->arena, &cache->entries, key, entry);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

static bool has_expired(const struct credential *credential)
{
    return credential->expires && credential->expires <= time(NULL);
}

static void wait_for_turn(struct plugin_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    while (cache->running == MOST_RUNNING)
        pthread_cond_wait(&cache->run_ended, &cache->lock);
    cache->running++;
    pthread_mutex_unlock(&cache->lock);
}

static void end_turn(struct plugin_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cache->running--;
    pthread_cond_signal(&cache->run_ended);
    pthread_mutex_unlock(&cache->lock);
}

static struct plugin_run *make_run(struct plugin_cache *cache, struct arena *arena,
                                   const struct plugin_call *call)
{
    struct plugin_run *run = arena_alloc(arena, sizeof *run);

    wait_for_turn(cache);
    run->succeeded = call->run(call->context, arena, &run->credential, &run->error);
    end_turn(cache);
    /* If it has expired already, another run would give the same: let the server judge it. */
    if (run->credential.expires <= time(NULL))
        run->credential.expires = 0;
    return run;
}

bool plugin_cache_obtain(struct plugin_cache *cache, const struct plugin_call *call,
                         struct login *login, struct error *error)
{
    struct entry *entry = find_or_add_entry(cache, &call->input);

    pthread_mutex_lock(&entry->lock);
    if (!entry->latest || entry->latest == login->run || has_expired(&entry->latest->credential))
        entry->latest = make_run(cache, entry->arena, call);
    struct plugin_run *run = entry->latest;
    login->accepted = atomic_load(&run->accepted);
    pthread_mutex_unlock(&entry->lock);

    login->run = run;
    login->credential = run->credential;
    if (!run->succeeded)
        *error = run->error;
    return run->succeeded;
}

void plugin_cache_note_accepted(struct plugin_run *run)
{
    atomic_store(&run->accepted, true);
}
