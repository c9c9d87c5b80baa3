#include "pem.h"

#include "config_file.h"
#include "drarbac/base/buf.h"

#include <dirent.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool pem_is_given(const struct pem_source *source)
{
    return source->path || source->base64;
}

bool pem_load(struct arena *arena, const struct pem_source *source, struct bytes *pem,
              struct error *error)
{
    const char *field = source->field;
    if (source->path && source->base64) {
        error_set(error, "the kubeconfig gives both %s and %s-data", field, field);
        return FAIL_HINT(error, "remove one of them");
    }
    if (source->base64)
        return base64_decode(arena, source->base64, pem) ||
               FAIL(error, "%s-data must be base64", field);
    if (!source->path)
        return true;
    return text_ends_with(field, "key")
               ? config_file_read_secret(arena, source->path, field, pem, error)
               : config_file_read(arena, source->path, field, pem, error);
}

bool pem_has_certificate(struct bytes pem)
{
    return pem.length && strstr(pem.data, "-----BEGIN CERTIFICATE-----");
}

const char *pem_expired_on(struct arena *arena, struct bytes pem)
{
    if (!pem.length)
        return NULL;

    /* Without a password to try, OpenSSL would ask the terminal for one. */
    char no_password[] = "";
    BIO *input = must_allocate(BIO_new_mem_buf(pem.data, (int)pem.length));
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, no_password);
    const ASN1_TIME *end = certificate ? X509_get0_notAfter(certificate) : NULL;
    const char *day = NULL;
    struct tm parts;
    if (end && X509_cmp_current_time(end) < 0 && ASN1_TIME_to_tm(end, &parts))
        day = arena_printf(arena, "%d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1,
                           parts.tm_mday);
    X509_free(certificate);
    BIO_free(input);
    ERR_clear_error();
    return day;
}

static bool add_roots_from_file(const char *path, struct buf *roots)
{
    struct arena scratch = {0};
    struct stat status;
    struct bytes pem;
    struct error ignored;
    bool found = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                 config_file_read(&scratch, path, "roots", &pem, &ignored) &&
                 pem_has_certificate(pem);
    if (found)
        buf_printf(roots, "%s\n", pem.data);
    arena_free(&scratch);
    return found;
}

/* OpenSSL would read only files with hashed names; Go reads them all. */
static void add_roots_from_folder(struct arena *arena, const char *path, struct buf *roots)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        add_roots_from_file(arena_printf(arena, "%s/%s", path, entry->d_name), roots);
    closedir(folder);
}

struct system_roots pem_system_roots(struct arena *arena)
{
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Alpine, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* Fedora */
        "/etc/ssl/ca-bundle.pem",                            /* openSUSE */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* RHEL */
        "/etc/ssl/cert.pem",                                 /* macOS */
    };
    static const char usual_folder[] = "/etc/ssl/certs";
    const char *file = text_or(getenv("SSL_CERT_FILE"), NULL);
    const char *folders = getenv("SSL_CERT_DIR");
    struct system_roots roots = {0};
    struct buf pem = {0};

    if (file)
        add_roots_from_file(file, &pem);
    for (size_t i = 0; !file && i < COUNT_OF(bundles); i++)
        if (add_roots_from_file(bundles[i], &pem))
            break;

    if (!text_is_empty(folders)) {
        struct strings paths = text_split(arena, folders, ':');
        for (size_t i = 0; i < paths.count; i++)
            add_roots_from_folder(arena, paths.items[i], &pem);
    } else if (!config_file_is_absent(usual_folder)) {
        roots.hashed_folder = usual_folder;
    }
    roots.pem = bytes_of(buf_take(&pem, arena));
    return roots;
}
