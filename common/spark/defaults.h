/* The defaults of a SparkApplication's spec. Admission stores them, and rendering applies them
 * again to a private copy, so nothing depends on the webhook. */
#pragma once
#include "common/base/jx.h"

/* Fills in what is unset, in place. Idempotent. A value of the wrong type is left alone. */
void defaults_apply(json_t *spec);
/* Whether spec.dynamicAllocation or sparkConf turns dynamic allocation on. */
bool defaults_dynamic_allocation(const json_t *spec);
