/* The pod templates that both engines hand to Spark. */
#include "common/render/template.h"

#include "common/base/file.h"
#include "common/base/yaml.h"
#include "common/spark/conf.h"
#include "common/spark/customise.h"
#include "common/spark/java.h"

#include <string.h>

#define LARGEST_FILE (1 << 20)

static json_t *read_template(const char *uri, err_t *err)
{
    const char *path = strchrnul(uri, '/');
    AUTO(buf) text = {0};
    json_auto_t *documents = file_read(path, LARGEST_FILE, &text, err)
                                 ? yaml_read(buf_str(&text), text.size, NULL, err)
                                 : NULL;
    if (json_is_object(json_array_get(documents, 0)))
        return json_incref(json_array_get(documents, 0));
    if (documents)
        err_set(err, ERR_INVALID, "it holds no pod");
    err_wrap(err, "the pod template %s", path);
    err->kind = ERR_INVALID;
    return NULL;
}

static json_t *starting_point(const json_t *spec, role_t role, err_t *err)
{
    const json_t *given = jx_get(jx_get(spec, role_name(role)), "template");
    const char *uri = jx_map_str(spec, "sparkConf", conf_key(K8S "%s.podTemplateFile", role).text);
    if (json_is_object(given))
        return json_deep_copy(given);
    place_t place = uri ? java_uri_place(uri) : PLACE_INVALID;
    return place == PLACE_SUBMITTER || place == PLACE_IMAGE ? read_template(uri, err)
                                                            : json_object();
}

json_t *template_new(const json_t *app, role_t role, bool customised, const settings_t *settings,
                     err_t *err)
{
    json_t *pod = starting_point(jx_get(app, "spec"), role, err);
    if (!pod)
        return NULL;
    jx_set_str(pod, "apiVersion", "v1");
    jx_set_str(pod, "kind", "Pod");
    jx_set(pod, "metadata.namespace", NULL);
    if (!customise_template_container(pod, role))
        jx_set(pod, "spec.containers", json_pack("[{s:s}]", "name", role_container(role)));
    json_t *container = customise_template_container(pod, role);
    if (str_empty(jx_str(container, "name")))
        jx_set_str(container, "name", role_container(role));
    const char *uid = jx_str(app, "metadata.uid");
    if (uid && !names_owned_by(jx_get(pod, "metadata"), uid))
        json_array_append_new(jx_array(pod, "metadata.ownerReferences"),
                              names_owner_reference(app, role == ROLE_DRIVER));
    customise_service_links(pod, app, settings);
    if (customised)
        customise_template(pod, app, role, settings);
    return pod;
}

/* JSON is YAML, but Spark's YAML reader refuses some characters unless they are escaped, and the
 * first line keeps its client from guessing at the format. */
char *template_text(const json_t *template)
{
    AUTO_STR json = json_dumps(template, JSON_ENSURE_ASCII);
    buf_t out = {0};
    buf_puts(&out, "---\n");
    for (const char *at = json; at && *at; at += *at != '\0') {
        size_t plain = strcspn(at, "\x7f");
        buf_add(&out, at, plain);
        at += plain;
        if (*at)
            buf_puts(&out, "\\u007F");
    }
    buf_putc(&out, '\n');
    return buf_take(&out);
}
