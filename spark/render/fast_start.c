#include "spark/render/fast_start.h"

#include "common/base/digest.h"
#include "spark/conf/option.h"
#include "spark/dependents/gang.h"
#include "spark/model/java.h"
#include "spark/pod/sizes.h"
#include "spark/render/executor.h"

#include <inttypes.h>
#include <string.h>

/* Spark makes any more itself. */
#define MOST_EARLY 50
#define LARGEST_POD (256 << 10)
/* Each early pod is built from the whole conf, and all are built at once. */
#define LARGEST_CONF (64 << 10)
#define MOST_BYTES_OF_PODS (1 << 20)
#define JAR "fast-start.jar"
#define POD_FILE "early-executor.json"
#define GATE_FOLDER "/opt/piezo-fast-start"
#define ALLOCATOR K8S "allocation.pods.allocator"
#define USES_ADDRESS K8S "executor.useDriverPodIP"
#define DRIVER_OPTIONS "spark.driver.extraJavaOptions"
/* Thirty times the JVM's own. At those, its optimising compiler takes a third of a start's CPU, for
 * code that never runs again. A job's hot code passes these within milliseconds. */
#define LATER_OPTIMISING                                                                           \
    "-XX:Tier4InvocationThreshold=150000 -XX:Tier4MinInvocationThreshold=18000 "                   \
    "-XX:Tier4CompileThreshold=450000 -XX:Tier4BackEdgeThreshold=1200000"

extern const char embedded_fast_start_jar[];
extern const size_t embedded_fast_start_jar_size;

bool fast_start_is_on(const json_t *app, const settings_t *settings)
{
    return option_value(app, settings, OPT_FAST_START);
}

/* Whoever has tuned the compilers keeps them as they are. */
static void optimise_later(json_t *conf, role_t role)
{
    conf_key_t key = conf_key("spark.%s.extraJavaOptions", role),
               defaults = conf_key("spark.%s.defaultJavaOptions", role);
    const char *given = str_or(conf_get(conf, key.text), "");
    AUTO_STR all = xasprintf("%s %s", str_or(conf_get(conf, defaults.text), ""), given);
    if (strstr(all, "-XX:Tier") || strstr(all, "TieredCompilation") ||
        strstr(all, "-XX:CompileThreshold"))
        return;
    AUTO_STR options = xasprintf(LATER_OPTIMISING " %s", given);
    json_object_set_new(conf, key.text, json_string(str_trim(options)));
}

void fast_start_tune(json_t *conf, const json_t *spec)
{
    EACH_ROLE(role)
        optimise_later(conf, role);
    /* The variable tells an image that has a class archive to use it. */
    json_auto_t *defaults = json_pack("{s:s, s:s, s:s}", K8S "driverEnv.PIEZO_FAST_START", "true",
                                      "spark.executorEnv.PIEZO_FAST_START", "true",
                                      K8S "allocation.batch.delay", "500ms");
    if (sizes_initial_executors(spec) > 5)
        json_object_set_new(defaults, K8S "allocation.batch.size", json_sprintf("%d", MOST_EARLY));
    json_object_update_missing(conf, defaults);
}

static bool has_claims_per_executor(const json_t *conf)
{
    JX_MEMBERS(key, value, conf)
        if (str_starts(key, K8S "executor.volumes.persistentVolumeClaim.") &&
            (str_ends(key, ".options.storageClass") ||
             strstr(json_string_value(value), "OnDemand") ||
             strstr(json_string_value(value), "SPARK_EXECUTOR_ID")))
            return true;
    return false;
}

static size_t rules_size(const json_t *conf)
{
    size_t size = 0;
    EACH_ROLE(role)
        size += json_dumpb(
            json_object_get(conf, conf_key(K8S "%s.annotation." ANNOTATION_RULES, role).text), NULL,
            0, JSON_ENCODE_ANY);
    return size;
}

const char *fast_start_obstacle(const json_t *app, const json_t *conf, const settings_t *settings)
{
    const char *version = jx_str(app, "spec.sparkVersion");
    const struct {
        bool applies;
        const char *reason;
    } obstacles[] = {
        {!version_line(version)->java_options || version_number(version) < 0 ||
             version_is_too_new(version),
         "sparkVersion is not one from 3.5 that Piezo knows"},
        {gang_of(app, settings) != GANG_NONE || jx_map_str(app, "metadata.labels", LABEL_KUEUE),
         "a batch scheduler or Kueue places its pods"},
        {!str_eq(str_or(conf_get(conf, ALLOCATOR), "direct"), "direct"),
         "it has its own " ALLOCATOR},
        {!str_empty(conf_get(conf, K8S "executor.pod.featureSteps")) ||
             !str_empty(conf_get(conf, K8S "executor.pod.excludedFeatureSteps")),
         "its executors have custom feature steps"},
        {java_is_true(conf_get(conf, "spark.authenticate")) ||
             java_is_true(conf_get(conf, "spark.ssl.rpc.enabled")),
         "its executors need a secret from the driver"},
        {has_claims_per_executor(conf), "each executor has a volume claim of its own"},
        {!str_empty(jx_str(app, "spec.sparkConfigMap")),
         "the driver copies the files of sparkConfigMap for its executors"},
        {conf_get(conf, "spark.executor.defaultJavaOptions") != NULL,
         "Spark's releases differ in where they put spark.executor.defaultJavaOptions"},
        {java_is_true(conf_get(conf, USES_ADDRESS)), "its executors need the driver's IP address"},
        {str_eq(conf_get(conf, "spark.driver.blockManager.port"), "0") ||
             str_eq(conf_get(conf, "spark.driver.port"), "0"),
         "the driver's ports are not fixed"},
        {conf_is_local_master(conf_get(conf, DRIVER_MASTER)), "it runs without executors"},
        {json_dumpb(conf, NULL, 0, JSON_COMPACT) > LARGEST_CONF + rules_size(conf),
         "its conf is larger than 64 KiB"},
    };
    for (size_t i = 0; i < COUNT_OF(obstacles); i++)
        if (obstacles[i].applies)
            return obstacles[i].reason;
    return NULL;
}

