/* Serves /healthz, /readyz and the metrics, at the addresses that the flags give. */
#pragma once
#include "common/http/server.h"
#include "common/settings/settings.h"

typedef struct probes probes_t;

typedef struct {
    /* Each returns NULL, or why not. */
    const char *(*unhealthy)(void *arg);
    const char *(*unready)(void *arg);
    /* Must lead to probes_reply_metrics. */
    http_fn *metrics;
    void *arg;
} probes_spec_t;

/* Without `by_default`, the probes are served only if their flag was given. */
probes_t *probes_new(const settings_t *settings, bool by_default, const probes_spec_t *spec,
                     err_t *err);
void probes_destroy(probes_t **self_p);
void probes_reply_metrics(http_request_t *request, const char *text);
