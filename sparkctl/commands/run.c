/* sparkctl run. */
#include "resources/schedule/run.h"
#include "client/manifest/submit_line.h"
#include "common/cron/cron.h"
#include "resources/schedule/resource.h"
#include "spark/conf/conf.h"
#include "spark/conf/option.h"
#include "spark/model/names.h"
#include "sparkctl/launch/creation.h"
#include "sparkctl/launch/dependencies.h"
#include "sparkctl/launch/master.h"
#include "sparkctl/launch/origin.h"
#include "sparkctl/launch/project.h"
#include "sparkctl/launch/script.h"
#include "sparkctl/launch/templates.h"
#include "sparkctl/launch/ticks.h"
#include "sparkctl/lib/terminal.h"

#include <string.h>

#define AT(member) offsetof(run_command_t, member)

typedef struct {
    creation_t creation;
    const char *name, *image, *account, *main_class;
    const char *driver_memory, *driver_cores, *executor_memory, *executor_cores, *executors;
    const char *version, *schedule, *time_zone, *date, *entry, *format;
    json_t *conf, *py_files, *files, *jars, *archives, *labels, *annotations;
    dependencies_t dependencies;
    bool verbose;
} run_command_t;

static const char usage[] =
    "Usage: sparkctl run [FLAG...] SCRIPT [-- ARGUMENT...]\n"
    "       sparkctl run [FLAG...] PROJECT [-- ARGUMENT...]\n"
    "       sparkctl run [FLAG...] MANIFEST\n"
    "       sparkctl run --from SCHEDULE NAME\n\n"
    "Runs a .py, .sql, .R or .jar file, a folder with a pyproject.toml, or one application. It\n"
    "shows the progress on standard error and the job's output on standard output, and exits with\n"
    "the driver's exit code. Interrupting it leaves the job running. Local files go along, up to\n"
    "1 MiB unless --upload-to is given.\n\n"
    "  sparkctl run etl.py --image spark:4.0.1 --service-account spark --py-files lib\n"
    "  sparkctl run etl.py --requirements requirements.txt\n"
    "  sparkctl run . -- --day 2030-01-31\n"
    "  sparkctl run report.sql --date 2030-01-31 --format csv > report.csv\n"
    "  sparkctl run etl.py --schedule '0 3 * * *'\n"
    "  sparkctl run etl.py --dry-run -o yaml > etl.yaml\n"
    "  sparkctl run --delete --timeout 1h job.yaml > driver.log\n";

static const flag_t script_flags[] = {
    {"name", FLAG_STRING, AT(name), "",
     "The application's name, instead of the script's. It replaces anyone's script of that name."},
    {"image", FLAG_STRING, AT(image), "", "The image, unless a SparkPolicy has one."},
    {"service-account", FLAG_STRING, AT(account), "",
     "The driver's account, unless a SparkPolicy has one."},
    {"spark-version", FLAG_STRING, AT(version), "",
     "Spark's version, if the image's tag does not start with it."},
    {"class", FLAG_STRING, AT(main_class), "", "The main class of a jar."},
    {"conf", FLAG_EACH, AT(conf), "", "A Spark property, as KEY=VALUE. It may be repeated."},
    {"py-files", FLAG_LIST, AT(py_files), "", "Python files, packages or folders to import from."},
    {"files", FLAG_LIST, AT(files), "", "Files or folders, for SparkFiles.get."},
    {"jars", FLAG_LIST, AT(jars), "", "Jars for the class path."},
    {"archives", FLAG_LIST, AT(archives), "", "Archives to unpack in each pod, as FILE#FOLDER."},
    DEPENDENCY_FLAGS(AT(dependencies)),
    {"entry", FLAG_STRING, AT(entry), "",
     "What a project runs: a name in [project.scripts], MODULE:FUNCTION, or a module."},
    {"format", FLAG_CHOICE, AT(format), "table",
     "table|csv: how a .sql file's results are printed. CSV has all rows of the last statement."},
    {"verbose", FLAG_BOOL, AT(verbose), "false",
     "Show Spark's whole log, and not only the script's output.", 'v'},
    {"driver-memory", FLAG_STRING, AT(driver_memory), "", "The driver's heap, such as 2g."},
    {"driver-cores", FLAG_STRING, AT(driver_cores), "", "The driver's cores."},
    {"executor-memory", FLAG_STRING, AT(executor_memory), "", "Each executor's heap."},
    {"executor-cores", FLAG_STRING, AT(executor_cores), "", "Each executor's cores."},
    {"num-executors", FLAG_STRING, AT(executors), "", "How many executors."},
    {"label", FLAG_EACH, AT(labels), "", "A label, as KEY=VALUE. It may be repeated."},
    {"annotation", FLAG_EACH, AT(annotations), "", "The same for an annotation."},
    {"schedule", FLAG_STRING, AT(schedule), "",
     "Run it on this cron schedule, instead of now. One of the same name is updated."},
    {"date", FLAG_STRING, AT(date), "",
     "Run it as a schedule would for this date or time. ${date} in an argument is that date."},
    {"time-zone", FLAG_STRING, AT(time_zone), "UTC", "The zone of --schedule and --date."},
    {NULL},
};

