/* Gathers a log entry that an export spreads over many lines, so that it can be parsed as one. */
#ifndef DRARBAC_LOGS_GATHER_H
#define DRARBAC_LOGS_GATHER_H

#include "drarbac/base/buf.h"

enum entry_form { ENTRY_NONE, ENTRY_OBJECT, ENTRY_ROW, ENTRY_YAML };

/* A zeroed one waits for an entry. Its owner frees `text`, and sets the limit on it. */
struct gatherer {
    struct buf text;
    enum entry_form form;
    size_t indent;       /* of the entry's members */
    size_t table_indent; /* of the key under which a table's rows are; 0 outside a table */
};

/* A line without its end. `text` is past the indent. */
struct log_line {
    size_t indent;
    const char *text;
    size_t length;
};

/* Whether it must see the next line, even one without a marker. */
bool gatherer_is_busy(const struct gatherer *gatherer);
/* Whether the entry in hand ended before this line. */
bool gatherer_ends_before(const struct gatherer *gatherer, struct log_line line);
/* Adds the line if it begins or continues an entry. False if it stands alone. */
bool gatherer_take(struct gatherer *gatherer, struct log_line line);
/* Ends the entry, if there is one, and leaves it in `text` as a line of JSON. */
void gatherer_end(struct gatherer *gatherer);

#endif
