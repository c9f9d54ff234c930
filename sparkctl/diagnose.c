#include "sparkctl/diagnose.h"

#include "common/base/text.h"
#include "common/spark/names.h"
#include "common/spark/redact.h"
#include "sparkctl/application.h"

#include <string.h>

#define MAX_FINDINGS 8
#define MAX_ADVICE 2
#define MAX_LINE 400
#define LOG_LINES 3

/* Words in a finding, and what to do about them. The more telling come first. */
static const struct {
    const char *signs, *advice;
} remedies[] = {
    {"OOMKilled",
     "the pod passed its memory limit: raise that role's memoryOverhead, or its memory"},
    {"OutOfMemoryError",
     "the heap is full: raise that role's memory, or collect less to the driver"},
    {"ImagePull|InvalidImageName|ErrImageNeverPull",
     "check the image's name and tag, and spec.imagePullSecrets"},
    {"exceeded quota", "ask for less, or raise the quota: kubectl describe resourcequota"},
    {"persistentvolumeclaim|PersistentVolumeClaim",
     "create the claim, or see why it is unbound: kubectl get pvc"},
    {"Insufficient ", "lower that role's cores or memory, or add nodes"},
    {"Unschedulable", "check nodeSelector, affinity and tolerations against the nodes"},
    {"scheduling gate", "a queue such as Kueue has not admitted it yet"},
    {"FailedMount|CreateContainerConfigError",
     "create the ConfigMap or Secret that the pod refers to"},
    {"cannot create resource|cannot list resource|cannot get resource|cannot watch resource|error "
     "looking up service account",
     "set spec.driver.serviceAccount to an account that may manage pods, services and ConfigMaps"},
    {"driver pod already exist",
     "delete the pod that has the driver's name, or set spec.driver.podName"},
    {"S3AFileSystem not found|No FileSystem for scheme",
     "put that file system's jars, such as hadoop-aws, in the image or spec.deps.packages"},
    {"ClassNotFoundException|Failed to load class|NoClassDefFoundError",
     "check spec.mainClass, and that its jars are in the image or spec.deps"},
    {"ModuleNotFoundError", "install the module in the image, or ship it in spec.deps.pyFiles"},
    {"can't open file|NoSuchFileException|FileNotFoundException",
     "check the path; local:// is a file in the image"},
    {"an infrastructure failure", "the job is not at fault: `sparkctl rerun` it, or annotate it "
                                  "with piezo/retry-infrastructure-failures=true"},
    {"driver pod not found", "something deleted the driver pod: `sparkctl rerun` it"},
    {"timed out: ", "raise the timeout that the message names, by its piezo/ annotation"},
    {"failed to run spark-submit",
     "correct the spec; `sparkctl validate FILE` shows each problem at its line"},
};

typedef struct {
    const evidence_t *evidence;
    json_t *findings;
} diagnosis_t;

static bool has_sign(const char *text, const char *signs)
{
    json_auto_t *list = jx_split(signs, '|');
    JX_EACH(sign, list)
        if (strstr(text, json_string_value(sign)))
            return true;
    return false;
}

PRINTF_LIKE(2, 3) static void find(diagnosis_t *self, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_STR text = xvasprintf(format, args);
    va_end(args);
    AUTO_STR masked = redact_text(text, self->evidence->app);
    AUTO_STR line = xasprintf("%.*s%s", MAX_LINE, masked, strlen(masked) > MAX_LINE ? "..." : "");
    if (json_array_size(self->findings) < MAX_FINDINGS && !jx_has(self->findings, line))
        json_array_append_new(self->findings, jx_string(line));
}

static bool is_known(const diagnosis_t *self, const char *text)
{
    JX_EACH(finding, self->findings)
        if (strstr(json_string_value(finding), text))
            return true;
    return false;
}

/* What is wrong with a pod, or NULL. The caller frees it. */
static char *trouble_of(const json_t *pod)
{
    const json_t *scheduled = jx_find(jx_get(pod, "status.conditions"), "type", "PodScheduled");
    if (json_array_size(jx_get(pod, "spec.schedulingGates")))
        return xstrdup("held by a scheduling gate");
    if (str_eq(jx_str(scheduled, "reason"), "Unschedulable"))
        return xasprintf("Unschedulable: %s", str_or(jx_str(scheduled, "message"), ""));
    static const char *const lists[] = {"status.initContainerStatuses", "status.containerStatuses"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        JX_EACH(container, jx_get(pod, lists[i])) {
            const char *name = str_or(jx_str(container, "name"), "");
            const char *waiting = jx_str(container, "state.waiting.reason");
            int code = (int)jx_int(container, "state.terminated.exitCode", 0);
            if (waiting && !has_sign(waiting, "ContainerCreating|PodInitializing"))
                return xasprintf("container %s waits with %s (image %s)", name, waiting,
                                 str_or(jx_str(container, "image"), "unknown"));
            if (code)
                return xasprintf("container %s exited with %d (%s)", name, code,
                                 str_or(jx_str(container, "state.terminated.reason"), "Error"));
        }
    }
    bool unplaced = str_eq(jx_str(pod, "status.phase"), "Pending") && !jx_str(pod, "spec.nodeName");
    return unplaced ? xasprintf("not yet placed by the scheduler %s",
                                str_or(jx_str(pod, "spec.schedulerName"), ""))
                    : NULL;
}

