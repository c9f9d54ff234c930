/* Which engine an application gets. */
#pragma once
#include "common/settings/settings.h"

typedef struct {
    const char *cause;  /* One word. */
    const char *reason; /* Completes "spark-submit is needed because ...". */
} jvm_need_t;

/* What in a spec and its conf only a JVM can do, or NULL. */
const jvm_need_t *route_need(const json_t *spec, const json_t *conf);
/* "auto", "native" or "spark-submit": the flag, or under auto the annotation. `app` may be NULL. */
const char *route_wish(const json_t *app, const settings_t *settings);
bool route_is_jvm(const char *wish, const jvm_need_t *need);
/* The keys that name a credential file for spark-submit to copy, ended by NULL. */
extern const char *const route_copied_files[];
