/* What a credential plugin prints. */
#include "../../src/kube/auth/exec_plugin.h"
#include "../../src/kube/config/pem.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes output = {arena_strndup(&arena, (const char *)data, size), size};
    struct credential credential;
    struct error error;

    if (exec_output_read(&arena, output, "client.authentication.k8s.io/v1", &credential, &error)) {
        assert(credential.secret ? fits_in_header(credential.secret) : credential.key.length > 0);
        pem_expired_on(&arena, credential.certificate);
    } else {
        /* The seeds' tokens and keys hold this word. */
        assert(!strstr(error.message, "SECRET"));
    }
    arena_free(&arena);
    return 0;
}
