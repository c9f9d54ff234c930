/* The reconciler's metrics, its log of transitions, and its notes for the tap. Counters count the
 * transitions that this process saw as leader, so a restart replays nothing. Gauges are counted
 * from the store when they are asked for, so they cannot drift. */
#pragma once
#include "reconciler/store/record.h"

typedef struct measures measures_t;

measures_t *measures_new(struct reconciler *reconciler, err_t *err);
void measures_destroy(measures_t **self_p);

/* At each pass. */
void measures_seen(measures_t *self, record_t *record);
void measures_transition(measures_t *self, const record_t *record, state_t from);
void measures_pod(measures_t *self, const record_t *record, const pod_t *before,
                  const pod_t *after);
/* `result` is NULL for a lost job. */
void measures_job(measures_t *self, const json_t *result, int64_t took_ms);
/* Before a scrape. */
void measures_update(measures_t *self);
/* Sends "stats" to the tap, if anyone reads it. */
void measures_publish(measures_t *self);
