#include "config_file.h"

#include "drarbac/base/file.h"
#include "drarbac/base/text.h"
#include "drarbac/base/yaml.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_LIMIT = 64 << 20, LONGEST_SHOWN_PATH = 300 };

bool config_file_is_absent(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

const char *config_file_in_home(struct arena *arena, const char *name)
{
    const char *home = getenv("HOME");
    return text_is_empty(home) ? NULL : arena_printf(arena, "%s/.kube/%s", home, name);
}

static bool read_as(struct arena *arena, const char *path, const char *name, struct bytes *content,
                    struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "cannot read %s: %s", name, strerror(errno));
        return FAIL_HINT(error, "give the path of a readable file there");
    }

    struct buf text = {.secret = arena->secret};
    bool complete = file_read_descriptor(descriptor, name, FILE_LIMIT, &text, error);
    close(descriptor);
    if (complete) {
        content->length = text.length;
        content->data = buf_take(&text, arena);
    }
    return complete;
}

bool config_file_read(struct arena *arena, const char *path, const char *role,
                      struct bytes *content, struct error *error)
{
    if (strlen(path) > LONGEST_SHOWN_PATH || strpbrk(path, "\n{"))
        return config_file_read_secret(arena, path, role, content, error);
    return read_as(arena, path, arena_printf(arena, "%s %s", role, path), content, error);
}

bool config_file_read_secret(struct arena *arena, const char *path, const char *role,
                             struct bytes *content, struct error *error)
{
    return read_as(arena, path, arena_printf(arena, "the file named as %s", role), content, error);
}

bool config_file_check(const cJSON *document, const struct shape *shapes, const char *file,
                       struct error *error)
{
    const cJSON *fault = shape_fault(document, shapes, error);
    if (fault)
        error_prefix(error, "%s:%d", file, yaml_line(fault));
    return !fault;
}
