/* Offers its free places to every reconciler that it can reach, and runs the jobs that the leader
 * sends: many native ones at once, beside at most one JVM. It holds nothing that a repeated job
 * could not rebuild. */
#pragma once
#include "proto/process.h"

void *worker_start(const process_t *process, err_t *err);
void worker_drain(void *arg);
void worker_destroy(void *arg);
