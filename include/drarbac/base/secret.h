/*
 * Memory that holds credentials. It is overwritten before it is released, so that a core dump or a
 * later bug cannot show them. For a `struct buf`, set its `secret`.
 */
#ifndef DRARBAC_BASE_SECRET_H
#define DRARBAC_BASE_SECRET_H

#include "drarbac/base/json.h"

/* Zeroes the bytes in a way that the compiler may not leave out. */
void secret_wipe(void *bytes, size_t length);
/* A new arena that is wiped and freed when `owner` is freed. */
struct arena *secret_arena(struct arena *owner);
/* As json_adopt(), but the tree's strings are wiped before it is deleted. */
cJSON *secret_adopt_json(struct arena *arena, cJSON *tree);

#endif