/* The driver's own Service is headless, so its name does not exist until the driver runs, and a
 * name server would remember that for up to 30 s. This one has an address from the start. */
static json_t *gate_service(const driver_t *driver, json_int_t port)
{
    const json_t *headless = jx_find(driver->objects, "kind", "Service");
    AUTO_STR name = xasprintf("spark-%s-fast-start", driver->unique);
    json_t *service = driver_object(driver, "Service", name);
    jx_set(service, "metadata.labels", json_deep_copy(jx_get(headless, "metadata.labels")));
    jx_set(service, "spec", json_deep_copy(jx_get(headless, "spec")));
    jx_set(service, "spec.clusterIP", NULL);
    jx_set(service, "spec.ports", json_pack("[{s:s, s:I}]", "name", "blockmanager", "port", port));
    return service;
}

/* The jar and the pod travel in the ConfigMap of the executors' template, which costs no write. */
static const char *ship(driver_t *driver, const char *pod_text, int64_t count)
{
    json_t *source =
        jx_get(jx_find(jx_get(driver->pod, "spec.volumes"), "name", TEMPLATE_VOLUME), "configMap");
    json_t *map = jx_find(driver->objects, "metadata.name", jx_str(source, "name"));
    AUTO_STR jar = base64_encode(embedded_fast_start_jar, embedded_fast_start_jar_size);
    json_object_set_new(jx_object(map, "binaryData"), JAR, json_string(jar));
    json_object_set_new(jx_get(map, "data"), POD_FILE, json_string(pod_text));
    static const char *const files[] = {JAR, POD_FILE};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        json_array_append_new(jx_array(source, "items"),
                              json_pack("{s:s, s:s}", "key", files[i], "path", files[i]));

    AUTO_STR options = xasprintf("-javaagent:" TEMPLATE_FOLDER "/" JAR " %s",
                                 driver_conf(driver, DRIVER_OPTIONS, ""));
    driver_set_conf(driver, DRIVER_OPTIONS, str_trim(options));
    /* From 4.3, executors are given the driver's address by default, and it has none yet. */
    driver_set_conf(driver, USES_ADDRESS, "false");
    driver_set_conf(driver, ALLOCATOR, "piezo.Allocator");
    driver_set_conf(driver, "spark.piezo.earlyExecutorFile", TEMPLATE_FOLDER "/" POD_FILE);
    json_object_set_new(driver->conf, "spark.piezo.earlyExecutors",
                        json_sprintf("%" PRId64, count));
    return jx_str(source, "name");
}

/* This is all that tells an early executor from one of Spark's. */
static void add_gate(json_t *pod, const char *map, const char *agent)
{
    const json_t *containers = jx_get(pod, "spec.containers");
    driver_t executor = {.pod = pod,
                         .container = json_array_get(containers, json_array_size(containers) - 1)};
    driver_mount(&executor, "piezo-fast-start", "configMap",
                 json_pack("{s:s, s:[{s:s, s:s}]}", "name", map, "items", "key", JAR, "path", JAR),
                 GATE_FOLDER);
    json_auto_t *options = json_pack("[s]", agent);
    executor_add_options(executor.container, options);
    jx_set_str(pod, "metadata.labels." LABEL_EARLY, "true");
}

json_t *fast_start_add_executors(driver_t *driver, const json_t *template)
{
    int64_t count = min64(sizes_initial_executors(driver->spec), MOST_EARLY), limit, port = 0;
    if (java_int(conf_get(driver->conf, K8S "allocation.maxPendingPods"), &limit))
        count = min64(count, limit);
    java_int(conf_get(driver->conf, "spark.driver.blockManager.port"), &port);
    err_t err;
    json_auto_t *first = count > 0 ? executor_new(driver, template, 1, &err) : NULL;
    AUTO_STR text = jx_dump(first);
    if (!first || strlen(text) > LARGEST_POD)
        return NULL;
    count = min64(count, MOST_BYTES_OF_PODS / (int64_t)strlen(text));

    const char *map = ship(driver, text, count);
    json_t *service = gate_service(driver, port), *objects = json_pack("[o]", service);
    AUTO_STR agent = xasprintf("-javaagent:" GATE_FOLDER "/" JAR "=%s.%s.svc:%" PRId64,
                               jx_str(service, "metadata.name"), driver->namespace, port);
    for (int64_t id = 1; id <= count; id++) {
        json_t *pod = executor_new(driver, template, id, &err);
        add_gate(pod, map, agent);
        json_array_append_new(objects, pod);
    }
    return objects;
}
