#include "reconciler/jobs.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/render/plan.h"
#include "common/spark/submission_id.h"
#include "proto/job.h"
#include "reconciler/errands.h"
#include "reconciler/events.h"
#include "reconciler/reconciler.h"

#define DEADLINE_MS MINUTE_MS
/* Short waits are the common ones, and not worth an event. */
#define TRIES_BEFORE_EVENT 5

/* A second driver of the same name is refused by the API server, so only an edit needs more than
 * the cache. A driver is completed only if the spec still holds after its pod was made, so a list
 * that follows the edit shows every earlier one that can start. */
static bool must_list_drivers(const record_t *record, int64_t generation)
{
    /* One that was created suspended, as all are under Kueue, has had no driver. */
    int64_t first = record->state == STATE_RESUMING ? 2 : 1;
    return generation > first && generation != record->memory.listed_generation;
}

void jobs_start(record_t *record, const view_t *view, const decision_t *decision, bool has_turn)
{
    reconciler_t *reconciler = record->reconciler;
    memory_t *memory = &record->memory;
    int64_t now = clock_steady();
    if (now < memory->job_backoff.until) {
        agenda_wake(record, memory->job_backoff.until);
        return;
    }
    int64_t generation = jx_int(view->object, "metadata.generation", 0);
    if (must_list_drivers(record, generation)) {
        errands_list_drivers(record, generation);
        return;
    }
    bool jvm = memory->needs_jvm || plan_route(view->object, view->settings) == ROUTE_JVM;
    lane_t lane = jvm ? LANE_JVM : LANE_NATIVE;
    bool first_in_line = has_turn || fair_queue_size(agenda_lane(reconciler->agenda, lane)) == 0;
    if (!first_in_line || reconciler->draining ||
        !dispatcher_has_room(reconciler->dispatcher, lane)) {
        agenda_await_submitter(record, lane);
        return;
    }
    fair_queue_leave(&record->job_place);
    str_set(&memory->job_previous, str_or(jx_str(view->object, "status.submissionID"), ""));
    str_set(&memory->job_version, record->version);
    memory->job_at = now;
    record->in_job = true;
    json_t *fields =
        json_pack("{s:s, s:s, s:s, s:s, s:s*}", "namespace", record->namespace, "name",
                  record->name, "id", submission_id_next(view->object, &view->hash).text,
                  "previous", memory->job_previous, "unrecorded", decision->unrecorded);
    dispatcher_send(reconciler->dispatcher,
                    &(dispatch_t){lane, jx_str(view->object, "spec.sparkVersion"),
                                  min64(now + DEADLINE_MS, reconciler->leads_until), fields,
                                  raw_of_str(record->text), record});
}

const json_t *jobs_pending_result(record_t *record, const json_t *app)
{
    memory_t *memory = &record->memory;
    if (memory->job_previous &&
        !str_eq(memory->job_previous, str_or(jx_str(app, "status.submissionID"), ""))) {
        json_decref(TAKE(memory->result));
        str_destroy(&memory->job_previous);
        str_destroy(&memory->job_complaint);
        memory->job_backoff = (backoff_t){0};
        memory->job_unsettled = memory->needs_jvm = false;
    }
    return memory->result;
}

static void wait_and_repeat(record_t *record, const json_t *result)
{
    memory_t *memory = &record->memory;
    const char *outcome = jx_str(result, "outcome"), *error = jx_str(result, "error");
    bool blocked = str_eq(outcome, OUTCOME_BLOCKED), stale = str_eq(outcome, OUTCOME_STALE);
    memory->job_blocked = blocked;
    memory->job_unsettled = !blocked && !stale;
    memory->needs_jvm = memory->job_unsettled && str_eq(jx_str(result, "engine"), ENGINE_JVM);
    reconciler_back_off(record->reconciler, &memory->job_backoff, 50);
    /* Not every pod that can be in the way is watched. */
    if (blocked)
        memory->job_backoff.until =
            min64(memory->job_backoff.until, clock_steady() + 2 * SECOND_MS);
    if (stale || str_eq(error, memory->job_complaint))
        return;
    bool lasting = memory->job_backoff.failures >= TRIES_BEFORE_EVENT;
    log_write(lasting ? LEVEL_WARN : LEVEL_DEBUG,
              LOG_FIELDS("namespace", record->namespace, "name", record->name),
              "the submission waits: %s", error);
    if (lasting) {
        str_set(&memory->job_complaint, error);
        events_send(record, true, "SparkApplicationSubmissionDelayed",
                    "SparkApplication %s waits to be submitted: %s", record->name, error);
    }
}

static void on_ended(void *arg, void *owner, json_t *result)
{
    reconciler_t *reconciler = arg;
    record_t *record = owner;
    memory_t *memory = &record->memory;
    record->in_job = false;
    const char *outcome = jx_str(result, "outcome");
    /* With no memory of the job, its application has been deleted since. */
    if (memory->job_previous) {
        measures_job(reconciler->measures, result, clock_steady() - memory->job_at);
        if (!result) {
            /* If the application is what kills its workers, it must not do so in a tight loop. */
            memory->job_unsettled = true;
            memory->job_blocked = false;
            reconciler_back_off(reconciler, &memory->job_backoff, 50);
        } else if (str_eq(outcome, OUTCOME_SUBMITTED) || str_eq(outcome, OUTCOME_FAILED)) {
            memory->result = json_incref(result);
            memory->result_at = clock_steady();
        } else {
            wait_and_repeat(record, result);
        }
    }
    agenda_add(record);
    store_release(reconciler->store, record);
}

static void on_room(void *arg)
{
    reconciler_t *reconciler = arg;
    agenda_resume(reconciler->agenda);
}

const dispatcher_handler_t jobs_handler = {on_ended, on_room};
