/* Applications for the tests of validation and rendering. */
#pragma once
#include "common/settings/settings.h"
#include "tests/unit/unit.h"

/* A small valid application "pi" in "team", with these single-quoted members merged into its spec.
 */
json_t *unit_application(const char *members);
/* Settings from at most one flag, which must outlive them. */
settings_t *unit_settings(const char *flag);
