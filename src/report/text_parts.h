/* The parts from which the text report is put together. */
#ifndef DRARBAC_REPORT_TEXT_PARTS_H
#define DRARBAC_REPORT_TEXT_PARTS_H

#include "wording.h"

/* The columns at which a paragraph's label and its text begin. */
enum { PAGE_INDENT = 2, PAGE_MARGIN = 12 };

/* page.c: how many columns the text takes on a terminal. */
size_t page_width_of(const char *text, size_t length);

/* text_matrix.c: the table of grants and gaps in resource.k8s.io, if any was asked about. */
void write_matrix(struct page *page, const struct finding *finding);

/* text_finding.c. `saved_command` is left out, as the report will end with it; it may be NULL. */
void write_finding(struct page *page, const struct finding *finding, const char *saved_command);
/* Its component, release and workload, on a line that is left open. */
void write_finding_title(struct page *page, const struct finding *finding);
void write_finding_briefly(struct page *page, const struct finding *finding);
void write_cluster_diagnostics(struct page *page, const struct cluster_report *report,
                               const char *saved_command);
/* Its label and message, without its command. */
void write_diagnostic(struct page *page, const struct diagnostic *diagnostic);
enum tone verdict_tone(enum verdict verdict);
/* The release that runs, or else the one that the user gave; or NULL. */
const char *finding_version(struct arena *arena, const struct finding *finding);

/* text_ending.c */
void write_ending(struct page *page, const struct check_output *output);

/* text_next_step.c. Both writers go on from the line of the totals. */
/* The one command with which the report of a single cluster ends, or NULL. */
const char *report_next_command(const struct cluster_report *report);
void write_next_step(struct page *page, const struct check_output *output);
void write_fleet_steps(struct page *page, const struct check_output *output);

/* text_fleet.c */
void write_fleet_table(struct page *page, const struct check_output *output);
/* Whether its cluster has another of the same component. */
bool finding_has_twin(const struct cluster_report *report, const struct finding *finding);
/* NAMESPACE/NAME of its workload or account, or else its user. */
const char *install_short_name(struct arena *arena, const struct install *install);

/* text_shared.c: tells once what several clusters share. */
void write_shared_findings(struct page *page, const struct cluster_reports *reports);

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
