/* Applications for the tests of validation and rendering. */
#include "tests/unit/applications.h"

json_t *unit_application(const char *members)
{
    json_t *app = unit_json(
        "{'apiVersion':'sparkoperator.k8s.io/v1beta2','kind':'SparkApplication',"
        "'metadata':{'name':'pi','namespace':'team','uid':'u'},'spec':{'sparkVersion':'4.0.1',"
        "'image':'spark','mainApplicationFile':'local:///pi.jar','mainClass':'Pi'}}");
    json_auto_t *changes = unit_json("{%s}", members);
    json_object_update_recursive(jx_get(app, "spec"), changes);
    return app;
}

settings_t *unit_settings(const char *flag)
{
    char *argv[] = {(char *)flag};
    settings_t *settings = settings_parse(flag != NULL, argv, &(err_t){0});
    ck_assert_ptr_nonnull(settings);
    return settings;
}
