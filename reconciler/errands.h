/* The calls that a decision asks for. Each answer goes into the store, so the next pass sees it
 * before the feed does; a failure sets the time of the next try. */
#pragma once
#include "reconciler/store/record.h"

/* The request's function gets the errand, and ends it or launches it again. */
void errand_launch(errand_t *errand, kube_request_t request);
/* Ends it, and asks for a pass. */
void errand_destroy(errand_t **errand_p);

/* The decision's events follow if the write succeeds. */
void errands_write_status(record_t *record, const decision_t *decision);
void errands_save_baseline(record_t *record);
/* Brings the application's drivers into the store, whatever the feed has shown. */
void errands_list_drivers(record_t *record, int64_t generation);
void errands_act(record_t *record, const action_t *action);
/* Status shows all that the last pass made of the pods that were gone then. */
void errands_drop_reported_pods(record_t *record);
