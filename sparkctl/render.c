/* sparkctl render: what an application would become. */
#include "common/base/file.h"
#include "common/render/plan.h"
#include "common/spark/validate.h"
#include "sparkctl/commands.h"
#include "sparkctl/manifests.h"
#include "sparkctl/offline.h"
#include "sparkctl/output.h"

static const char usage[] =
    "Usage: sparkctl render [FLAG...] FILE...\n\n"
    "Prints the objects that a submission of each SparkApplication would create, in their order, "
    "or\n"
    "the equivalent spark-submit command. It reads $SPARK_CONF_DIR and $HADOOP_CONF_DIR as the\n"
    "operator does. A schedule is rendered as one run of its template.\n\n"
    "  sparkctl render pi.yaml\n"
    "  sparkctl render -o args pi.yaml\n"
    "  kubectl get sparkapp pi -o yaml | sparkctl render -o json -\n";

static const option_t flags[] = {
    {"output", OPTION_CHOICE, offsetof(offline_t, output), "yaml",
     "yaml|json|args: documents, one List, or the command line with secrets masked.", 'o'},
    {"master", OPTION_STRING, offsetof(offline_t, master), "https://kubernetes.default.svc",
     "The API server's URL, for spark.master."},
    {"submission-id", OPTION_STRING, offsetof(offline_t, submission_id),
     "00000000-0000-8000-8000-000000000000", "The id from which generated names derive."},
    {"write-to", OPTION_STRING, offsetof(offline_t, write_to), "",
     "With -o args: write the templates and the secret conf to this folder, and print a command "
     "that runs as it is."},
    {NULL},
};

typedef struct {
    const offline_t *options;
    const platform_t *platform;
    json_t *objects;
} render_t;

/* Each application gets a folder of its own name. */
static json_t *write_command(const plan_t *plan, const char *root, err_t *err)
{
    AUTO_STR folder = xasprintf("%s/%s", root, jx_str(plan_application(plan), "metadata.name"));
    return file_make_dirs(folder, err) ? plan_write_command(plan, folder, err) : NULL;
}

static bool print_command(const plan_t *plan, const char *root)
{
    err_t err = {0};
    json_auto_t *words = *root ? write_command(plan, root, &err) : plan_masked_arguments(plan);
    if (!words) {
        fprintf(stderr, "sparkctl: %s\n", err.text);
        return false;
    }
    json_array_insert_new(words, 0, json_string("spark-submit"));
    output_command(words);
    return true;
}

static bool collect(render_t *self, const manifest_t *manifest, const plan_t *plan)
{
    if (str_eq(self->options->output, "args"))
        return print_command(plan, self->options->write_to);
    if (plan_needs_jvm(plan)) {
        fprintf(stderr, "%s: error: spark-submit creates the objects, because %s; use -o args\n",
                manifest->file, str_or(plan_jvm_reason(plan), "that engine was chosen"));
        return false;
    }
    json_array_append(self->objects, plan_pod(plan));
    json_array_extend(self->objects, plan_objects(plan));
    json_array_append(self->objects, plan_commit(plan));
    return true;
}

static bool render_one(void *arg, const manifest_t *manifest)
{
    render_t *self = arg;
    json_t *app = manifest->object;
    const char *kind = jx_str(app, "kind"), *stem = jx_str(app, "metadata.generateName");
    AUTO(problems) problems = {0};
    if (str_eq(kind, "SparkApplication")) {
        validate_application(app, &self->options->settings, &problems);
    } else if (str_eq(kind, "ScheduledSparkApplication")) {
        validate_spec(jx_get(app, "spec.template"), "spec.template",
                      jx_str(app, "metadata.namespace"), &self->options->settings, &problems);
        jx_set(app, "spec", json_incref(jx_get(app, "spec.template")));
    } else {
        problems_error(&problems, "kind", "only applications and schedules can be rendered");
    }
    manifest_report(manifest, &problems, stderr);
    if (problems_failed(&problems))
        return false;
    if (stem && str_empty(jx_str(app, "metadata.name")))
        jx_set(app, "metadata.name", json_sprintf("%sxxxxx", stem));

    err_t err = {0};
    AUTO(plan) *plan = plan_preview(app, self->options->submission_id, self->platform, &err);
    if (!plan)
        fprintf(stderr, "%s: error: %s: %s\n", manifest->file,
                str_or(jx_str(app, "metadata.name"), ""), err.text);
    return plan && collect(self, manifest, plan);
}

int render_command(int argc, char **argv)
{
    AUTO(offline) options = {0};
    int status = offline_parse(&options, flags, usage, argc, argv);
    if (status >= 0)
        return status;
    if (*options.write_to)
        options.settings.submit_engine = "spark-submit";
    err_t err = {0};
    AUTO(platform) *platform = platform_new(&options.settings, options.master, &err);
    if (!platform) {
        fprintf(stderr, "sparkctl: %s\n", err.text);
        return EXIT_FAILED;
    }
    json_auto_t *list = json_pack("{s:s, s:s, s:[]}", "apiVersion", "v1", "kind", "List", "items");
    render_t render = {&options, platform, jx_get(list, "items")};
    bool sound =
        manifests_each(options.settings.rest.words, options.namespace, render_one, &render);
    if (str_eq(options.output, "json") && json_array_size(render.objects))
        output_json(list);
    else
        JX_EACH(object, render.objects)
            output_yaml(object);
    return sound ? 0 : EXIT_FAILED;
}
