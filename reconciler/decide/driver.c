/* From the driver pod to the application's state, with the reason when it waits or fails. */
#include "reconciler/decide/attempt.h"

#include "common/base/clock.h"
#include "common/spark/names.h"
#include "common/spark/redact.h"
#include "common/spark/sizes.h"

#define WAITING "driver pod is waiting: "

static void end_run(attempt_t *self, state_t state, const char *error)
{
    json_t *status = self->out->status;
    AUTO_STR masked = error ? redact_text(error, self->view->object) : NULL;
    attempt_move(self, state, masked);
    if (!jx_str(status, "terminationTime"))
        jx_set_str(status, "terminationTime", clock_format(self->view->now).text);
    int64_t failed = min64(jx_int(status, "failedRuns", 0), INT32_MAX - 1) + 1;
    jx_set(status, "failedRuns", state == STATE_FAILING ? json_integer(failed) : NULL);
}

static bool is_infrastructure_reason(const char *reason)
{
    static const char *const reasons[] = {
        "Evicted",    "Preempting",   "NodeLost",     "Shutdown",
        "Terminated", "NodeShutdown", "NodeAffinity", "UnexpectedAdmissionError"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (str_eq(reason, reasons[i]))
            return true;
    return str_starts(reason, "OutOf");
}

/* Adds what the pod as a whole has to say. */
static void explain_pod(buf_t *text, const pod_t *pod)
{
    AUTO_STR disruption = pod_detail(pod, "disruption");
    AUTO_STR reason = pod_detail(pod, "reason");
    AUTO_STR message = pod_detail(pod, "message");
    if (disruption || is_infrastructure_reason(reason))
        buf_printf(text, MARK_INFRASTRUCTURE "%s", str_or(reason, disruption));
    else if (reason)
        buf_printf(text, "; %s", reason);
    if (message)
        buf_printf(text, ": %s", message);
}

static void take_verdict(attempt_t *self, const pod_t *pod)
{
    if (pod->phase == PHASE_SUCCEEDED || (pod->exited && pod->exit_code == 0)) {
        end_run(self, STATE_SUCCEEDING, NULL);
        decision_event(self->out, false, "SparkDriverCompleted", "Driver %s completed", pod->name);
        return;
    }
    AUTO(buf) text = {0};
    AUTO_STR reason = pod_detail(pod, "exitReason");
    AUTO_STR limit = pod_detail(pod, "memoryLimit");
    if (pod->exited)
        buf_printf(&text, "driver container failed with ExitCode: %d, Reason: %s", pod->exit_code,
                   str_or(reason, ""));
    else
        buf_puts(&text, "driver container status missing");
    if (limit)
        buf_printf(&text,
                   " (the memory limit is %s; raise spec.driver.memory or "
                   "spec.driver.memoryOverhead)",
                   limit);
    explain_pod(&text, pod);
    end_run(self, STATE_FAILING, text.data);
    decision_event(self->out, true, "SparkDriverFailed", "Driver %s failed: %s", pod->name,
                   jx_str(self->out->status, "applicationState.errorMessage"));
}

static void track_missing(attempt_t *self)
{
    const view_t *view = self->view;
    const char *recorded = jx_str(self->stored, "driverInfo.podName");
    char *name = str_empty(recorded) ? names_driver_pod(view->object) : xstrdup(recorded);
    self->out->driver_name = name;
    int64_t patience = clock_parse(jx_str(self->stored, "lastSubmissionAttemptTime")) +
                       view->settings->driver_grace_period;
    if (!self->driver && self->state == STATE_SUBMITTED && view->now < patience) {
        decision_wake(self->out, patience);
    } else if (!view->driver_absent) {
        decision_act(self->out, (action_t){ACTION_READ_POD, name, self->id});
    } else {
        AUTO(buf) text = {0};
        buf_puts(&text, "driver pod not found");
        if (self->driver)
            explain_pod(&text, self->driver);
        end_run(self, STATE_FAILING, text.data);
        decision_event(self->out, true, "SparkDriverNotFound", "Driver %s was not found", name);
    }
}

static char *why_waiting(const pod_t *pod)
{
    AUTO_STR unschedulable = pod_detail(pod, "unschedulable");
    AUTO_STR reason = pod_detail(pod, "waiting");
    AUTO_STR message = pod_detail(pod, "waitingMessage");
    AUTO_STR image = pod_detail(pod, "image");
    if (reason)
        return xasprintf(WAITING "%s (image %s)%s%s", reason, str_or(image, "unknown"),
                         message ? ": " : "", str_or(message, ""));
    return unschedulable ? xasprintf(WAITING "Unschedulable: %s", unschedulable) : NULL;
}

static void track_alive(attempt_t *self, const pod_t *pod)
{
    state_t state = pod->phase == PHASE_RUNNING   ? STATE_RUNNING
                    : pod->phase == PHASE_PENDING ? STATE_SUBMITTED
                                                  : STATE_UNKNOWN;
    /* A driver is never restarted, so this is an old view of the pod. */
    if (state == STATE_SUBMITTED && self->state == STATE_RUNNING)
        return;
    AUTO_STR plain = state == STATE_SUBMITTED ? why_waiting(pod) : NULL;
    AUTO_STR waiting = plain ? redact_text(plain, self->view->object) : NULL;
    attempt_move(self, state, waiting);
    if (waiting && !str_eq(waiting, attempt_error(self)))
        decision_event(self->out, true, "SparkDriverPending", "Driver %s: %s", pod->name, waiting);
    else if (state != self->state && state == STATE_SUBMITTED)
        decision_event(self->out, false, "SparkDriverPending", "Driver %s is pending", pod->name);
    else if (state != self->state && state == STATE_RUNNING)
        decision_event(self->out, false, "SparkDriverRunning", "Driver %s is running", pod->name);
    else if (state != self->state)
        decision_event(self->out, true, "SparkDriverUnknown", "Driver %s is in an unknown state",
                       pod->name);
}

static bool awaits_executors(const attempt_t *self)
{
    const json_t *executors = jx_get(self->out->status, "executorState");
    JX_MEMBERS(name, state, executors)
        if (!str_eq(json_string_value(state), "PENDING"))
            return false;
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        if (pod->role == POD_EXECUTOR && pod->phase != PHASE_PENDING &&
            str_eq(pod->submission, self->id))
            return false;
    }
    return json_object_size(executors) > 0 || sizes_initial_executors(self->spec) > 0;
}

