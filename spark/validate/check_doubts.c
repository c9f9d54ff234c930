/* Settings that Spark takes without a word, and that do not do what they seem to. */
#include "spark/model/java.h"
#include "spark/validate/check.h"
#include "spark/validate/spelling.h"

#include <string.h>

#define WORK_DIR "local:///opt/spark/work-dir/"

/* Properties that are often set. Spark has no other that is one slip of the keyboard away from any
 * of these. */
static const char *const usual_role_keys[] = {
    "spark.%s.cores",
    "spark.%s.extraClassPath",
    "spark.%s.extraJavaOptions",
    "spark.%s.extraLibraryPath",
    "spark.%s.memory",
    "spark.%s.memoryOverhead",
    "spark.%s.memoryOverheadFactor",
    "spark.kubernetes.%s.container.image",
    "spark.kubernetes.%s.limit.cores",
    "spark.kubernetes.%s.podTemplateFile",
    "spark.kubernetes.%s.request.cores",
    "spark.kubernetes.authenticate.%s.serviceAccountName",
};
static const char *const usual_keys[] = {
    "spark.kubernetes.container.image",
    "spark.kubernetes.container.image.pullPolicy",
    "spark.kubernetes.container.image.pullSecrets",
    "spark.kubernetes.executor.deleteOnTermination",
    "spark.kubernetes.file.upload.path",
    "spark.kubernetes.memoryOverheadFactor",
    "spark.kubernetes.namespace",
    "spark.archives",
    "spark.decommission.enabled",
    "spark.default.parallelism",
    "spark.driver.maxResultSize",
    "spark.dynamicAllocation.enabled",
    "spark.dynamicAllocation.executorIdleTimeout",
    "spark.dynamicAllocation.initialExecutors",
    "spark.dynamicAllocation.maxExecutors",
    "spark.dynamicAllocation.minExecutors",
    "spark.dynamicAllocation.shuffleTracking.enabled",
    "spark.eventLog.dir",
    "spark.eventLog.enabled",
    "spark.executor.heartbeatInterval",
    "spark.executor.instances",
    "spark.executor.pyspark.memory",
    "spark.files",
    "spark.jars",
    "spark.jars.ivy",
    "spark.jars.packages",
    "spark.jars.repositories",
    "spark.kryoserializer.buffer.max",
    "spark.local.dir",
    "spark.memory.fraction",
    "spark.memory.offHeap.enabled",
    "spark.memory.offHeap.size",
    "spark.memory.storageFraction",
    "spark.network.timeout",
    "spark.pyspark.python",
    "spark.serializer",
    "spark.speculation",
    "spark.sql.adaptive.coalescePartitions.enabled",
    "spark.sql.adaptive.enabled",
    "spark.sql.adaptive.skewJoin.enabled",
    "spark.sql.ansi.enabled",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.broadcastTimeout",
    "spark.sql.catalogImplementation",
    "spark.sql.execution.arrow.pyspark.enabled",
    "spark.sql.extensions",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.session.timeZone",
    "spark.sql.shuffle.partitions",
    "spark.sql.sources.partitionOverwriteMode",
    "spark.sql.warehouse.dir",
    "spark.submit.pyFiles",
    "spark.task.cpus",
    "spark.task.maxFailures",
    "spark.ui.enabled",
};

static bool warn_of_slip(const check_t *self, const char *key, const char *known)
{
    if (!spelling_is_slip(key, known))
        return false;
    problems_warn(self->problems, check_key(self, key).text,
                  "Spark ignores this key; did you mean %s?", known);
    return true;
}

static void check_spelling(const check_t *self, const char *key)
{
    for (size_t i = 0; i < COUNT_OF(usual_keys); i++)
        if (warn_of_slip(self, key, usual_keys[i]))
            return;
    for (size_t i = 0; i < COUNT_OF(usual_role_keys); i++)
        EACH_ROLE(role)
            if (warn_of_slip(self, key, conf_key(usual_role_keys[i], role).text))
                return;
}

static void check_files(const check_t *self, const char *key)
{
    json_auto_t *files = java_list(conf_get(self->conf, key));
    JX_EACH(item, files) {
        const char *file = json_string_value(item);
        if (str_starts(file, "local:") && strchr(file, '*'))
            problems_warn(self->problems, check_key(self, key).text,
                          "Spark does not expand the * in \"%s\"; name each file, or for jars set "
                          "both roles' extraClassPath",
                          file);
        else if (str_starts(file, WORK_DIR) && !strchr(file + strlen(WORK_DIR), '/'))
            problems_warn(self->problems, check_key(self, key).text,
                          "Spark copies \"%s\" into the working folder, and so onto itself, which "
                          "loses it; keep it in another folder of the image",
                          file);
    }
}

void check_doubts(const check_t *self)
{
    static const char *const lists[] = {"spark.jars", "spark.files", "spark.submit.pyFiles"};
    JX_MEMBERS(key, value, jx_get(self->spec, "sparkConf"))
        check_spelling(self, key);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        check_files(self, lists[i]);
}
