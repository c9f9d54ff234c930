/* Keeps the objects around a driver or a Connect server as a decision wants them: made, repaired,
 * updated and removed. Each has its own calls and back-off, so none holds the resource up, and an
 * object that the resource does not own is never changed. */
#pragma once
#include "reconciler/store/record.h"

void companions_sync(record_t *record, const decision_t *decision);
/* Whether one is being made or updated, and has not failed before. */
bool companions_busy(const record_t *record);

/* Looks for an object that the watch may not select, so that the next sync can remove it. */
void companions_inherit(record_t *record, const kube_kind_t *kind, const char *name);