static void add_flag(json_t *words, const char *flag, const char *prefix, const char *value)
{
    if (*value)
        json_array_append_new(words, json_sprintf("%s=%s%s", flag, prefix, value));
}

/* The flags mean what spark-submit's do, so they become its command line. */
static json_t *submit_line_of(const run_command_t *self)
{
    AUTO_STR py_files = jx_join(self->py_files, ",");
    AUTO_STR files = jx_join(self->files, ",");
    AUTO_STR jars = jx_join(self->jars, ",");
    AUTO_STR archives = jx_join(self->archives, ",");
    AUTO_STR packages = jx_join(self->dependencies.packages, ",");
    const char *const same[][2] = {{"--name", self->name},
                                   {"--archives", archives},
                                   {"--packages", packages},
                                   {"--class", self->main_class},
                                   {"--py-files", py_files},
                                   {"--files", files},
                                   {"--jars", jars},
                                   {"--driver-memory", self->driver_memory},
                                   {"--driver-cores", self->driver_cores},
                                   {"--executor-memory", self->executor_memory},
                                   {"--executor-cores", self->executor_cores},
                                   {"--num-executors", self->executors}};
    json_t *words = json_array();
    for (size_t i = 0; i < COUNT_OF(same); i++)
        add_flag(words, same[i][0], "", str_or(same[i][1], ""));
    JX_EACH(pair, self->conf)
        add_flag(words, "--conf", "", json_string_value(pair));
    add_flag(words, "--conf", "spark.kubernetes.container.image=", self->image);
    add_flag(words, "--conf",
             "spark.kubernetes.authenticate.driver.serviceAccountName=", self->account);
    add_flag(words, "--conf", "spark.piezo.sqlFormat=", str_eq(self->format, "csv") ? "csv" : "");
    size_t file = json_array_size(words);
    json_array_extend(words, self->creation.cli.rest.words);
    /* A project gets its main file later. This one gives it its language and its name. */
    if (project_is(cli_word(&self->creation.cli, 0))) {
        AUTO_STR name = project_name(cli_word(&self->creation.cli, 0), self->entry);
        json_array_set_new(words, file, json_sprintf("./%s.py", name));
    }
    return words;
}

static bool add_pairs(json_t *app, const char *path, const json_t *pairs, err_t *err)
{
    JX_EACH(pair, pairs) {
        const char *text = json_string_value(pair), *equals = strchr(text, '=');
        if (!equals)
            return err_set(err, ERR_INVALID, "%s: use KEY=VALUE", text);
        json_object_setn_new(jx_object(app, path), text, (size_t)(equals - text),
                             json_string(equals + 1));
    }
    return true;
}