static void enforce_timeouts(attempt_t *self, const pod_t *pod)
{
    const view_t *view = self->view;
    const settings_t *settings = view->settings;
    state_t state = state_in(self->out->status);
    int64_t submitted = clock_parse(jx_str(self->stored, "lastSubmissionAttemptTime"));
    const struct {
        const char *name, *what;
        int64_t flag, since;
        bool applies;
    } timeouts[] = {
        {"driver-start-timeout", "the driver did not start", settings->driver_start_timeout,
         submitted, state == STATE_SUBMITTED},
        {"executor-start-timeout", "no executor started", settings->executor_start_timeout,
         max64(pod->started_at, submitted), state == STATE_RUNNING},
        {"run-timeout", "the run did not end", settings->run_timeout, submitted, true},
    };
    for (size_t i = 0; submitted && i < COUNT_OF(timeouts); i++) {
        int64_t limit = policy_duration(view->object, timeouts[i].name, timeouts[i].flag);
        if (limit <= 0 || !timeouts[i].applies || (i == 1 && !awaits_executors(self)))
            continue;
        /* The stored times lack their fractions, and a timeout must not come early. */
        int64_t due = timeouts[i].since + limit + SECOND_MS;
        if (view->now < due) {
            decision_wake(self->out, due);
            continue;
        }
        const char *waiting = jx_str(self->out->status, "applicationState.errorMessage");
        AUTO_STR error =
            xasprintf(MARK_TIMEOUT "%s within %gs (%s)%s%s", timeouts[i].what, (double)limit / 1000,
                      timeouts[i].name, waiting ? "; " : "", str_or(waiting, ""));
        end_run(self, STATE_FAILING, error);
        decision_event(self->out, true, "SparkDriverFailed", "Driver %s %s", pod->name, error);
        return;
    }
}

void driver_track(attempt_t *self)
{
    const pod_t *pod = self->driver;
    if (pod && pod->spark_app_id && str_empty(jx_str(self->stored, "sparkApplicationId")))
        jx_set_str(self->out->status, "sparkApplicationId", pod->spark_app_id);
    if (pod && pod_has_ended(pod)) {
        take_verdict(self, pod);
    } else if (!pod || pod->gone) {
        track_missing(self);
    } else {
        track_alive(self, pod);
        enforce_timeouts(self, pod);
    }
}
