/* The state machine of a SparkApplication. A decision makes at most one transition, so clients see
 * every state. docs/lifecycle.md has the diagram. */
#include "resources/application/controller.h"

#include "common/base/clock.h"
#include "resources/application/attempt.h"
#include "resources/application/memory.h"
#include "spark/model/submission_id.h"

#include <string.h>

static void start_suspending(attempt_t *self)
{
    /* A submission may have used the next id unseen. Recording that id keeps it from being used
     * again. */
    bool untouched =
        self->state == STATE_NEW && jx_int(self->view->object, "metadata.generation", 0) <= 1;
    if (attempt_may_be_submitting(self) && !untouched)
        jx_set_str(self->out->status, "submissionID",
                   submission_id_next(self->view->object, &self->view->hash).text);
    attempt_move(self, STATE_SUSPENDING, NULL);
    APP_EVENT(self, true, "Suspending", "is suspending");
}

static void finish(attempt_t *self, state_t state)
{
    const char *note = state == STATE_FAILED ? jx_str(self->memory, "note") : NULL;
    AUTO_STR error = xasprintf("%s%s%s", attempt_error(self), note ? "; " : "", str_or(note, ""));
    attempt_move(self, state, error);
    if (self->view->history.record != RECORD_OFF) {
        AUTO_STR run = names_run(self->name, self->id);
        jx_set_str(self->out->status, "runName", run);
    }
    if (!jx_str(self->stored, "terminationTime"))
        jx_set_str(self->out->status, "terminationTime", clock_format(self->view->now).text);
    if (state == STATE_COMPLETED)
        APP_EVENT(self, false, "Completed", "completed");
    else
        APP_EVENT(self, true, "Failed", "failed: %s", error);
    if (state == STATE_COMPLETED && jx_str(self->memory, "note"))
        APP_EVENT(self, true, "MemoryShort", "succeeded, but %s", jx_str(self->memory, "note"));
}

static void submit_when_clear(attempt_t *self)
{
    if (jx_true(self->spec, "suspend"))
        start_suspending(self);
    else if (!teardown_attempt(self))
        submission_ask(self);
}

/* A restored application with no status may have finished long ago. Velero writes the status a
 * moment later if it was asked to, so nothing is written here that could get in its way. */
static void in_new(attempt_t *self)
{
    if (!jx_true(self->view->object, "metadata.restored") ||
        str_eq(jx_str(self->spec, "restartPolicy.type"), "Always")) {
        submit_when_clear(self);
        return;
    }
    self->out->notice_reason = "SparkApplicationRestored";
    self->out->notice = xasprintf(
        "SparkApplication %s was restored with no status, so it may have run already. It waits for "
        "its status, or for a new value of the annotation piezo/rerun, which `sparkctl rerun` sets",
        self->name);
}

static void in_active(attempt_t *self)
{
    if (jx_true(self->spec, "suspend") && !(self->driver && pod_has_ended(self->driver)))
        start_suspending(self);
    else
        driver_track(self);
}

static void in_succeeding(attempt_t *self)
{
    int64_t delay = restart_rerun_delay(self, self->stored);
    int64_t due = clock_parse(jx_str(self->stored, "terminationTime")) + delay;
    if (!str_eq(jx_str(self->spec, "restartPolicy.type"), "Always"))
        finish(self, STATE_COMPLETED);
    else if (delay && self->view->now < due && !jx_true(self->spec, "suspend"))
        decision_wake(self->out, due);
    else
        attempt_reset(self, STATE_PENDING_RERUN);
}

static bool grows_now(const attempt_t *self)
{
    return jx_true(self->memory, "retried");
}

/* Such a retry costs no attempt. */
static void retry_with_more_memory(attempt_t *self)
{
    static const char *const counters[] = {"executionAttempts", "failedRuns"};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        jx_set(self->out->status, counters[i],
               json_integer(max64(jx_int(self->stored, counters[i], 0), 1) - 1));
    APP_EVENT(self, true, "MemoryGrown", "will run again: %s", jx_str(self->memory, "note"));
    attempt_reset(self, STATE_PENDING_RERUN);
}

/* Only a final state may follow, since that removes nothing. */
static void while_recording(attempt_t *self)
{
    bool may_grow = self->awaits_log ? memory_ceiling(self->view->object, self->view->settings) > 0
                                     : grows_now(self);
    bool has_failed =
        self->state == STATE_SUBMISSION_FAILED || (self->state == STATE_FAILING && !may_grow);
    if (self->state == STATE_SUCCEEDING &&
        !str_eq(jx_str(self->spec, "restartPolicy.type"), "Always"))
        finish(self, STATE_COMPLETED);
    else if (has_failed && !restart_retry_at(self))
        finish(self, STATE_FAILED);
}

static void in_failure(attempt_t *self)
{
    if (grows_now(self)) {
        retry_with_more_memory(self);
        return;
    }
    int64_t due = restart_retry_at(self);
    if (self->state == STATE_FAILING)
        teardown_given_up(self);
    if (!due) {
        finish(self, STATE_FAILED);
    } else if (self->view->now < due && !jx_true(self->spec, "suspend")) {
        decision_wake(self->out, due);
    } else if (self->state == STATE_SUBMISSION_FAILED) {
        submit_when_clear(self);
    } else {
        attempt_reset(self, STATE_PENDING_RERUN);
    }
}

