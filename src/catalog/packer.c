/*
 * A program of the build, and no part of the plugin. It prints the YAML files that it is given in
 * the form that yaml_unpack() reads, so that the plugin need not parse its catalog at every start.
 */
#include "drarbac/base/file.h"
#include "drarbac/base/yaml_pack.h"
#include "drarbac/catalog/catalog.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct buf packed = {0};
    struct error error;
    bool done = true;

    for (int i = 1; done && i < argc; i++) {
        struct buf text = {0};
        done = file_read(argv[i], CATALOG_MAX_BYTES, &text, &error) &&
               yaml_pack(&packed, argv[i], buf_text(&text), text.length, &error);
        buf_free(&text);
    }
    if (done && (fwrite(buf_text(&packed), 1, packed.length, stdout) < packed.length ||
                 fflush(stdout) != 0))
        done = FAIL(&error, "cannot write the packed catalog");
    if (!done)
        (void)fprintf(stderr, "error: %s\n", error.message);
    buf_free(&packed);
    return done ? 0 : 1;
}