static bool check_flags(const run_command_t *self, err_t *err)
{
    const char *file = cli_word(&self->creation.cli, 0);
    bool is_project = project_is(file), is_sql = str_ends(file, ".sql");
    if (*self->entry && !is_project)
        return err_set(err, ERR_INVALID, "--entry is for a project's folder");
    if (str_eq(self->format, "csv") && (!is_sql || self->verbose || *self->schedule))
        return err_set(err, ERR_INVALID,
                       "--format csv is for a .sql file, and not with --verbose or --schedule");
    if (json_array_size(self->dependencies.requirements) && !is_project && !is_sql &&
        !str_ends(file, ".py"))
        return err_set(err, ERR_INVALID, "--requirements is for Python");
    if (*self->date && *self->schedule)
        return err_set(err, ERR_INVALID,
                       "--date is for one run; `sparkctl backfill` runs a schedule's past dates");
    return true;
}

static bool add_date(const run_command_t *self, json_t *app, err_t *err)
{
    bool has_tick = *self->date || *self->schedule, is_set = false;
    JX_EACH(argument, jx_get(app, "spec.arguments")) {
        is_set |= str_starts(json_string_value(argument), "date=");
        if (!has_tick && strstr(json_string_value(argument), DATE_PARAMETER))
            return err_set(err, ERR_INVALID, "%s has no value; add --date or --schedule",
                           DATE_PARAMETER);
    }
    if (has_tick && !is_set && str_ends(cli_word(&self->creation.cli, 0), ".sql"))
        jx_push_str(jx_array(app, "spec.arguments"), "date=" DATE_PARAMETER);
    if (!*self->date)
        return true;
    cron_t cron = {.zone = zone_find(self->time_zone, err)};
    int64_t tick;
    if (!cron.zone || !tick_at(self->date, cron.zone, &tick, err))
        return err_wrap(err, cron.zone ? "--date" : "--time-zone");
    scheduled_run_set_tick(app, &cron, tick);
    return true;
}

static bool add_needs(const run_command_t *self, json_t *app, scratch_t *scratch, err_t *err)
{
    const char *file = cli_word(&self->creation.cli, 0);
    return dependencies_annotate(&self->dependencies, file, app, err) &&
           dependencies_add_variables(&self->dependencies, jx_get(app, "spec.driver"), err) &&
           dependencies_add_variables(&self->dependencies, jx_get(app, "spec.executor"), err) &&
           add_date(self, app, err) &&
           (!project_is(file) ||
            project_attach(app, file, self->entry, *self->creation.upload.to, scratch, err));
}

static json_t *application_of(const run_command_t *self, scratch_t *scratch, err_t *err)
{
    const cli_t *cli = &self->creation.cli;
    json_auto_t *words = submit_line_of(self), *notes = json_array();
    json_auto_t *app =
        check_flags(self, err) ? submit_line_convert(words, false, notes, err) : NULL;
    if (!app || !templates_embed(app, err) ||
        !add_pairs(app, "metadata.labels", self->labels, err) ||
        !add_pairs(app, "metadata.annotations", self->annotations, err))
        return NULL;
    JX_EACH(note, notes)
        terminal_line(stderr, "note: %s", json_string_value(note));
    jx_set_str(app, "metadata.namespace", cli->namespace);
    jx_set_str(app, "spec.sparkVersion", self->version);
    json_object_set_new(jx_object(app, "metadata.annotations"), ANNOTATION_SCRIPT,
                        json_string(str_file_name(jx_str(app, "spec.mainApplicationFile"))));
    /* A printed manifest is the same for everyone. */
    if (!self->creation.dry_run)
        json_object_set_new(jx_object(app, "metadata.annotations"), ANNOTATION_ORIGIN,
                            json_sprintf("%.16s", origin_of(cli, cli_word(cli, 0)).text));
    return add_needs(self, app, scratch, err) ? TAKE(app) : NULL;
}

