#include "proto/message.h"

#include <assert.h>

#define STRING_OF(number) #number
#define PREFIX_OF(number) "piezo/" STRING_OF(number) " "
#define PREFIX PREFIX_OF(PROTOCOL_VERSION)

/* The required fields: s is a string, i an integer from 0 to 2^53, b a boolean, a an array and
 * o an object. */
static const struct {
    const char *name, *fields;
} types[MSG_TYPES] = {
    [MSG_SUBSCRIBE] = {"subscribe", "epoch:s"},
    [MSG_CREDIT] = {"credit", "epoch:s seq:i bytes:i"},
    [MSG_RESET] = {"reset", "epoch:s"},
    [MSG_BEGIN] = {"begin", "epoch:s seq:i resource:s namespace:s"},
    [MSG_CHANGE] = {"change", "epoch:s seq:i resource:s deleted:b"},
    [MSG_END] = {"end", "epoch:s seq:i resource:s namespace:s watched:b"},
    [MSG_SYNCED] = {"synced", "epoch:s seq:i"},
    [MSG_PULSE] = {"pulse", "epoch:s seq:i"},
    [MSG_OFFER] = {"offer", "worker:s instance:s native:i jvm:i spark:s clock:i draining:b"},
    [MSG_WELCOME] = {"welcome", ""},
    [MSG_JOB] = {"job", "number:i namespace:s name:s id:s previous:s deadline:i"},
    [MSG_RESULT] = {"result", "number:i namespace:s name:s id:s outcome:s engine:s error:s"},
    [MSG_REFUSED] = {"refused", "reason:s"},
    [MSG_BEAT] = {"beat", "process:s pid:i ready:b busy:b backlog:i"},
    [MSG_SCRAPE] = {"scrape", "number:i"},
    [MSG_METRICS] = {"metrics", "number:i"},
    [MSG_TRANSITION] = {"transition", "kind:s namespace:s name:s from:s to:s"},
    [MSG_STATS] = {"stats", "leader:b states:o queue:o submitters:a submissions:i"},
    [MSG_ADMISSION] = {"admission", "path:s namespace:s name:s allowed:b"},
};

const char *message_type_name(message_type_t type)
{
    return types[type].name;
}

static bool has_type(const json_t *value, char letter)
{
    switch (letter) {
    case 's':
        return json_is_string(value);
    case 'i':
        return json_is_integer(value) && json_integer_value(value) >= 0 &&
               json_integer_value(value) <= INT64_C(1) << 53;
    case 'b':
        return json_is_boolean(value);
    case 'a':
        return json_is_array(value);
    default:
        return json_is_object(value);
    }
}

static bool check_fields(const message_t *self, err_t *err)
{
    const char *name = types[self->type].name;
    if (!json_is_object(self->fields))
        return err_set(err, ERR_INVALID, "the fields of \"%s\" are not a JSON object", name);
    for (const char *at = types[self->type].fields; *at;) {
        size_t length = strcspn(at, ":");
        if (!has_type(json_object_getn(self->fields, at, length), at[length + 1]))
            return err_set(err, ERR_INVALID, "the field \"%.*s\" of \"%s\" is missing or wrong",
                           (int)length, at, name);
        at += length + (at[length + 2] ? 3 : 2);
    }
    return true;
}

zmsg_t *message_encode(const message_t *self)
{
    err_t err;
    assert(check_fields(self, &err));
    AUTO_STR fields = jx_dump(self->fields);
    if (strlen(fields) > MESSAGE_MAX_FRAME || self->payload.size > MESSAGE_MAX_FRAME)
        return NULL;
    char heading[32];
    snprintf(heading, sizeof heading, PREFIX "%s", types[self->type].name);
    zmsg_t *frames = zmsg_new();
    zmsg_addstr(frames, heading);
    zmsg_addstr(frames, fields);
    zmsg_addmem(frames, self->payload.at, self->payload.size);
    return frames;
}

static bool decode(zmsg_t *frames, message_t *self, err_t *err)
{
    AUTO_STR heading = zmsg_popstr(frames);
    if (!str_starts(heading, PREFIX)) {
        bool ours = str_starts(heading, "piezo/");
        return err_set(err, ERR_INVALID,
                       "the peer speaks protocol version %ld, and this side %d; "
                       "run the same release on both",
                       ours ? strtol(heading + 6, NULL, 10) : 0, PROTOCOL_VERSION);
    }
    size_t type = 0;
    while (type < MSG_TYPES && !str_eq(types[type].name, heading + strlen(PREFIX)))
        type++;
    if (type == MSG_TYPES || zmsg_size(frames) != 2)
        return err_set(err, ERR_INVALID, "\"%.40s\" is not a known message of three frames",
                       heading);
    self->type = (message_type_t)type;
    zframe_t *fields = zmsg_first(frames);
    self->fields = json_loadb((const char *)zframe_data(fields), zframe_size(fields),
                              JSON_REJECT_DUPLICATES, NULL);
    self->storage = zmsg_last(frames);
    zmsg_remove(frames, self->storage);
    self->payload = (raw_t){(const char *)zframe_data(self->storage), zframe_size(self->storage)};
    return check_fields(self, err);
}

bool message_decode(zmsg_t **frames_p, message_t *self, err_t *err)
{
    *self = (message_t){0};
    bool decoded = decode(*frames_p, self, err);
    zmsg_destroy(frames_p);
    return decoded;
}

void message_destroy(message_t *self)
{
    json_decref(TAKE(self->fields));
    zframe_destroy(&self->storage);
}
