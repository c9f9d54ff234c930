/* Time, in milliseconds. */
#pragma once
#include "common/base/mem.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)

/* Since the Unix epoch. It can step, so use it only for times that are stored or shown. */
int64_t clock_wall(void);
/* Since boot. It never steps, and it counts time spent frozen or suspended. */
int64_t clock_steady(void);

typedef struct {
    char text[40];
} timestamp_t;

/* RFC 3339 in UTC: whole seconds, or with the six decimals that a Lease needs. */
timestamp_t clock_format(int64_t wall_ms);
timestamp_t clock_format_fine(int64_t wall_ms);
/* Reads RFC 3339. NULL or bad text gives 0. */
int64_t clock_parse(const char *text);

/* `first_ms`, doubled for each failure after the first, up to `longest_ms`. */
int64_t clock_backoff(int failures, int64_t first_ms, int64_t longest_ms);
