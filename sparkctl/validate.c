/* sparkctl validate: the checks of admission, on files. */
#include "common/spark/validate.h"
#include "common/base/text.h"
#include "common/spark/validate_connect.h"
#include "common/spark/validate_schedule.h"
#include "sparkctl/commands.h"
#include "sparkctl/manifests.h"
#include "sparkctl/offline.h"

static const char usage[] =
    "Usage: sparkctl validate [FLAG...] FILE...\n\n"
    "Prints every problem in the Spark objects of the files, with its line and field, and fails "
    "if\n"
    "one is an error. Give it the operator's --allow-* flags to get the operator's verdict.\n\n"
    "  sparkctl validate jobs/*.yaml\n"
    "  helm template . | sparkctl validate -\n";

static bool validate_one(void *arg, const manifest_t *manifest)
{
    const settings_t *settings = arg;
    const json_t *object = manifest->object;
    const char *kind = jx_str(object, "kind");
    AUTO(problems) problems = {0};
    if (str_eq(kind, "SparkApplication")) {
        validate_application(object, settings, &problems);
    } else if (str_eq(kind, "ScheduledSparkApplication")) {
        validate_schedule(object, settings, &problems);
    } else if (str_eq(kind, "SparkConnect")) {
        validate_connect(object, settings, &problems);
    } else {
        problems_error(&problems, "kind",
                       "is not SparkApplication, ScheduledSparkApplication or SparkConnect");
    }
    manifest_report(manifest, &problems, stdout);
    if (!problems_failed(&problems))
        printf("%s: %s \"%s\" is valid\n", manifest->file, kind,
               str_or(jx_str(object, "metadata.name"), jx_str(object, "metadata.generateName")));
    return !problems_failed(&problems);
}

int validate_command(int argc, char **argv)
{
    AUTO(offline) options = {0};
    int status = offline_parse(&options, (option_t[]){{NULL}}, usage, argc, argv);
    if (status >= 0)
        return status;
    return manifests_each(options.settings.rest.words, options.namespace, validate_one,
                          &options.settings)
               ? 0
               : EXIT_FAILED;
}
