/* Gang scheduling with Volcano, the scheduler plugins and YuniKorn. A gang is sized by the function
 * that sizes the pods, so it equals the sum of their requests. */
#pragma once
#include "common/settings/settings.h"

/* The PodGroup that the application needs, which the caller owns, or NULL. */
json_t *gang_group(const json_t *app, const settings_t *settings);
/* Gives a private copy of `app` the scheduler's name, labels and annotations. Returns whether
 * there is a batch scheduler. */
bool gang_apply(json_t *app, const settings_t *settings);
