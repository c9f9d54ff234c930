#include "reconciler/store/store.h"

#include "common/base/clock.h"
#include "common/spark/cut.h"
#include "common/spark/names.h"

#include <czmq.h>

/* Far above what a feed that works lets pile up. */
#define MAX_ECHOES 64
#define MAX_NAME 256

struct store {
    struct reconciler *reconciler;
    const store_handler_t *handler;
    zhashx_t *records, *pods; /* By key, and by uid. Neither owns its keys. */
    LIST_HEAD(, record) all;
    json_t *streams;  /* "<resource>/<namespace>" to {begun, watched}. */
    json_t *selected; /* Namespaces to their marks. */
    int64_t mark;
};

static zhashx_t *new_index(void)
{
    zhashx_t *index = zhashx_new();
    zhashx_set_key_duplicator(index, NULL);
    zhashx_set_key_destructor(index, NULL);
    return index;
}

store_t *store_new(struct reconciler *reconciler, const store_handler_t *handler)
{
    store_t *self = xcalloc(1, sizeof *self);
    *self = (store_t){reconciler,
                      handler,
                      new_index(),
                      new_index(),
                      .streams = json_object(),
                      .selected = json_object()};
    return self;
}

void store_destroy(store_t **self_p)
{
    store_t *self = TAKE(*self_p);
    if (!self)
        return;
    for (record_t *record; (record = LIST_FIRST(&self->all)); record_destroy(&record)) {
        LIST_REMOVE(record, link);
        while (!TAILQ_EMPTY(&record->pods))
            store_drop_pod(self, TAILQ_FIRST(&record->pods));
    }
    zhashx_destroy(&self->records);
    zhashx_destroy(&self->pods);
    json_decref(self->streams);
    json_decref(self->selected);
    free(self);
}

record_t *store_first(store_t *self)
{
    return LIST_FIRST(&self->all);
}

static char *key_of(const kube_kind_t *kind, const char *namespace, const char *name)
{
    return xasprintf("%s/%s/%s", kind->kind, namespace, name);
}

record_t *store_find(store_t *self, const kube_kind_t *kind, const char *namespace,
                     const char *name)
{
    AUTO_STR key = key_of(kind, namespace, name);
    return zhashx_lookup(self->records, key);
}

/* NULL if a name is missing. */
static record_t *obtain(store_t *self, const kube_kind_t *kind, raw_t namespace, raw_t name)
{
    char space[MAX_NAME], text[MAX_NAME];
    raw_copy(namespace, space, sizeof space);
    raw_copy(name, text, sizeof text);
    if (!*space || !*text)
        return NULL;
    AUTO_STR key = key_of(kind, space, text);
    record_t *record = zhashx_lookup(self->records, key);
    if (!record) {
        record = record_new(self->reconciler, kind, TAKE(key));
        zhashx_insert(self->records, record->key, record);
        LIST_INSERT_HEAD(&self->all, record, link);
    }
    return record;
}

void store_release(store_t *self, record_t *record)
{
    if (!record || !record_is_empty(record))
        return;
    zhashx_delete(self->records, record->key);
    LIST_REMOVE(record, link);
    record_destroy(&record);
}

static void announce(store_t *self, record_t *record, news_t news)
{
    if (record && record->text)
        self->handler->changed(record, news);
}

/* Pods */

held_pod_t *store_pod(store_t *self, const char *uid)
{
    return zhashx_lookup(self->pods, uid);
}

void store_drop_pod(store_t *self, held_pod_t *held)
{
    zhashx_delete(self->pods, held->pod.uid);
    TAILQ_REMOVE(&held->record->pods, held, link);
    pod_clear(&held->pod);
    free(held);
}

static news_t news_of(const pod_t *pod)
{
    return pod->role == POD_EXECUTOR ? NEWS_EXECUTOR : NEWS_OTHER;
}

void store_pod_gone(store_t *self, held_pod_t *held)
{
    record_t *record = held->record;
    held->pod.gone = true;
    held->unwatched = false;
    if (record->text)
        self->handler->changed(record, news_of(&held->pod));
    else
        store_drop_pod(self, held);
}

