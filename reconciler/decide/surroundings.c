/* Which objects stand around the driver in each state. */
#include "reconciler/decide/attempt.h"

#include "common/spark/expose.h"
#include "common/spark/gang.h"
#include "common/spark/monitoring.h"

#include <string.h>

static void add(attempt_t *self, json_t *object)
{
    if (object)
        json_array_append_new(self->out->companions, object);
}

static json_t *monitoring_config_map(const json_t *app)
{
    json_t *data = monitoring_config_data(app);
    if (!data)
        return NULL;
    AUTO_STR name = names_monitoring_config_map(app);
    json_t *object = names_companion(app, &KIND_CONFIG_MAP, name);
    jx_set(object, "data", data);
    return object;
}

static json_t *disruption_budget(const json_t *app)
{
    AUTO_STR name = names_driver_pod(app);
    json_t *object = names_companion(app, &KIND_BUDGET, name);
    json_object_set_new(jx_object(object, "metadata.labels"), LABEL_LAUNCHED, json_string("true"));
    jx_set(object, "spec",
           json_pack("{s:i, s:{s:o}}", "minAvailable", 1, "selector", "matchLabels",
                     expose_driver_selector(app)));
    return object;
}

static void expose_ui(attempt_t *self)
{
    const view_t *view = self->view;
    json_t *status = self->out->status, *service = expose_ui_service(view->object, status);
    const char *name = jx_str(service, "metadata.name");
    const companion_t *found = view_companion(view, &KIND_SERVICE, name);
    if (found) {
        int64_t port = jx_int(json_array_get(jx_get(service, "spec.ports"), 0), "port", 0);
        AUTO_STR address =
            xasprintf(strchr(found->ip, ':') ? "[%s]:%d" : "%s:%d", found->ip, (int)port);
        jx_set_str(status, "driverInfo.webUIServiceName", name);
        jx_set(status, "driverInfo.webUIPort", json_integer(port));
        jx_set_str(status, "driverInfo.webUIAddress", address);
    }
    AUTO_STR url = NULL;
    json_t *ingress = expose_ui_ingress(view->object, status, service, view->settings, &url);
    if (ingress && view_companion(view, &KIND_INGRESS, jx_str(ingress, "metadata.name"))) {
        jx_set_str(status, "driverInfo.webUIIngressName", jx_str(ingress, "metadata.name"));
        jx_set_str(status, "driverInfo.webUIIngressAddress", url);
    }
    add(self, service);
    add(self, ingress);
}

void surroundings_decide(attempt_t *self)
{
    const json_t *app = self->view->object;
    const settings_t *settings = self->view->settings;
    state_t state = state_in(self->out->status);
    self->out->keeps_companions =
        state_has_verdict(state) && (!state_is_final(self->state) || policy_retains(self, state));
    if (!self->out->submit && !state_is_active(state))
        return;
    add(self, monitoring_config_map(app));
    add(self, gang_group(app, settings));
    if (self->out->submit)
        return;
    if (settings->enable_ui_service)
        expose_ui(self);
    expose_driver_ports(app, self->out->status, settings, self->out->companions);
    if (settings->enable_driver_pdb && jx_true(self->spec, "driverPodDisruptionBudget"))
        add(self, disruption_budget(app));
}
