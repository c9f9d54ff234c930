#include "proto/tap.h"

#include "common/base/clock.h"
#include "proto/channel.h"
#include "proto/port.h"

/* These two bound what a stalled reader can cost. */
#define QUEUE 1000
#define MAX_PAYLOAD (32 << 10)

static struct {
    port_t *port;
    const char *process;
    tap_mask_fn *mask;
    int64_t topics; /* XPUB reports each topic's first subscription, and its last one's end. */
    int64_t sent[MSG_TYPES];
} tap;

static void on_subscription(void *arg, zmsg_t **frames_p)
{
    zframe_t *frame = zmsg_first(*frames_p);
    if (frame && zframe_size(frame) && *zframe_data(frame) <= 1)
        tap.topics += *zframe_data(frame) ? 1 : -1;
}

bool tap_open(const char *bus_dir, const char *process, tap_mask_fn *mask, err_t *err)
{
    AUTO_STR name = xasprintf(TAP_PREFIX "%s", process);
    AUTO_STR endpoint = channel_endpoint(bus_dir, name);
    tap.port = port_new(ZMQ_XPUB, QUEUE, on_subscription, NULL);
    tap.process = process;
    tap.mask = mask;
    return port_bind(tap.port, endpoint, err);
}

void tap_close(void)
{
    port_destroy(&tap.port);
    tap.topics = 0;
}

bool tap_is_read(void)
{
    return tap.topics > 0;
}

void tap_copy(const message_t *message)
{
    if (!tap_is_read())
        return;
    const char *type = message_type_name(message->type);
    json_auto_t *copy = json_pack("{s:s, s:s, s:I, s:s, s:O}", "process", tap.process, "type", type,
                                  "seq", (json_int_t)++tap.sent[message->type], "time",
                                  clock_format_fine(clock_wall()).text, "fields", message->fields);
    bool shown = tap.mask && message->payload.size <= MAX_PAYLOAD;
    json_auto_t *payload = shown ? raw_parse(message->payload) : NULL;
    if (payload)
        json_object_set_new(copy, "payload", tap.mask(payload));
    AUTO_STR text = jx_dump(copy);
    zmsg_t *frames = zmsg_new();
    zmsg_addstrf(frames, "%s %s", tap.process, type);
    zmsg_addstr(frames, text);
    port_send(tap.port, &frames);
}

void tap_note(message_type_t type, json_t *fields)
{
    AUTO(message) message = {type, fields};
    if (fields)
        tap_copy(&message);
}