static held_pod_t *put_pod(store_t *self, record_t *record, pod_t *pod)
{
    held_pod_t *held = store_pod(self, pod->uid);
    if (held && held->record != record) {
        record_t *former = held->record;
        store_drop_pod(self, TAKE(held));
        announce(self, former, NEWS_OTHER);
        store_release(self, former);
    }
    if (held) {
        /* Neither can be undone, and we may have done them since this version. */
        pod->deleting |= held->pod.deleting;
        pod->patched |= held->pod.patched;
        self->handler->pod_changed(record, &held->pod, pod);
        pod_clear(&held->pod);
        held->pod = *pod;
    } else {
        self->handler->pod_changed(record, NULL, pod);
        held = xcalloc(1, sizeof *held);
        *held = (held_pod_t){*pod, record};
        TAILQ_INSERT_TAIL(&record->pods, held, link);
        zhashx_insert(self->pods, held->pod.uid, held);
    }
    held->mark = ++self->mark;
    held->reported = false;
    return held;
}

static void change_pod(store_t *self, raw_t cut, bool deleted)
{
    raw_t names[3];
    raw_pick(cut, RAW_KEYS("namespace", "app", "connect"), names);
    record_t *record = names[1].size ? obtain(self, &KIND_APPLICATION, names[0], names[1])
                                     : obtain(self, &KIND_CONNECT, names[0], names[2]);
    pod_t pod;
    pod_read(&pod, cut);
    held_pod_t *held = store_pod(self, pod.uid);
    if (record) {
        bool same = held && str_eq(held->pod.version, pod.version) && !held->pod.gone;
        held = put_pod(self, record, &pod);
        held->unwatched = false;
        if (!same && !deleted)
            announce(self, record, news_of(&held->pod));
    } else {
        pod_clear(&pod);
    }
    /* One that has lost its name label is as good as deleted. */
    if (held && (deleted || !record)) {
        record = held->record;
        store_pod_gone(self, held);
        store_release(self, record);
    }
}

void store_pod_seen(store_t *self, record_t *record, raw_t object)
{
    AUTO(buf) cut = {0};
    cut_object(&cut, &KIND_POD, object, NULL);
    pod_t pod;
    pod_read(&pod, (raw_t){cut.data, cut.size});
    const held_pod_t *known = store_pod(self, pod.uid);
    if (known && !known->unwatched && !known->pod.gone && known->record == record)
        pod_clear(&pod);
    else
        put_pod(self, record, &pod)->unwatched = true;
}

/* Resources */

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
    announce(self, schedule, NEWS_OTHER);
    announce(self, former, NEWS_OTHER);
    store_release(self, former);
}

static void forget(store_t *self, record_t *record)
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
                 obtain(self, &KIND_SCHEDULE, field[NAMESPACE],
                        raw_member(field[LABELS], LABEL_SCHEDULE_NAME)));
    if (state_is_final(from) != state_is_final(record->state) || was_deleting != record->deleting)
        announce(self, record->schedule, NEWS_OTHER);
}

