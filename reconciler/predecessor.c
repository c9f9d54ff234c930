#include "reconciler/predecessor.h"

#include "common/kube/owner.h"
#include "reconciler/errands.h"
#include "reconciler/reconciler.h"

static void on_deleted(void *arg, const kube_reply_t *reply)
{
    (void)reply;
    errand_t *errand = arg;
    errand_destroy(&errand);
}

static void on_holder(void *arg, const kube_reply_t *reply)
{
    AUTO(errand) *errand = arg;
    raw_t holder;
    raw_cursor_t at = raw_enter(raw_member(reply->body, "items"), '[');
    if (!kube_ok(reply) || !raw_next_item(&at, &holder) ||
        raw_is(raw_get(holder, "metadata.uid"), errand->owner_uid))
        return;
    json_auto_t *options = kube_delete_options(errand->uid, errand->version);
    const char *path = errand->name;
    errand_launch(TAKE(errand), (kube_request_t){"DELETE", path, options, .fn = on_deleted});
}

static void on_object(void *arg, const kube_reply_t *reply)
{
    AUTO(errand) *errand = arg;
    const record_t *record = errand->record;
    AUTO_STR owner = raw_string(kube_sole_owner(reply->body, record->kind, record->name));
    if (!kube_ok(reply) || !owner || str_eq(owner, record->uid))
        return;
    errand->uid = raw_string(raw_get(reply->body, "metadata.uid"));
    errand->version = raw_string(raw_get(reply->body, "metadata.resourceVersion"));
    errand->owner_uid = TAKE(owner);
    /* Our record could be the earlier of the two. A list needs no right that we lack. */
    AUTO_STR path = kube_path_where(record->kind, record->namespace, "metadata.name", record->name);
    errand_launch(TAKE(errand), (kube_request_t){"GET", path, .fn = on_holder});
}

void predecessor_clear(record_t *record, const kube_kind_t *kind, const char *name)
{
    AUTO_STR path = kube_path(kind, record->namespace, name);
    /* The path stands for the name, since an errand has no kind. */
    errand_launch(record_add_errand(record, &(action_t){ACTION_CLEAR_POD, path}),
                  (kube_request_t){"GET", path, .fn = on_object});
}