static json_t *schedule_of(const run_command_t *self, const json_t *app, err_t *err)
{
    const zone_t *zone = zone_find(self->time_zone, err);
    if (!zone || !cron_parse(self->schedule, zone, &(cron_t){0}, err)) {
        err_wrap(err, zone ? "--schedule" : "--time-zone");
        return NULL;
    }
    return json_pack("{s:s, s:s, s:O, s:{s:s, s:s, s:s, s:O}}", "apiVersion",
                     KIND_SCHEDULE.api_version, "kind", KIND_SCHEDULE.kind, "metadata",
                     jx_get(app, "metadata"), "spec", "schedule", self->schedule, "timeZone",
                     self->time_zone, "concurrencyPolicy", "Forbid", "template",
                     jx_get(app, "spec"));
}

static int run_script(run_command_t *self)
{
    err_t err = {0};
    AUTO(scratch) scratch = {0};
    json_auto_t *app = application_of(self, &scratch, &err);
    json_auto_t *object = app && *self->schedule ? schedule_of(self, app, &err) : json_incref(app);
    if (!object) {
        cli_fail("%s", err.text);
        return EXIT_USAGE;
    }
    const cli_t *cli = &self->creation.cli;
    json_auto_t *words = submit_line_of(self), *conf = submit_line_conf(words, &err);
    const char *master = conf_get(conf, "spark.master");
    json_auto_t *defaults = json_pack("{s:s, s:s}", option_annotation(OPT_INSIGHT), "true",
                                      option_annotation(OPT_FAST_START), "true");
    if ((cli->kube && str_starts(master, "k8s://") && !master_check(cli, master)) ||
        !script_complete(cli, app,
                         &(script_needs_t){"--image ", "--service-account ", true, defaults}))
        return EXIT_FAILED;
    self->creation.name_is_derived = !conf_get(conf, "spark.app.name");
    self->creation.is_script = true;
    self->creation.follows = object == app;
    /* A jar logs as Spark does, so its own lines cannot be told from Spark's. */
    self->creation.follow.hides_spark = !self->verbose && !str_ends(cli_word(cli, 0), ".jar");
    self->creation.follow.is_csv = str_eq(self->format, "csv");
    self->creation.follow.folders = self->py_files;
    json_auto_t *objects = json_pack("[O]", object);
    return creation_run_for(&self->creation, objects);
}

static int run(cli_t *cli)
{
    run_command_t *self = (run_command_t *)cli;
    const char *ending = strrchr(cli_word(cli, 0), '.');
    bool is_script = ending && str_is_choice(ending, ".py|.sql|.jar|.R|.r");
    if (!*self->creation.from && (is_script || project_is(cli_word(cli, 0))))
        return run_script(self);
    const char *misplaced = json_array_size(cli->rest.words) > 1 ? "an argument" : NULL;
    for (const flag_t *flag = script_flags; flag->name; flag++)
        if (jx_has(cli->rest.given, flag->name) && !str_eq(flag->name, "verbose"))
            misplaced = flag->name;
    if (misplaced) {
        cli_fail("%s is no .py, .sql, .R or .jar file, and a manifest does not take %s",
                 cli_word(cli, 0), misplaced);
        return EXIT_USAGE;
    }
    self->creation.follows = true;
    return creation_run(&self->creation);
}

extern const command_t COMMAND_RUN;

static int run_raw(int argc, char **argv)
{
    return creation_command(&COMMAND_RUN, argc, argv);
}

const command_t COMMAND_RUN = {
    .name = "run",
    .summary = "Run a script or an application, show its log, and exit with its result.",
    .usage = usage,
    .flags = script_flags,
    .more_flags = creation_flags,
    .size = sizeof(run_command_t),
    .least_words = 1,
    .most_words = ANY_NUMBER,
    .run = run,
    .run_raw = run_raw,
};
