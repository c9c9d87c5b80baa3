/* The parts from which the text report is put together. */
#ifndef DRARBAC_REPORT_TEXT_PARTS_H
#define DRARBAC_REPORT_TEXT_PARTS_H

#include "wording.h"

#include "drarbac/base/map.h"

/* The columns at which a paragraph's label and its text begin. */
enum { PAGE_INDENT = 2, PAGE_MARGIN = 12 };

/* page.c: how many columns the text takes on a terminal. */
size_t page_width_of(const char *text, size_t length);

/* text_matrix.c: the table of grants and gaps, if it has anything to show. */
void write_matrix(struct page *page, const struct finding *finding);

/* text_finding.c. What the ending tells, and the rest leaves out. NULL or zeroed is nothing. */
struct told {
    struct map diagnostics; /* by address */
    const char *command;
};
void told_add(struct arena *arena, struct told *told, const struct diagnostic *diagnostic);
bool told_has(const struct told *told, const struct diagnostic *diagnostic);

void write_finding(struct page *page, const struct cluster_report *report,
                   const struct finding *finding, const struct told *told);
/* Its component, release and workload, on a line that is left open. */
void write_finding_title(struct page *page, const struct finding *finding);
void write_finding_briefly(struct page *page, const struct cluster_report *report,
                           const struct finding *finding);
void write_cluster_diagnostics(struct page *page, const struct cluster_report *report,
                               const struct told *told);
/* Its label and message, without its command. */
void write_diagnostic(struct page *page, const struct diagnostic *diagnostic);
/* Only with -o wide. */
void write_location(struct page *page, const char *label, struct location location);
enum tone diagnostic_tone(const struct diagnostic *diagnostic);
enum tone verdict_tone(enum verdict verdict);
/* The release that runs, or else the one that the user gave; or NULL. */
const char *finding_version(struct arena *arena, const struct finding *finding);

/* text_totals.c: the verdict and the totals. */
void write_totals(struct page *page, const struct check_output *output);
/* A sentence or two with no margin, to the end of their line. */
void write_line(struct page *page, const char *text);

/* text_fleet.c */
void write_fleet_table(struct page *page, const struct check_output *output);
/* Whether its cluster has another of the same component. */
bool finding_has_twin(const struct cluster_report *report, const struct finding *finding);
/* NAMESPACE/NAME of its workload or account, or else its user. */
const char *install_short_name(struct arena *arena, const struct install *install);

/* text_commands.c: commands for the clusters of a fleet. A zeroed list is empty. */
struct cluster_command {
    const char *context;
    const char *command;
};

struct cluster_commands {
    struct cluster_command *items;
    size_t count;
    size_t capacity;
};

/* On a terminal, many that differ only in their context become one loop. */
void write_cluster_commands(struct page *page, size_t indent,
                            const struct cluster_commands *commands);

#endif
