/* Offers the taps of all processes at one tcp address, with CURVE. Subscriptions travel up, so
 * the processes copy nothing while nobody reads. */
#pragma once
#include "common/settings/settings.h"

typedef struct relay relay_t;

relay_t *relay_new(const settings_t *settings, const char *bus_dir, err_t *err);
/* Adding a process twice does no harm. */
void relay_add(relay_t *self, const char *process);
void relay_destroy(relay_t **self_p);
