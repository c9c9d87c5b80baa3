#include "../config/config_file.h"
#include "drarbac/base/yaml.h"
#include "exec_plugin.h"

static const struct shape shapes[] = {
    {"apiVersion", SHAPE_STRING},
    {"kind", SHAPE_STRING},
    {"status.token", SHAPE_STRING},
    {"status.clientCertificateData", SHAPE_STRING},
    {"status.clientKeyData", SHAPE_STRING},
    {"status.expirationTimestamp", SHAPE_STRING},
    {0},
};

static const cJSON *parse(struct arena *arena, struct bytes output, struct error *error)
{
    static const char name[] = "stdout";
    cJSON *document;
    if (yaml_next(yaml_open(arena, name, output.data, output.length), &document, error) &&
        config_file_check(json_adopt(arena, document), shapes, name, error)) {
        if (cJSON_IsObject(document))
            return document;
        error_set(error, "printed nothing");
    } else {
        error_prefix(error, "printed no ExecCredential");
    }
    return NULL;
}

static bool read_status(const cJSON *status, struct credential *credential, struct error *error)
{
    const char *expiry = json_string(status, "expirationTimestamp");
    struct credential read = {
        .scheme = "Bearer",
        .secret = text_or(json_string(status, "token"), NULL),
        .certificate = bytes_of(json_string(status, "clientCertificateData")),
        .key = bytes_of(json_string(status, "clientKeyData")),
    };

    if (!read.certificate.length != !read.key.length)
        return FAIL(error, "gave only one of clientCertificateData and clientKeyData");
    if (!read.secret && !read.certificate.length)
        return FAIL(error, "gave neither a token nor a client certificate");
    if (read.secret && !fits_in_header(read.secret))
        return FAIL(error, "gave a token that holds a line break or another control character");
    if (expiry && !timestamp_parse(expiry, &read.expires))
        return FAIL(error, "gave an expirationTimestamp that is not an RFC 3339 time");
    *credential = read;
    return true;
}

bool exec_output_read(struct arena *arena, struct bytes output, const char *api_version,
                      struct credential *credential, struct error *error)
{
    const cJSON *document = parse(arena, output, error);
    if (!document)
        return false;
    if (!text_equal(text_or(json_string(document, "kind"), "ExecCredential"), "ExecCredential"))
        return FAIL(error, "printed another kind than ExecCredential");
    if (!text_equal(json_string(document, "apiVersion"), api_version))
        return FAIL(error, "did not answer in %s, the apiVersion that the kubeconfig asks for",
                    api_version);
    return read_status(json_member(document, "status"), credential, error);
}
