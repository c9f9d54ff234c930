#include "proto/probes.h"

#include "common/http/tls.h"

#include <stdlib.h>

#define TEXT "text/plain; charset=utf-8"
#define MAX_BODY 4096
#define TIMEOUT_S 30

struct probes {
    probes_spec_t spec;
    const char *metrics_path;
    bool shared; /* One address serves both. */
    http_server_t *health, *metrics;
};

static void serve_metrics(void *arg, http_request_t *request)
{
    probes_t *self = arg;
    const char *path = http_path(request);
    if (str_eq(path, "/metrics") || str_eq(path, self->metrics_path))
        self->spec.metrics(self->spec.arg, request);
    else
        http_reply(request, 404, TEXT, "not found\n");
}

static void serve_health(void *arg, http_request_t *request)
{
    probes_t *self = arg;
    const char *path = http_path(request);
    if (str_eq(path, "/healthz") || str_eq(path, "/readyz")) {
        const char *why =
            (path[1] == 'h' ? self->spec.unhealthy : self->spec.unready)(self->spec.arg);
        http_reply(request, why ? 503 : 200, TEXT, why ? why : "ok");
    } else if (self->shared) {
        serve_metrics(self, request);
    } else {
        http_reply(request, 404, TEXT, "not found\n");
    }
}

static bool is_on(const char *address)
{
    return *address && !str_eq(address, "0");
}

static bool open_metrics(probes_t *self, const settings_t *settings, err_t *err)
{
    http_spec_t spec = {settings->metrics_address, NULL, MAX_BODY, TIMEOUT_S, serve_metrics, self};
    if (settings->secure_metrics)
        spec.tls =
            tls_context_new(settings->metrics_tls_min_version, settings->metrics_tls_ciphers, err);
    if (!settings->secure_metrics || (spec.tls && tls_self_sign(spec.tls, err)))
        self->metrics = http_server_new(&spec, err);
    SSL_CTX_free(spec.tls);
    return self->metrics || err_wrap(err, "serving metrics (see --metrics-bind-address)");
}

probes_t *probes_new(const settings_t *settings, bool by_default, const probes_spec_t *spec,
                     err_t *err)
{
    AUTO(probes) *self = xcalloc(1, sizeof *self);
    *self = (probes_t){*spec, settings->metrics_endpoint};
    if (is_on(settings->health_address) &&
        (by_default || settings_given(settings, "health-probe-bind-address"))) {
        self->shared = str_eq(settings->health_address, settings->metrics_address) &&
                       !settings->secure_metrics;
        self->health = http_server_new(
            &(http_spec_t){settings->health_address, NULL, MAX_BODY, TIMEOUT_S, serve_health, self},
            err);
        if (!self->health) {
            err_wrap(err, "serving probes (choose another --health-probe-bind-address)");
            return NULL;
        }
    }
    if (is_on(settings->metrics_address) && !self->shared && !open_metrics(self, settings, err))
        return NULL;
    return TAKE(self);
}

void probes_destroy(probes_t **self_p)
{
    probes_t *self = TAKE(*self_p);
    if (self) {
        http_server_destroy(&self->health);
        http_server_destroy(&self->metrics);
    }
    free(self);
}

void probes_reply_metrics(http_request_t *request, const char *text)
{
    http_reply(request, 200, "text/plain; version=0.0.4; charset=utf-8", text);
}
