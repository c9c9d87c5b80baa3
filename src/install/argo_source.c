/* What all sources of an Application share. */
#include "argo.h"

#include <string.h>

/* A name does not say whether it is a branch, so only these two forms count as pinned. */
static bool is_pinned(const char *revision)
{
    size_t length = strlen(revision);

    return (length >= 7 && strspn(revision, "0123456789abcdef") == length) ||
           version_parse(revision).known || text_starts_with(revision, "refs/tags/") ||
           strpbrk(revision, "*<>^~");
}

const char *argo_locate(struct draft *draft, const cJSON *source, const char *relative)
{
    const char *revision = draft_text(draft, source, "targetRevision");

    return draft_locate(draft, json_string(source, "repoURL"),
                        revision && is_pinned(revision) ? revision : NULL, relative);
}

const char *argo_expand(struct draft *draft, const char *text)
{
    struct buf result = {0};

    for (const char *dollar; (dollar = strchr(text, '$'));) {
        bool has_braces = dollar[1] == '{';
        const char *start = dollar + 1 + has_braces;
        size_t length = strspn(start, VARIABLE_CHARACTERS);
        const char *name = arena_strndup(draft->arena, start, length);
        const char *value = dollar[1] == '$'                      ? "$"
                            : text_equal(name, "ARGOCD_APP_NAME") ? draft->recipe->name
                            : text_equal(name, "ARGOCD_APP_NAMESPACE")
                                ? json_string(draft->spec, "destination.namespace")
                                : NULL;
        if (!value)
            DRAFT_REFUSE(draft, "it uses the variable $%s, whose value only Argo CD has", name);
        buf_append(&result, text, (size_t)(dollar - text));
        buf_add(&result, text_or(value, ""));
        text = start + length + (dollar[1] == '$' || (has_braces && start[length] == '}'));
    }
    buf_add(&result, text);
    return buf_take(&result, draft->arena);
}