static void in_final(attempt_t *self)
{
    const view_t *view = self->view;
    int64_t expiry = restart_expires_at(self);
    /* The schedule's write does not wake its run, so the run looks again, less and less often. */
    if (expiry && view->now >= expiry && view->parent_awaits) {
        int64_t waited = view->now - clock_parse(jx_str(self->stored, "terminationTime"));
        expiry = view->now + min64(max64(waited, SECOND_MS), MINUTE_MS);
    }
    /* A tool that tracks the application would create it again, and so run it again. Only the pods
     * of such an application expire. */
    if (expiry && view->now >= expiry && !jx_true(view->object, "metadata.tracked")) {
        decision_act(self->out, (action_t){ACTION_DELETE_RESOURCE, self->name,
                                           jx_str(view->object, "metadata.uid"),
                                           jx_str(view->object, "metadata.resourceVersion"),
                                           .kind = &KIND_APPLICATION});
        return;
    }
    if (expiry > view->now)
        decision_wake(self->out, expiry);
    if (!restart_retains(self, self->state))
        teardown_attempt(self);
    else if (!teardown_sidecars(self) && self->state == STATE_FAILED)
        teardown_given_up(self);
}

static void in_invalidating(attempt_t *self)
{
    static const char *const forgotten[] = {"submissionAttempts", "executionAttempts", "failedRuns",
                                            "shortRuns", "lastSubmissionAttemptTime"};
    for (size_t i = 0; i < COUNT_OF(forgotten); i++)
        json_object_del(self->out->status, forgotten[i]);
    attempt_reset(self, STATE_PENDING_RERUN);
}

static void in_suspending(attempt_t *self)
{
    /* The deletion names the version that we saw, so a driver that ended first keeps its verdict.
     */
    const pod_t *driver = self->driver;
    const char *name = jx_str(self->stored, "driverInfo.podName");
    bool expected = !str_empty(name) && !jx_str(self->stored, "terminationTime");
    bool running = expected && driver && pod_is_live(driver);
    if (expected && !driver && !self->view->driver.is_absent) {
        decision_act(self->out, (action_t){ACTION_READ_POD, name, self->id});
    } else if (running && pod_has_ended(driver)) {
        driver_track(self);
    } else if (running) {
        decision_delete_pod(self->out, driver, ACTION_DELETE_POD_IF_UNCHANGED);
    } else {
        attempt_reset(self, STATE_SUSPENDED);
        APP_EVENT(self, true, "Suspended", "is suspended");
    }
}

static void in_suspended(attempt_t *self)
{
    if (teardown_attempt(self) || jx_true(self->spec, "suspend"))
        return;
    attempt_move(self, STATE_RESUMING, NULL);
    APP_EVENT(self, true, "Resuming", "is resuming");
}

static void (*const in_state[STATES])(attempt_t *self) = {
    [STATE_NEW] = in_new,
    [STATE_SUBMITTED] = in_active,
    [STATE_RUNNING] = in_active,
    [STATE_UNKNOWN] = in_active,
    [STATE_SUCCEEDING] = in_succeeding,
    [STATE_FAILING] = in_failure,
    [STATE_COMPLETED] = in_final,
    [STATE_FAILED] = in_final,
    [STATE_SUBMISSION_FAILED] = in_failure,
    [STATE_PENDING_RERUN] = submit_when_clear,
    [STATE_INVALIDATING] = in_invalidating,
    [STATE_SUSPENDING] = in_suspending,
    [STATE_SUSPENDED] = in_suspended,
    [STATE_RESUMING] = submit_when_clear,
};

static const pod_t *find_driver(const attempt_t *self)
{
    const pod_t *found = NULL;
    const char *name = jx_str(self->stored, "driverInfo.podName");
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        if (pod->role == POD_DRIVER && str_eq(str_or(pod->submission, ""), self->id) &&
            (str_empty(name) || str_eq(pod->name, name)) && attempt_owns(self, pod) &&
            (!found || found->gone))
            found = pod;
    }
    return found;
}

static void decide(attempt_t *self)
{
    const view_t *view = self->view;
    decision_t *out = self->out;
    if (view_is_deleted(view)) {
        guard_driver(self);
        if (!self->is_recording)
            teardown_deleted(self);
        out->unlisted = ALL_ARE_LEFT;
        return;
    }
    bool verdict_due = state_is_active(self->state) && self->driver && pod_has_ended(self->driver);
    if (view->submission.result)
        submission_take_result(self, view->submission.result);
    else if (self->is_recording)
        while_recording(self);
    else if (!submission_settle(self) && (verdict_due || !edit_handle(self)))
        in_state[self->state](self);
    if (out->baseline)
        return;

    state_t state = state_in(out->status);
    if (!view->submission.result && (state_is_active(state) || state_has_verdict(state)))
        executors_track(self);
    if (state_is_active(self->state) || state_has_verdict(self->state))
        teardown_superseded(self);
    if (state_is_active(self->state) && state_is_active(state)) {
        gate_decide(self);
        teardown_early_executors(self);
        state = state_in(out->status);
    }
    if (state_has_verdict(self->state) && !self->is_recording) {
        teardown_early_executors(self);
        teardown_services(self);
    }
    guard_driver(self);
    /* An invalid spec is nothing to build from. */
    if (self->edit_refused && state_is_active(state))
        out->unlisted = ALL_ARE_LEFT;
    else
        dependents_decide(self);
    if (state != STATE_NEW) {
        conditions_set(self, state);
        edit_record(self);
    }
}

void decide_application(const view_t *view, decision_t *out)
{
    decision_start(out, view);
    const json_t *stored = jx_get(view->object, "status");
    attempt_t self = {view,
                      out,
                      jx_get(view->object, "spec"),
                      stored,
                      view_name(view),
                      str_or(jx_str(stored, "submissionID"), ""),
                      state_in(stored)};
    self.driver = find_driver(&self);
    recording_decide(&self);
    decide(&self);
    json_decref(self.memory);
}
