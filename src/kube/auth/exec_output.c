#include "drarbac/base/secret.h"
#include "drarbac/base/shape.h"
#include "drarbac/base/yaml.h"
#include "exec_plugin.h"

#include <string.h>
#include <strings.h>

static const struct shape shapes[] = {
    {"status.token", SHAPE_STRING},
    {"status.clientCertificateData", SHAPE_STRING},
    {"status.clientKeyData", SHAPE_STRING},
    {"status.expirationTimestamp", SHAPE_STRING},
    {0},
};

/*
 * YAML cannot read all JSON: it refuses a leading tab, "\/" and the two escapes of an emoji. cJSON
 * would cut a string short at a NUL, so such output is left to YAML, which refuses it.
 */
static cJSON *parse_json(struct bytes output)
{
    if (strlen(output.data) != output.length || strstr(output.data, "\\u0000"))
        return NULL;
    return cJSON_ParseWithLengthOpts(output.data, output.length + 1, NULL, true);
}

static const cJSON *parse(struct arena *arena, struct bytes output, struct error *error)
{
    cJSON *document = parse_json(output);
    if ((!document &&
         !yaml_next(yaml_open(arena, "stdout", output.data, output.length), &document, error)) ||
        shape_fault(secret_adopt_json(arena, document), shapes, error)) {
        error_prefix(error, "printed no ExecCredential");
        return NULL;
    }
    if (cJSON_IsObject(document))
        return document;
    error_set(error, "printed nothing");
    return NULL;
}

/* kubectl finds `apiVersion` and `kind` this way, and no other field. The last one wins. */
static const cJSON *member_in_any_case(const cJSON *document, const char *key)
{
    const cJSON *found = NULL;
    for (const cJSON *member = document->child; member; member = member->next)
        if (strcasecmp(member->string, key) == 0 && !cJSON_IsNull(member))
            found = member;
    return found;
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
    const cJSON *kind = member_in_any_case(document, "kind");
    if (kind && !(cJSON_IsString(kind) &&
                  text_equal(text_or(kind->valuestring, "ExecCredential"), "ExecCredential")))
        return FAIL(error, "printed another kind than ExecCredential");
    if (!text_equal(cJSON_GetStringValue(member_in_any_case(document, "apiVersion")), api_version))
        return FAIL(error, "did not answer in %s, the apiVersion that the kubeconfig asks for",
                    api_version);
    return read_status(json_member(document, "status"), credential, error);
}
