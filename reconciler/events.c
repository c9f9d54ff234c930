#include "reconciler/events.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/http/metrics.h"
#include "reconciler/reconciler.h"

#define MAX_MESSAGE 1024
#define MAX_PENDING 20000
#define EXECUTOR_BURST 20
#define EXECUTOR_RATE (1.0 / 30)

static metric_t dropped = {"piezo_events_dropped_total", METRIC_COUNTER,
                           "Events that were rationed, or that the API server did not take."};

static void on_sent(void *arg, const kube_reply_t *reply)
{
    static int64_t next_complaint;
    /* A namespace that is being deleted takes no events. */
    if (kube_ok(reply) || reply->status == 404 || strstr(reply->error, "being terminated"))
        return;
    metric_add(&dropped, NULL, 1);
    if (clock_steady() >= next_complaint) {
        log_warn("cannot write events: %s", reply->error);
        next_complaint = clock_steady() + MINUTE_MS;
    }
}

static const char *source_of(const record_t *record, const char *reason)
{
    if (record->kind != &KIND_APPLICATION)
        return record->kind == &KIND_SCHEDULE ? "scheduled-spark-application-controller"
                                              : "spark-connect-controller";
    bool of_edit = strstr(reason, "SpecUpdate") || strstr(reason, "WebhookFields") ||
                   str_ends(reason, "Deleted");
    return of_edit ? "spark-application-event-handler" : "spark-application-controller";
}

static void post(record_t *record, const char *type, const char *reason, const char *message)
{
    static unsigned sequence;
    kube_t *kube = record->reconciler->kube;
    bucket_t *ration = &record->memory.executor_events;
    ration->rate = EXECUTOR_RATE;
    ration->size = EXECUTOR_BURST;
    bool rationed = str_starts(reason, "SparkExecutor") && bucket_take(ration, clock_steady()) > 0;
    bool drops = rationed || kube_pending(kube, KUBE_BACKGROUND) >= MAX_PENDING;
    metric_add(&dropped, NULL, drops);
    if (drops)
        return;
    int64_t now = clock_wall();
    timestamp_t time = clock_format(now);
    /* Names sort by time, which is finer than the timestamps. */
    AUTO_STR name =
        xasprintf("%.200s.%011llx%05x", record->name, (long long)now, sequence++ & 0xfffffU);
    AUTO_STR text = xstrndup(message, strnlen(message, MAX_MESSAGE));
    const char *source = source_of(record, reason);
    json_auto_t *event = json_pack(
        "{s:{s:s}, s:{s:s, s:s, s:s, s:s, s:s, s:s}, s:s, s:s, s:o, s:{s:s}, s:s, s:s, s:s, s:i}",
        "metadata", "name", name, "involvedObject", "apiVersion", record->kind->api_version, "kind",
        record->kind->kind, "namespace", record->namespace, "name", record->name, "uid",
        record->uid, "resourceVersion", record->version, "type", type, "reason", reason, "message",
        jx_string(text), "source", "component", source, "reportingComponent", source,
        "firstTimestamp", time.text, "lastTimestamp", time.text, "count", 1);
    AUTO_STR path = kube_path(&KIND_EVENT, record->namespace, NULL);
    kube_send(kube, &(kube_request_t){"POST", path, event, .lane = KUBE_BACKGROUND, .fn = on_sent},
              NULL);
}

void events_send(record_t *record, bool warning, const char *reason, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_STR message = xvasprintf(format, args);
    va_end(args);
    post(record, warning ? "Warning" : "Normal", reason, message);
}

void events_send_all(record_t *record, const json_t *events)
{
    JX_EACH(event, events)
        post(record, jx_str(event, "type"), jx_str(event, "reason"), jx_str(event, "message"));
}
