/* One look at one resource: builds the view, decides, and starts what the decision asks for. */
#pragma once
#include "reconciler/store/record.h"

/* `has_turn`: it comes from the queue for a submitter. */
void pass_run(record_t *record, bool has_turn);