/* Our writes name the version that they replace, so nothing can lie between those that we know. */
static void change_resource(store_t *self, const kube_kind_t *kind, raw_t cut, bool deleted)
{
    raw_t field[4];
    raw_pick(raw_member(cut, "metadata"), RAW_KEYS("namespace", "name", "uid", "resourceVersion"),
             field);
    record_t *record = obtain(self, kind, field[0], field[1]);
    if (!record)
        return;
    if (record->text && (deleted || !raw_is(field[2], record->uid)))
        forget(self, record);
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
    announce(self, record, NEWS_OTHER);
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

/* Companions and namespaces */

void store_mark(store_t *self, held_companion_t *held)
{
    held->mark = ++self->mark;
}

static void companion_gone(store_t *self, held_companion_t *held)
{
    record_t *record = held->record;
    *held->companion.uid = '\0';
    if (!held->call)
        record_drop_companion(&held);
    announce(self, record, NEWS_OTHER);
}

static void change_companion(store_t *self, const kube_kind_t *kind, raw_t cut, bool deleted)
{
    raw_t field[5];
    raw_pick(cut, RAW_KEYS("namespace", "ownerKind", "ownerName", "name", "uid"), field);
    const kube_kind_t *owner = raw_is(field[1], KIND_APPLICATION.kind) ? &KIND_APPLICATION
                               : raw_is(field[1], KIND_CONNECT.kind)   ? &KIND_CONNECT
                                                                       : NULL;
    char uid[UID_SIZE];
    raw_copy(field[4], uid, sizeof uid);
    record_t *record = owner && *uid ? obtain(self, owner, field[0], field[2]) : NULL;
    if (!record)
        return;
    char name[MAX_NAME];
    raw_copy(field[3], name, sizeof name);
    held_companion_t *held = record_companion(record, kind, name);
    companion_t before = held->companion;
    if (deleted && (!*before.uid || raw_is(field[4], before.uid))) {
        companion_gone(self, held);
        store_release(self, record);
    } else if (!deleted) {
        record_read_companion(held, cut);
        store_mark(self, held);
        if (!str_eq(before.uid, held->companion.uid) ||
            !str_eq(before.digest, held->companion.digest))
            announce(self, record, NEWS_OTHER);
    }
}

static void change_namespace(store_t *self, raw_t cut, bool deleted)
{
    char name[MAX_NAME];
    raw_copy(raw_member(cut, "name"), name, sizeof name);
    bool joins = !deleted && !store_is_selected(self, name);
    json_object_set_new(self->selected, name, deleted ? NULL : json_integer(++self->mark));
    if (deleted)
        json_object_del(self->selected, name);
    for (record_t *record = store_first(self); joins && record; record = LIST_NEXT(record, link))
        if (str_eq(record->namespace, name))
            announce(self, record, NEWS_OTHER);
}

bool store_is_selected(store_t *self, const char *namespace)
{
    return json_object_get(self->selected, namespace) != NULL;
}

static bool is_resource(const kube_kind_t *kind)
{
    return kind == &KIND_APPLICATION || kind == &KIND_SCHEDULE || kind == &KIND_CONNECT;
}

void store_change(store_t *self, const kube_kind_t *kind, raw_t cut, bool deleted)
{
    if (kind == &KIND_POD)
        change_pod(self, cut, deleted);
    else if (is_resource(kind))
        change_resource(self, kind, cut, deleted);
    else if (kind == &KIND_NAMESPACE)
        change_namespace(self, cut, deleted);
    else
        change_companion(self, kind, cut, deleted);
}

/* Lists */

static char *stream_key(const kube_kind_t *kind, const char *namespace)
{
    return xasprintf("%s/%s", kube_resource(kind), namespace);
}

void store_begin(store_t *self, const kube_kind_t *kind, const char *namespace)
{
    AUTO_STR key = stream_key(kind, namespace);
    json_t *stream = json_object_get(self->streams, key);
    if (!stream)
        json_object_set_new(self->streams, key, stream = json_object());
    jx_set(stream, "begun", json_integer(++self->mark));
}

bool store_is_watched(store_t *self, const kube_kind_t *kind, const char *namespace)
{
    AUTO_STR everywhere = stream_key(kind, "");
    AUTO_STR here = stream_key(kind, namespace);
    return jx_true(json_object_get(self->streams, everywhere), "watched") ||
           jx_true(json_object_get(self->streams, here), "watched");
}

static void sweep(store_t *self, record_t *record, const kube_kind_t *kind, int64_t begun)
{
    if (record->kind == kind && record->text && record->mark < begun)
        forget(self, record);
    for (held_pod_t *held = TAILQ_FIRST(&record->pods), *next; kind == &KIND_POD && held;
         held = next) {
        next = TAILQ_NEXT(held, link);
        if (held->mark < begun && !held->pod.gone && !held->unwatched)
            store_pod_gone(self, held);
    }
    for (held_companion_t *held = LIST_FIRST(&record->companions), *next; held; held = next) {
        next = LIST_NEXT(held, link);
        if (held->companion.kind == kind && *held->companion.uid && held->mark < begun)
            companion_gone(self, held);
    }
}

void store_end(store_t *self, const kube_kind_t *kind, const char *namespace, bool watched)
{
    AUTO_STR key = stream_key(kind, namespace);
    json_t *stream = json_object_get(self->streams, key);
    json_object_set_new(stream, "watched", json_boolean(watched));
    int64_t begun = jx_int(stream, "begun", 0);
    if (!watched)
        return;
    json_auto_t *selected = kind == &KIND_NAMESPACE ? json_copy(self->selected) : NULL;
    JX_MEMBERS(name, mark, selected)
        if (json_integer_value(mark) < begun)
            json_object_del(self->selected, name);
    /* Sweeping one record can destroy another, its schedule, so the next is looked up afterwards.
     */
    for (record_t *record = store_first(self), *next; record; record = next) {
        if (!*namespace || str_eq(record->namespace, namespace))
            sweep(self, record, kind, begun);
        next = LIST_NEXT(record, link);
        store_release(self, record);
    }
}
