/* The process_* metrics that every Prometheus client exports. */
#pragma once

/* Brings them up to date. */
void usage_measure(void);
