/* What the parts of an application's controller share. controller.c is the state machine;
 * the other files each answer one of its questions. */
#pragma once
#include "resources/common/decision.h"
#include "resources/run/cause.h"
#include "spark/conf/option.h"

#define MAX_ERROR 4096
#define APP_EVENT(self, warning, reason, format, ...)                                              \
    decision_event((self)->out, warning, "SparkApplication" reason, "SparkApplication %s " format, \
                   (self)->name, ##__VA_ARGS__)

typedef struct {
    const view_t *view;
    decision_t *out;
    const json_t *spec, *stored; /* `stored` is the status as it was. */
    const char *name;
    const char *id;      /* Of the stored status; empty before the first submission. */
    state_t state;       /* As stored. */
    const pod_t *driver; /* Of that submission, perhaps gone; or NULL. */
    bool edit_refused;   /* The spec is invalid, and the run goes on with an earlier one. */
    /* The attempt has ended, and nothing of it may go until its SparkRun is stored. */
    bool is_recording;
    bool awaits_log; /* Until the log is read, it is not known whether memory grows. */
    json_t *memory;  /* The member of that name of the ended attempt's SparkRun, or NULL. */
} attempt_t;

/* Whether a submission can be under way in this state, or have a result that status lacks. */
bool attempt_may_be_submitting(const attempt_t *self);

bool attempt_owns(const attempt_t *self, const pod_t *pod);
/* Sets the new state, and errorMessage, which NULL clears. */
void attempt_move(attempt_t *self, state_t state, const char *error);
/* Moves on, and forgets the attempt's pods. */
void attempt_reset(attempt_t *self, state_t state);
const char *attempt_error(const attempt_t *self) NEVER_NULL;
/* The value in force; see option_value. */
int64_t attempt_option(const attempt_t *self, opt_t option);

/* Follows the driver of an active application, to a new state if need be. */
void driver_track(attempt_t *self);
/* Brings executorState in line with the pods, for the new state. */
void executors_track(attempt_t *self);
/* Notes the executor in status.failedExecutor, if it is the first that has failed. */
void failed_executor_note(attempt_t *self, const pod_t *pod);
/* Asks for that executor's log, and adds it. */
void failed_executor_read(attempt_t *self);
/* Whether the job asks for executors and none has ever started. */
bool executors_are_awaited(const attempt_t *self);
void conditions_set(attempt_t *self, state_t state);
/* Lists the dependents for the new state, and shows the UI in status. */
void dependents_decide(attempt_t *self);

/* For an attempt that has ended: asks for its log and its SparkRun, and works out what grows. */
void recording_decide(attempt_t *self);

/* Gives status the result of a submission. */
void submission_take_result(attempt_t *self, const json_t *result);
/* Asks for a submission, unless the application must wait, can never fit its queue, or is no longer
 * wanted. */
void submission_ask(attempt_t *self);
/* Asks for a submission that only finds out what became of the last one, if that is not known.
 * Returns whether it did. */
bool submission_settle(attempt_t *self);

/* Acts on an edit since the last submission. Returns whether that settles this decision. */
bool edit_handle(attempt_t *self);
/* Notes in status which version of the spec the submission stands for. */
void edit_record(attempt_t *self);

/* Deletes the application's pods. Returns whether a driver still exists; executors need only be
 * on their way out. */
bool teardown_attempt(attempt_t *self);
/* Deletes the pods of earlier attempts, which a driver that lingered can have made. */
void teardown_superseded(attempt_t *self);
/* A driver with no SparkContext does not know of its early executors. This deletes those that gave
 * up waiting for it, and after the verdict the rest. */
void teardown_early_executors(attempt_t *self);
/* For an application that is being deleted, and that a finalizer keeps. */
void teardown_deleted(attempt_t *self);
/* For a failed attempt: deletes its pods if Piezo ended it, as on a timeout. */
void teardown_given_up(attempt_t *self);
/* For an attempt with a verdict: deletes the Services that Spark needed. */
void teardown_services(attempt_t *self);
/* For a finished application: stops what outlives Spark's container, once that is due. Returns
 * whether anything does. */
bool teardown_sidecars(attempt_t *self);

/* For an active attempt: replaces the pods that the webhook missed. */
void gate_decide(attempt_t *self);

/* Adds and removes the driver's finalizer, and gives a restored driver its owner. */
void guard_driver(attempt_t *self);

/* The error of a timeout that has passed, which the caller frees. Otherwise NULL, after asking to
 * be woken for the next. */
char *timeouts_check(attempt_t *self, const pod_t *pod);

/* The error if the driver, or else every executor, cannot start and has had its time. Otherwise
 * NULL, after asking to be woken when that time is over. The caller frees it. */
char *stuck_check(attempt_t *self, const pod_t *driver);

/* Updates the new status's counters for a run that has just ended in `state`. `pod` is the driver,
 * or NULL if the run timed out or nothing is known of it. */
void restart_count_run(attempt_t *self, state_t state, const pod_t *pod);
/* How long the next run waits after a success under the policy Always, by this status. */
int64_t restart_rerun_delay(const attempt_t *self, const json_t *status);
/* When a FAILING or SUBMISSION_FAILED application may try again, or 0 if it may not. */
int64_t restart_retry_at(const attempt_t *self);
/* Whether this option, which repeats a failed run, may do so. Under the policy Never
 * a repeat can do harm, so there only the application's own annotation counts. */
bool restart_allows(const attempt_t *self, opt_t option);
/* When a finished application expires, or 0. */
int64_t restart_expires_at(const attempt_t *self);
/* Whether the pods stay in this final state. */
bool restart_retains(const attempt_t *self, state_t state);
