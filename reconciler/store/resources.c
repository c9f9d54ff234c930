/* The three resources in the store, and the ties between runs and their schedules. */
#include "reconciler/store/index.h"

#include "common/base/clock.h"
#include "common/spark/cut.h"
#include "common/spark/names.h"

/* Far above what a feed that works lets pile up. */
#define MAX_ECHOES 64

static void set_schedule(store_t *self, record_t *run, record_t *schedule)
{
    record_t *former = run->schedule;
    if (former == schedule)
        return;
    if (former)
        LIST_REMOVE(run, run_link);
    run->schedule = schedule;
    if (schedule) {
        LIST_INSERT_HEAD(&schedule->runs, run, run_link);
        if (str_eq(schedule->memory.created, run->name))
            str_destroy(&schedule->memory.created);
    }
    store_announce(self, schedule, NEWS_OTHER);
    store_announce(self, former, NEWS_OTHER);
    store_release(self, former);
}

void store_forget(store_t *self, record_t *record)
{
    self->handler->deleted(record);
    record_forget(record);
    set_schedule(self, record, NULL);
    for (held_pod_t *held = TAILQ_FIRST(&record->pods), *next; held; held = next) {
        next = TAILQ_NEXT(held, link);
        if (held->pod.gone || held->unwatched)
            store_drop_pod(self, held);
    }
}

static void put_resource(store_t *self, record_t *record, raw_t cut)
{
    enum {
        UID,
        VERSION,
        CREATED,
        DELETED,
        LABELS,
        NAMESPACE,
        FIELDS
    };
    raw_t field[FIELDS];
    raw_pick(raw_member(cut, "metadata"),
             RAW_KEYS("uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "labels",
                      "namespace"),
             field);
    bool known = record->text != NULL, was_deleting = record->deleting;
    free(record->text);
    record->text = xstrndup(cut.at, cut.size);
    raw_copy(field[UID], record->uid, sizeof record->uid);
    raw_copy(field[VERSION], record->version, sizeof record->version);
    record->deleting |= field[DELETED].size > 0;
    record->memory.status_backoff.until = 0;
    if (record->kind != &KIND_APPLICATION)
        return;

    char text[40];
    raw_copy(field[CREATED], text, sizeof text);
    record->created = clock_parse(text);
    raw_copy(raw_get(cut, "status.applicationState.state"), text, sizeof text);
    state_t from = record->state;
    record->state = state_named(text);
    if (known && from != record->state)
        self->handler->moved(record, from);
    set_schedule(self, record,
                 store_obtain(self, &KIND_SCHEDULE, field[NAMESPACE],
                              raw_member(field[LABELS], LABEL_SCHEDULE_NAME)));
    if (state_is_final(from) != state_is_final(record->state) || was_deleting != record->deleting)
        store_announce(self, record->schedule, NEWS_OTHER);
}

/* Our writes name the version that they replace, so nothing can lie between those that we know. */
void store_change_resource(store_t *self, const kube_kind_t *kind, raw_t cut, bool deleted)
{
    raw_t field[4];
    raw_pick(raw_member(cut, "metadata"), RAW_KEYS("namespace", "name", "uid", "resourceVersion"),
             field);
    record_t *record = store_obtain(self, kind, field[0], field[1]);
    if (!record)
        return;
    if (record->text && (deleted || !raw_is(field[2], record->uid)))
        store_forget(self, record);
    if (deleted) {
        store_release(self, record);
        return;
    }
    record->mark = ++self->mark;
    char version[VERSION_SIZE];
    raw_copy(field[3], version, sizeof version);
    if (jx_has(record->memory.echoes, version))
        return;
    json_decref(TAKE(record->memory.echoes));
    if (record->text && str_eq(version, record->version))
        return;
    put_resource(self, record, cut);
    store_announce(self, record, NEWS_OTHER);
}

void store_written(store_t *self, record_t *record, raw_t object)
{
    AUTO(buf) cut = {0};
    cut_object(&cut, record->kind, object, NULL);
    if (!record->memory.echoes)
        record->memory.echoes = json_array();
    if (json_array_size(record->memory.echoes) >= MAX_ECHOES)
        json_array_remove(record->memory.echoes, 0);
    jx_push_str(record->memory.echoes, record->version);
    put_resource(self, record, (raw_t){cut.data, cut.size});
}
