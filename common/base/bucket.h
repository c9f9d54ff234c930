/* A token bucket. Set the first two fields; it starts full. */
#pragma once
#include "common/base/mem.h"

typedef struct {
    double rate; /* Tokens a second. 0 means no limit. */
    double size;
    double spent;
    int64_t updated;
} bucket_t;

/* Takes a token and returns 0, or returns the milliseconds until there is one. */
int64_t bucket_take(bucket_t *self, int64_t now_ms);
