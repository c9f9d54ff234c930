/* An application's jobs, of which it has one at a time, and what their results mean for it. */
#pragma once
#include "reconciler/dispatcher.h"
#include "reconciler/store/record.h"

/* Its argument is the reconciler. */
extern const dispatcher_handler_t jobs_handler;

/* Sends the job that the decision asks for, or queues the record for a submitter. `has_turn` says
 * that the record has just come from that queue. */
void jobs_start(record_t *record, const view_t *view, const decision_t *decision, bool has_turn);
/* The result that the application's status has yet to show, or NULL. */
const json_t *jobs_pending_result(record_t *record, const json_t *app);
