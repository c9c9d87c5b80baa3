/* Reads logs piece by piece, and counts the denials in them. It keeps at most a few lines. */
#ifndef DRARBAC_LOGS_READER_H
#define DRARBAC_LOGS_READER_H

#include "drarbac/base/error.h"
#include "drarbac/logs/evidence.h"

enum {
    /* An audit event may hold an object twice, and etcd stores objects of up to 1.5 MiB. */
    LOG_MAX_LINE_BYTES = 4 << 20,
    /* Denials differ if their users or their permissions do. */
    LOG_MAX_DISTINCT_DENIALS = 10000,
};

/* The counts of any number of logs. It ends with its arena. */
struct log_tally;

struct log_tally *log_tally_open(struct arena *arena);
/* What has been counted so far, in the tally's arena. */
struct evidence log_tally_evidence(const struct log_tally *tally);

/* One log that is being read. Several may add to one tally in turns. */
struct log_reader;

struct log_reader *log_reader_open(struct log_tally *tally);
/*
 * Takes the next bytes, which may end anywhere. It fails if a limit is passed, and must then only
 * be closed; what was counted before stays in the tally. No error quotes the log.
 */
MUST_CHECK bool log_reader_feed(struct log_reader *reader, const char *bytes, size_t length,
                                struct error *error);
/* Says that the log has ended, so that a last line without a line break counts too. */
MUST_CHECK bool log_reader_finish(struct log_reader *reader, struct error *error);
/* Releases the reader. Without log_reader_finish(), an unfinished line is dropped. */
void log_reader_close(struct log_reader *reader);

#endif
