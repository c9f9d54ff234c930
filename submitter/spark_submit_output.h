/* Reads the cause of a failure out of what spark-submit printed. */
#pragma once
#include "submitter/spark_submit.h"

/* Fills end->err and end->conflict. `secrets` is any JSON value whose secrets must not show. */
void spark_submit_explain(const char *errors, int exit_code, const json_t *secrets,
                          spark_submit_end_t *end);
