/* Kubernetes events, as core/v1. They travel in the client's background lane, and are tried once:
 * status is the record, and an event only a notice. */
#pragma once
#include "reconciler/store/record.h"

void events_send(record_t *record, bool warning, const char *reason, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* A decision's events. Those about executors are rationed for each application. */
void events_send_all(record_t *record, const json_t *events);