static void look_at_pods(diagnosis_t *self, bool status_explains)
{
    json_auto_t *executors = json_object();
    JX_EACH(pod, self->evidence->pods) {
        AUTO_STR trouble = trouble_of(pod);
        bool is_driver = str_eq(jx_map_str(pod, "metadata.labels", LABEL_ROLE), "driver");
        if (trouble && !is_driver)
            json_object_set_new(
                executors, trouble,
                json_integer(json_integer_value(json_object_get(executors, trouble)) + 1));
        else if (trouble && (!status_explains || (str_starts(trouble, "container ") &&
                                                  !strstr(trouble, DRIVER_CONTAINER))))
            find(self, "driver: %s", trouble);
    }
    JX_MEMBERS(trouble, count, executors)
        find(self, "%d executor%s: %s", (int)json_integer_value(count),
             json_integer_value(count) == 1 ? "" : "s", trouble);
}

/* The newest warnings that do not merely restate the status. */
static void look_at_events(diagnosis_t *self)
{
    const json_t *events = self->evidence->events;
    const char *since = str_or(jx_str(self->evidence->app, "status.lastSubmissionAttemptTime"), "");
    for (size_t i = json_array_size(events), shown = 0; i-- > 0 && shown < 2;) {
        const json_t *event = json_array_get(events, i);
        const char *reason = str_or(jx_str(event, "reason"), ""),
                   *message = str_or(jx_str(event, "message"), "");
        if (!str_eq(jx_str(event, "type"), "Warning") ||
            strcmp(str_or(event_time(event), ""), since) < 0 ||
            has_sign(reason, "SparkDriver|SparkApplicationFailed|SubmissionFailed|PendingRerun|"
                             "Suspend|Resuming") ||
            is_known(self, message))
            continue;
        find(self, "event %s: %s", reason, message);
        shown++;
    }
}

static void look_at_log(diagnosis_t *self, bool failed)
{
    AUTO_STR log = xstrdup(str_or(self->evidence->log, ""));
    utf8_repair(log);
    json_auto_t *lines = jx_split(log, '\n'), *telling = json_array(), *last = json_array();
    JX_EACH(item, lines) {
        const char *line = json_string_value(item);
        /* Indented lines are the frames of a stack trace. */
        if (!*line || *line == ' ' || *line == '\t' || strstr(line, " INFO "))
            continue;
        json_array_append(last, item);
        if (has_sign(line, "Exception|Error|ERROR|can't open file|has not accepted any resources"))
            json_array_append(telling, item);
    }
    const json_t *chosen = json_array_size(telling) || !failed ? telling : last;
    size_t count = json_array_size(chosen);
    for (size_t i = count > LOG_LINES ? count - LOG_LINES : 0; i < count; i++)
        find(self, "log: %s", json_string_value(json_array_get(chosen, i)));
}

/* Completes the application's name. *advice_p may get what to do if nothing else is found. */
static const char *situation(const evidence_t *evidence, const char **advice_p)
{
    static const char *const situations[STATES] = {
        [STATE_NEW] = "has not been submitted yet",
        [STATE_SUBMITTED] = "is waiting for its driver to start",
        [STATE_RUNNING] = "is running",
        [STATE_UNKNOWN] = "has a driver whose node does not report",
        [STATE_SUCCEEDING] = "has succeeded",
        [STATE_FAILING] = "has failed, and waits for a retry if its restartPolicy allows one",
        [STATE_COMPLETED] = "has completed",
        [STATE_FAILED] = "has failed",
        [STATE_SUBMISSION_FAILED] =
            "could not be submitted, and waits for a retry if its restartPolicy allows one",
        [STATE_PENDING_RERUN] = "will run again once its old pods are gone",
        [STATE_INVALIDATING] = "was edited, and will run again",
        [STATE_SUSPENDING] = "is being suspended",
        [STATE_SUSPENDED] = "is suspended",
        [STATE_RESUMING] = "is resuming",
    };
    const json_t *app = evidence->app;
    state_t state = state_in(jx_get(app, "status"));
    bool stale = state_is_final(state) && !application_is_current(app);
    if (jx_true(app, "spec.suspend") && !state_is_final(state))
        *advice_p = "`sparkctl resume` it, unless a queue such as Kueue holds it";
    else if (state == STATE_NEW || stale)
        *advice_p = "check that the operator runs and watches this namespace; `sparkctl top` shows "
                    "its queue";
    else if (state == STATE_PENDING_RERUN || state == STATE_SUSPENDING)
        *advice_p = "look for a pod that is stuck terminating: kubectl get pods";
    else if (state == STATE_FAILED || state == STATE_FAILING)
        *advice_p = "read the driver's whole log with `sparkctl log`";
    return stale ? "was edited after it ended, and the operator has not yet taken that up"
                 : situations[state];
}

json_t *diagnose(const evidence_t *evidence)
{
    diagnosis_t self = {evidence, json_array()};
    const json_t *app = evidence->app;
    state_t state = state_in(jx_get(app, "status"));
    const char *error = jx_str(app, "status.applicationState.errorMessage"), *fallback = NULL;
    json_t *summary = json_sprintf("%s %s.", str_or(jx_str(app, "metadata.name"), ""),
                                   situation(evidence, &fallback));
    if (!str_empty(error))
        find(&self, "%s", error);
    if (state != STATE_COMPLETED && state != STATE_SUCCEEDING) {
        look_at_pods(&self, !str_empty(error));
        look_at_log(&self, state_has_verdict(state));
        look_at_events(&self);
    }
    AUTO_STR all = jx_join(self.findings, "\n");
    json_t *advice = json_array();
    for (size_t i = 0; i < COUNT_OF(remedies) && json_array_size(advice) < MAX_ADVICE; i++)
        if (has_sign(all, remedies[i].signs))
            jx_push_str(advice, remedies[i].advice);
    if (fallback && !json_array_size(advice))
        jx_push_str(advice, fallback);
    return json_pack("{s:o, s:o, s:o}", "summary", summary, "findings", self.findings, "advice",
                     advice);
}
