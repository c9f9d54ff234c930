/* How many submitters to run. */
#pragma once
#include "common/settings/settings.h"

/* The memory limit of our control group in bytes, or INT64_MAX. */
int64_t pool_memory_limit(void);
/* One for each job of the backlog, between --submitters and what the flags and the memory allow. */
int64_t pool_size(const settings_t *settings, int64_t backlog, int64_t memory_limit);
