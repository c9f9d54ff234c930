/* The pod templates that both engines hand to Spark. */
#pragma once
#include "common/settings/settings.h"
#include "common/spark/role.h"

/* A Pod, which the caller owns: the role's template (or else the file that sparkConf names, which
 * validation must have allowed) with a container for Spark and the application as an owner. With
 * `customised` it carries the role's pod settings. NULL with err if the file is bad. */
json_t *template_new(const json_t *app, role_t role, bool customised, const settings_t *settings,
                     err_t *err);
/* As YAML, which the caller frees. */
char *template_text(const json_t *template) NEVER_NULL;
