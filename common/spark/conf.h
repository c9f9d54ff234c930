/* The one mapping from a SparkApplication's fields to Spark conf. A conf is a JSON object of
 * strings, in the order of spark-submit's arguments; for a repeated key the last value wins. */
#pragma once
#include "common/spark/role.h"

#define K8S "spark.kubernetes."
#define LOCAL_DIR_PREFIX "spark-local-dir-"
/* As the main file, it means that the class is in the image. */
#define NO_MAIN_FILE "spark-internal"

typedef enum {
    LANGUAGE_JVM,
    LANGUAGE_PYTHON,
    LANGUAGE_R,
} language_t;

/* The keys whose values are lists of files, ended by NULL. */
extern const char *const conf_file_lists[];

/* The conf of a spec alone, which the caller owns. */
json_t *conf_of_spec(const json_t *spec);
/* The same with what identifies one submission: namespace, pod name and labels. */
json_t *conf_of_submission(const json_t *app, const char *submission_id);
/* Fills `origins` with the field that set each key, relative to the spec: "driver.memory",
 * "sparkConf[spark.x]". It builds the conf again, so it is for messages. */
void conf_origins(const json_t *spec, json_t *origins);

/* Spark goes by the main file's ending, not by spec.type. */
language_t conf_language(const json_t *spec);

static inline const char *conf_get(const json_t *conf, const char *key)
{
    return json_string_value(json_object_get(conf, key));
}

/* A new object of the entries whose keys start with `prefix`, less the prefix. */
json_t *conf_with_prefix(const json_t *conf, const char *prefix);

typedef struct {
    char text[96];
} conf_key_t;

/* `format` with the role's name in place of its one %s. */
conf_key_t conf_key(const char *format, role_t role);
