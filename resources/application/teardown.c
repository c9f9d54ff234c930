/* Removes an attempt's pods, and what its driver leaves behind.
 *
 * A driver always goes before its executors. While it drains, it would replace each one that
 * vanished, and would fail the work that it is trying to finish. */
#include "resources/application/attempt.h"

#include "common/base/clock.h"

static bool has_running_driver(const attempt_t *self, const pod_t *executor)
{
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        if (pod->role == POD_DRIVER && !pod->gone && !pod_has_ended(pod) &&
            str_eq(pod->submission, executor->submission))
            return true;
    }
    return false;
}

static void remove_pod(attempt_t *self, const pod_t *pod, action_type_t how)
{
    if (pod->role == POD_DRIVER || !has_running_driver(self, pod))
        decision_delete_pod(self->out, pod, how);
}

bool teardown_attempt(attempt_t *self)
{
    bool remains = false;
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        if (pod->gone || !attempt_owns(self, pod))
            continue;
        remove_pod(self, pod, ACTION_DELETE_POD);
        remains |= pod->role == POD_DRIVER || pod_is_live(pod);
    }
    return remains;
}

void teardown_superseded(attempt_t *self)
{
    if (self->out->action_count)
        return;
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        if (attempt_owns(self, pod) && !str_eq(pod->submission, self->id) && pod->submission)
            remove_pod(self, pod, ACTION_DELETE_POD);
    }
}

void teardown_early_executors(attempt_t *self)
{
    if (self->out->action_count)
        return;
    /* Where the user keeps executors for their logs, a running one is left to end by itself. */
    bool are_kept =
        json_is_false(jx_get(self->spec, "executor.deleteOnTermination")) ||
        str_eq(jx_map_str(self->spec, "sparkConf", "spark.kubernetes.executor.deleteOnTermination"),
               "false");
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        /* By the phase, because a sidecar holds the pod's requests after Spark's container ends. */
        bool holds_room = pod->phase != PHASE_SUCCEEDED && pod->phase != PHASE_FAILED;
        if (!pod->early || !pod_is_live(pod) || !holds_room || !attempt_owns(self, pod) ||
            (are_kept && pod->phase == PHASE_RUNNING))
            continue;
        if (pod_has_succeeded(pod))
            decision_delete_pod(self->out, pod, ACTION_DELETE_POD);
        else if (state_has_verdict(self->state))
            remove_pod(self, pod, ACTION_DELETE_POD);
    }
}

void teardown_deleted(attempt_t *self)
{
    /* The garbage collector takes the owner off each pod before it drops this finalizer. If the
     * view still shows a pod from before that, its deletion fails on the version. */
    if (jx_has(jx_get(self->view->object, "metadata.finalizers"), "orphan"))
        return;
    for (size_t i = 0; i < self->view->pod_count; i++) {
        const pod_t *pod = self->view->pods[i];
        if (*pod->owner_uid && attempt_owns(self, pod))
            remove_pod(self, pod, ACTION_DELETE_POD_IF_UNCHANGED);
    }
}

void teardown_given_up(attempt_t *self)
{
    const pod_t *driver = self->driver;
    if (driver && (!pod_has_ended(driver) || driver->end_was_asked))
        teardown_attempt(self);
}

void teardown_services(attempt_t *self)
{
    if (str_eq(jx_map_str(self->spec, "sparkConf",
                          "spark.kubernetes.driver.service.deleteOnTermination"),
               "false") ||
        !self->driver || !pod_has_ended(self->driver))
        return;
    JX_MEMBERS(name, uid, self->view->driver.services)
        decision_act(self->out, (action_t){ACTION_DELETE_SERVICE, name, json_string_value(uid)});
}

/* How long after the verdict the sidecars are stopped, or a negative number for never. */
static int64_t sidecars_grace(const attempt_t *self)
{
    const view_t *view = self->view;
    int64_t grace = attempt_option(self, OPT_STOP_SIDECARS);
    /* Airflow waits for the pod's phase, and stopping the pod makes that Failed. So a default never
     * stops a success that a task may be waiting for. */
    AUTO_STR task = self->state == STATE_COMPLETED ? names_airflow_task(view->object) : NULL;
    bool was_asked = option_given(view->object, OPT_STOP_SIDECARS) ||
                     settings_given(view->settings, option_name(OPT_STOP_SIDECARS));
    return task && !was_asked ? -1 : grace;
}

bool teardown_sidecars(attempt_t *self)
{
    const pod_t *driver = self->driver;
    if (!driver || !pod_is_live(driver) || !driver->exited ||
        (driver->phase != PHASE_RUNNING && driver->phase != PHASE_PENDING))
        return false;
    int64_t grace = sidecars_grace(self);
    int64_t due = clock_parse(jx_str(self->stored, "terminationTime")) + grace;
    if (grace < 0 || driver->patched)
        return true;
    if (self->view->now < due)
        decision_wake(self->out, due);
    else
        /* Past its deadline, the kubelet stops the containers and keeps the pod and its logs. */
        decision_act(self->out, (action_t){ACTION_PATCH_POD, driver->name, driver->uid,
                                           .body = json_pack("{s:{s:i}}", "spec",
                                                             "activeDeadlineSeconds", 1)});
    return true;
}
