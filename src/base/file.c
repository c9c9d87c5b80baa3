#include "drarbac/base/file.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/base/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_size(const char *name, size_t limit, struct error *error)
{
    return FAIL(error, "%s is larger than the limit of %zu MiB", name, limit >> 20);
}

static bool read_all(int descriptor, const char *name, size_t limit, struct buf *content,
                     struct error *error)
{
    char chunk[16384];
    while (interrupt_await_input(descriptor)) {
        ssize_t count = read(descriptor, chunk, sizeof chunk);
        if (count == 0)
            return true;
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return FAIL(error, "cannot read %s: %s", name, strerror(errno));
        if ((size_t)count > limit - content->length)
            return refuse_size(name, limit, error);
        buf_append(content, chunk, (size_t)count);
        if (content->secret)
            secret_wipe(chunk, (size_t)count);
    }
    return FAIL(error, "interrupted");
}

bool file_read_descriptor(int descriptor, const char *name, size_t limit, struct buf *content,
                          struct error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size > limit)
        return refuse_size(name, limit, error);
    if (read_all(descriptor, name, limit, content, error))
        return true;
    buf_free(content);
    return false;
}

bool file_read(const char *path, size_t limit, struct buf *content, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    bool complete = file_read_descriptor(descriptor, path, limit, content, error);
    close(descriptor);
    return complete;
}
