/* Paths. */
#include "input.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_shown(const struct input *input, const char *real)
{
    if (!path_is_within(real, input->current_folder))
        return real;
    const char *rest = real + strlen(input->current_folder);
    if (!*rest)
        return ".";
    return rest[1] == '-' ? arena_printf(input->arena, ".%s", rest) : rest + 1;
}

struct strings path_entries(struct arena *arena, const char *folder)
{
    struct strings entries = {0};
    DIR *stream = opendir(folder);

    if (!stream)
        return entries;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            strings_add(arena, &entries, path_join(arena, folder, entry->d_name));
    closedir(stream);
    strings_sort(&entries);
    return entries;
}

bool store_path_is_manifest(const char *path)
{
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml") ||
           text_ends_with(path, ".json");
}
