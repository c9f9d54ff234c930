/* Feeds one subscriber, the reconciler: numbered messages, paced by its credit. The watcher keeps
 * no objects, so each new subscription lists everything again. */
#pragma once
#include "proto/process.h"

void *feed_start(const process_t *process, err_t *err);
void feed_destroy(void *arg);
