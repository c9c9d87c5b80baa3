#include "writers.h"

const struct format format_table[] = {
    {.name = "",
     .check = check_as_text,
     .grants = grants_as_text,
     .patch = patch_as_yaml,
     .requirements = requirements_as_text},
    {.name = "wide", .check = check_as_wide_text, .grants = grants_as_wide_text},
    {.name = "table", .requirements = requirements_as_text},
    {.name = "json",
     .check = check_as_json,
     .grants = grants_as_json,
     .patch = patch_as_json,
     .requirements = requirements_as_json},
    {.name = "yaml",
     .check = check_as_yaml,
     .grants = grants_as_yaml,
     .patch = patch_as_yaml,
     .requirements = requirements_as_yaml},
    {.name = "sarif", .check = check_as_sarif},
    {.name = "junit", .check = check_as_junit},
    {.name = "markdown", .check = check_as_markdown},
    {.name = "helm-values", .patch = patch_as_helm_values, .is_values = true},
    {.name = "terraform", .patch = patch_as_terraform},
    {.name = "rules", .requirements = requirements_as_rules, .is_for_one_component = true},
    {.name = "rbac", .requirements = requirements_as_rbac, .is_for_one_component = true},
    {0},
};

const struct format *format_named(const char *name)
{
    for (const struct format *format = format_table; format->name; format++)
        if (text_equal(format->name, text_or(name, "")))
            return format;
    return NULL;
}
