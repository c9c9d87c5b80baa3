#include "drarbac/workload/image.h"

#include "drarbac/workload/value.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_REFERENCE = 1024 };

struct reference {
    char text[LONGEST_REFERENCE];
    char *path; /* without the registry */
    const char *tag;
    const char *digest; /* its hex digits */
};

/* Within a variable such as ${TAG/-/.}, these characters do not divide the reference. */
static void mask_variables(char *text)
{
    for (char *at = text; (at = strstr(at, "${"));)
        for (; *at && *at != '}'; at++)
            if (strchr("/@", *at))
                *at = '_';
}

static void split_reference(const char *image, struct reference *parts)
{
    (void)snprintf(parts->text, sizeof parts->text, "%s", text_or(image, ""));
    mask_variables(parts->text);
    parts->path = parts->text;
    parts->tag = "";
    parts->digest = "";

    char *at = strchr(parts->text, '@');
    if (at) {
        *at = '\0';
        const char *colon = strchr(at + 1, ':');
        parts->digest = colon ? colon + 1 : "";
    }
    char *slash = strchr(parts->text, '/');
    if (slash && strcspn(parts->text, ".:") < (size_t)(slash - parts->text))
        parts->path = slash + 1;
    char *name = strrchr(parts->path, '/');
    char *colon = strchr(name ? name : parts->path, ':');
    if (colon) {
        *colon = '\0';
        parts->tag = colon + 1;
    }
}

/* Mirrors add prefixes, so a pattern may match any number of whole parts at the path's end. */
static bool matches_any(const struct strings *patterns, const char *path)
{
    VEC_EACH (const char *const, pattern, patterns) {
        /* This runs for every workload in a cluster, and most differ in their plain ending. */
        const char *ending = *pattern + strlen(*pattern);
        while (ending > *pattern && !strchr("*?]\\", ending[-1]))
            ending--;
        if (!text_ends_with(path, ending))
            continue;
        for (const char *tail = path; tail; tail = strchr(tail, '/'), tail = tail ? tail + 1 : NULL)
            if (fnmatch(*pattern, tail, FNM_PATHNAME) == 0)
                return true;
    }
    return false;
}

static bool drop_suffix(const struct component *component, char *path)
{
    char *hyphen = strrchr(path, '-');
    if (!hyphen || !strings_have(&component->image_suffixes, hyphen + 1))
        return false;
    *hyphen = '\0';
    return true;
}

static const struct known_digest *find_digest(const struct vendor *vendor, const char *digest)
{
    VEC_EACH (const struct known_digest, known, &vendor->digests)
        if (text_starts_with(digest, known->name))
            return known;
    return NULL;
}

const struct vendor *image_vendor(const struct component *component, const char *image)
{
    struct reference parts;
    split_reference(image, &parts);

    VEC_EACH (const struct vendor, vendor, &component->vendors)
        if (find_digest(vendor, parts.digest))
            return vendor;
    if (matches_any(&component->not_images, parts.path))
        return NULL;
    do {
        for (size_t i = component->vendors.items ? component->vendors.count : 0; i-- > 0;)
            if (matches_any(&component->vendors.items[i].images, parts.path))
                return &component->vendors.items[i];
    } while (drop_suffix(component, parts.path));
    return NULL;
}

bool image_is_likely(const struct component *component, const char *image)
{
    struct reference parts;
    split_reference(image, &parts);
    return matches_any(&component->likely_images, parts.path) &&
           !matches_any(&component->not_images, parts.path);
}

bool image_is_ruled_out(const struct component *component, const char *image)
{
    struct reference parts;
    split_reference(image, &parts);
    return matches_any(&component->not_images, parts.path);
}

static struct version map_tag(const struct vendor *vendor, struct version tag)
{
    struct version release = {0};
    if (!tag.known || vendor->opaque_tags)
        return release;
    if (vendor->tags.count == 0)
        return tag;
    VEC_EACH (const struct tag_range, range, &vendor->tags)
        if (version_within(tag, version_parse(range->name), range->until))
            release = range->release.known ? range->release : tag;
    return release;
}

/* A vendor's next tag holds no older release than its last one. A date is no next tag. */
static struct version release_before(const struct vendor *vendor, struct version tag)
{
    struct version release = {0};
    VEC_EACH (const struct tag_range, range, &vendor->tags)
        if (tag.known && range->until.known && version_compare(range->until, tag) < 0 &&
            tag.major <= range->until.major + 1)
            release = range->release;
    return release;
}

struct release image_release(struct arena *arena, const struct component *component,
                             const char *image)
{
    struct release release = {.vendor = image_vendor(component, image)};
    struct reference parts;
    split_reference(image, &parts);
    bool is_filled_in = !value_unseen(value_mark_placeholders(arena, value_known(parts.tag)));
    struct version tag = is_filled_in ? version_parse(parts.tag) : (struct version){0};

    if (!release.vendor && component->vendors.count > 0)
        release.vendor = &component->vendors.items[0];
    if (!release.vendor) {
        release.version = tag;
        return release;
    }

    const struct known_digest *digest = find_digest(release.vendor, parts.digest);
    release.version = map_tag(release.vendor, tag);
    if (!release.version.known)
        release.at_least = release_before(release.vendor, tag);
    if (digest &&
        (!release.version.known || version_compare(digest->release, release.version) != 0)) {
        release.version = digest->release;
        release.note = arena_printf(arena, "The digest, which decides what runs, is that of %s.",
                                    version_text(arena, digest->release));
    } else if (release.version.known && version_compare(release.version, tag) != 0) {
        release.note = arena_printf(arena, "Tag %s of the %s build holds %s %s.", parts.tag,
                                    release.vendor->name, component->name,
                                    version_text(arena, release.version));
    }
    return release;
}
