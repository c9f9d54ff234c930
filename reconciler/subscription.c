#include "reconciler/subscription.h"

#include "common/base/digest.h"
#include "common/base/log.h"
#include "proto/channel.h"

#define CREDIT_MS 500
#define RECONNECT_MS 10
/* A quarter of the watcher's window. */
#define CREDIT_MESSAGES 512
#define CREDIT_BYTES (512 << 10)

struct subscription {
    store_t *store;
    subscription_fn *fn;
    void *arg;
    channel_t *channel;
    alarm_t *timer;
    hex_t epoch; /* Empty until a "subscribe" has been sent. */
    int64_t seq, bytes, credited_seq, credited_bytes;
};

static void keep_up(void *arg)
{
    subscription_t *self = arg;
    bool sent = false;
    if (*self->epoch.text) {
        sent = channel_send(self->channel, NULL, MSG_CREDIT,
                            json_pack("{s:s, s:I, s:I}", "epoch", self->epoch.text, "seq",
                                      (json_int_t)self->seq, "bytes", (json_int_t)self->bytes),
                            NO_PAYLOAD);
    } else {
        self->epoch = random_hex(8);
        self->seq = self->bytes = 0;
        sent = channel_send(self->channel, NULL, MSG_SUBSCRIBE,
                            json_pack("{s:s}", "epoch", self->epoch.text), NO_PAYLOAD);
    }
    self->credited_seq = self->seq;
    self->credited_bytes = self->bytes;
    /* With the connection, the watcher has lost the subscription. */
    if (!sent) {
        *self->epoch.text = '\0';
        self->fn(self->arg, false);
    }
    alarm_set(self->timer, sent ? CREDIT_MS : RECONNECT_MS);
}

static void start_over(subscription_t *self, const char *why)
{
    log_info("subscribing to the watcher again: %s", why);
    *self->epoch.text = '\0';
    self->fn(self->arg, false);
    keep_up(self);
}

static void apply(subscription_t *self, const message_t *message)
{
    const kube_kind_t *kind = kube_kind_named(jx_str(message->fields, "resource"));
    const char *namespace = jx_str(message->fields, "namespace");
    if (message->type == MSG_SYNCED)
        self->fn(self->arg, true);
    else if (kind && message->type == MSG_CHANGE)
        store_change(self->store, kind, message->payload, jx_true(message->fields, "deleted"));
    else if (kind && message->type == MSG_BEGIN)
        store_begin(self->store, kind, namespace);
    else if (kind && message->type == MSG_END)
        store_end(self->store, kind, namespace, jx_true(message->fields, "watched"));
}

static void on_message(void *arg, const peer_t *from, const message_t *message)
{
    subscription_t *self = arg;
    if (!str_eq(jx_str(message->fields, "epoch"), self->epoch.text))
        return;
    int64_t expected = self->seq + (message->type == MSG_PULSE ? 0 : 1);
    if (message->type == MSG_RESET) {
        start_over(self, "it has restarted");
    } else if (jx_int(message->fields, "seq", -1) != expected) {
        start_over(self, "a message was lost");
    } else if (message->type != MSG_PULSE) {
        self->seq++;
        self->bytes += (int64_t)message->payload.size;
        apply(self, message);
        if (self->seq - self->credited_seq >= CREDIT_MESSAGES ||
            self->bytes - self->credited_bytes >= CREDIT_BYTES)
            keep_up(self);
    }
}

subscription_t *subscription_new(const char *bus_dir, store_t *store, subscription_fn *fn,
                                 void *arg, err_t *err)
{
    AUTO(subscription) *self = xcalloc(1, sizeof *self);
    AUTO_STR endpoint = channel_endpoint(bus_dir, CHANNEL_FEED);
    *self = (subscription_t){store, fn, arg, channel_dial(endpoint, NULL, on_message, self, err),
                             alarm_new(keep_up, self)};
    alarm_set(self->timer, 0);
    return self->channel ? TAKE(self) : NULL;
}

void subscription_destroy(subscription_t **self_p)
{
    subscription_t *self = TAKE(*self_p);
    if (self) {
        channel_destroy(&self->channel);
        alarm_destroy(&self->timer);
    }
    free(self);
}
