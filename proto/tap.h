/* This process's tap: a copy of each message that it sends, for whoever subscribes. It costs
 * nothing while nobody does, and a slow reader loses messages instead of slowing us down.
 *
 * A copy is two frames: the topic "<process> <type>", and a JSON object with "process", "type",
 * "seq" (counted for each topic, so a gap is a loss), "time", "fields" and perhaps "payload".
 * Only the types that someone subscribes to are copied and counted. */
#pragma once
#include "proto/message.h"

/* The tap's socket is "tap-<process>" in the bus's folder. */
#define TAP_PREFIX "tap-"
/* The tap's own type, sent every second: its fields are the latest "seq" of each other type. It
 * reveals a loss that no later message of the same type would. */
#define TAP_TOTALS "totals"

/* Returns a copy of a payload with its secrets hidden. */
typedef json_t *tap_mask_fn(const json_t *payload);

/* `process` must outlive the tap. With no `mask`, payloads are left out. */
bool tap_open(const char *bus_dir, const char *process, tap_mask_fn *mask, err_t *err);
void tap_close(void);

/* Whether anyone is subscribed. */
bool tap_is_read(void);
void tap_copy(const message_t *message);
/* A message for the tap alone. Consumes `fields`. */
void tap_note(message_type_t type, json_t *fields);
