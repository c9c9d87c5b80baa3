#include "drarbac/report/installed.h"

void report_write_context(struct page *page, const char *context, const char *server)
{
    page_paragraph(page, TONE_STRONG, "Context",
                   arena_printf(page->arena, "%s (%s)", text_or(context, "none"), server));
    page_newline(page);
}

static void write_grants(struct page *page, const struct permissions *grants)
{
    struct permissions reads = {0};
    struct permissions writes = {0};

    VEC_EACH (const struct permission, permission, grants) {
        struct permissions *list = verb_is_read(permission->verb) ? &reads : &writes;
        *VEC_PUSH(page->arena, list) = *permission;
    }
    if (reads.count > 0)
        page_paragraph(page, TONE_PLAIN, "Reads", permissions_in_prose(page->arena, &reads));
    if (writes.count > 0)
        page_paragraph(page, TONE_DOUBT, "WRITES", permissions_in_prose(page->arena, &writes));
}

void report_write_gains(struct page *page, const struct plan *plan)
{
    VEC_EACH (const struct patch, patch, &plan->patches) {
        page_paragraph(page, TONE_STRONG, "Grant to",
                       account_text(page->arena, patch->principal->account));
        write_grants(page, &patch->grants);
        page_newline(page);
    }
}

void report_write_installed(struct page *page, const struct installed_patches *patches)
{
    VEC_EACH (const struct installed_patch, patch, patches) {
        bool is_removable = patch_is_removable(patch);
        page_paragraph(page, is_removable ? TONE_DOUBT : TONE_STRONG,
                       is_removable ? "Remove" : "Keep",
                       patch->part ? arena_printf(page->arena, "%s (%s)", patch->name, patch->part)
                                   : patch->name);
        page_paragraph(
            page, TONE_PLAIN, "State",
            arena_printf(page->arena, "%s. %s", patch_state_name(patch->state), patch->reason));
        write_grants(page, &patch->grants);
        page_newline(page);
    }
}
