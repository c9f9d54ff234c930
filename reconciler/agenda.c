#include "reconciler/agenda.h"

#include "common/base/clock.h"
#include "reconciler/pass.h"
#include "reconciler/reconciler.h"

/* Each job leads to a few passes, which must keep up; and a long backlog must not stop all jobs. */
#define PASSES_PER_JOB 8
#define ROUNDS 8
/* Jobs wait rather than let their events pile up further. */
#define EVENT_BACKLOG 2000
/* Calls for companions that may be pending, in times --kube-api-max-in-flight. Jobs stop well
 * before passes do, so that a burst of submissions does not hold up the status of those under way.
 */
#define COMPANIONS_FOR_JOBS 1
#define COMPANIONS_FOR_PASSES 4

struct agenda {
    reconciler_t *reconciler;
    fair_queue_t *work, *lanes[LANES];
    alarm_t *run;
    int passes; /* Since the lanes last had their turn. */
};

static bool is_below(const agenda_t *self, kube_lane_t lane, int64_t times)
{
    return kube_pending(self->reconciler->kube, lane) / times <
           self->reconciler->settings->kube_api_in_flight;
}

static bool has_room(const agenda_t *self)
{
    return is_below(self, KUBE_NORMAL, 1) && is_below(self, KUBE_SLOW, COMPANIONS_FOR_PASSES);
}

static bool serve_lanes(agenda_t *self)
{
    reconciler_t *reconciler = self->reconciler;
    bool served = false;
    bool due = self->passes >= PASSES_PER_JOB || is_below(self, KUBE_SLOW, COMPANIONS_FOR_JOBS);
    self->passes = 0;
    if (!due || reconciler->draining ||
        kube_pending(reconciler->kube, KUBE_BACKGROUND) > EVENT_BACKLOG)
        return false;
    for (int lane = 0; lane < LANES; lane++) {
        bool free_place =
            fair_queue_size(self->lanes[lane]) && dispatcher_has_room(reconciler->dispatcher, lane);
        if (free_place)
            pass_run(fair_queue_pop(self->lanes[lane]), true);
        served |= free_place;
    }
    return served;
}

static void run(void *arg)
{
    agenda_t *self = arg;
    int step = 0;
    for (; step < ROUNDS * PASSES_PER_JOB && reconciler_acts(self->reconciler) && has_room(self);
         step++) {
        if (self->passes < PASSES_PER_JOB && fair_queue_size(self->work)) {
            self->passes++;
            pass_run(fair_queue_pop(self->work), false);
        } else if (!serve_lanes(self) && !fair_queue_size(self->work)) {
            break;
        }
    }
    if (step == ROUNDS * PASSES_PER_JOB)
        agenda_resume(self);
    process_set_load(false, fair_queue_size(self->lanes[LANE_JVM]) +
                                dispatcher_running(self->reconciler->dispatcher, LANE_JVM));
}

agenda_t *agenda_new(reconciler_t *reconciler)
{
    agenda_t *self = xcalloc(1, sizeof *self);
    *self = (agenda_t){
        reconciler, fair_queue_new(), {fair_queue_new(), fair_queue_new()}, alarm_new(run, self)};
    return self;
}

void agenda_destroy(agenda_t **self_p)
{
    agenda_t *self = TAKE(*self_p);
    if (!self)
        return;
    fair_queue_destroy(&self->work);
    for (int lane = 0; lane < LANES; lane++)
        fair_queue_destroy(&self->lanes[lane]);
    alarm_destroy(&self->run);
    free(self);
}

void agenda_resume(agenda_t *self)
{
    if (!alarm_is_set(self->run))
        alarm_set(self->run, 0);
}

void agenda_add(record_t *record)
{
    agenda_t *self = record->reconciler->agenda;
    /* In a burst, a new application goes straight to the queue that its first pass would most
     * likely choose. That saves the pass, and keeps the way clear for applications under way. */
    bool is_new = record->kind == &KIND_APPLICATION && record->state == STATE_NEW &&
                  !record->memory.passed_at && TAILQ_EMPTY(&record->pods);
    if (record->text && is_new && fair_queue_size(self->lanes[LANE_NATIVE]))
        agenda_await_submitter(record, LANE_NATIVE);
    else if (record->text)
        fair_queue_push(self->work, &record->work_place, record->namespace, record, clock_steady());
    agenda_resume(self);
}

static void on_timer(void *arg)
{
    record_t *record = arg;
    alarm_destroy(&record->timer);
    agenda_add(record);
}

void agenda_wake(record_t *record, int64_t at)
{
    if (record->timer && record->timer_due <= at)
        return;
    if (!record->timer)
        record->timer = alarm_new(on_timer, record);
    record->timer_due = at;
    /* libevent's clock is coarser than ours, and may ring a moment early. */
    alarm_set(record->timer, at - clock_steady() + 2);
}

void agenda_await_submitter(record_t *record, lane_t lane)
{
    fair_queue_push(record->reconciler->agenda->lanes[lane], &record->job_place, record->namespace,
                    record, clock_steady());
}

bool agenda_is_idle(const agenda_t *self)
{
    return fair_queue_size(self->work) == 0;
}

const fair_queue_t *agenda_work(const agenda_t *self)
{
    return self->work;
}

const fair_queue_t *agenda_lane(const agenda_t *self, lane_t lane)
{
    return self->lanes[lane];
}
