/* The parts of sparkctl that do no I/O. */
#include "common/base/clock.h"
#include "sparkctl/diagnose.h"
#include "sparkctl/differences.h"
#include "sparkctl/submit_line.h"
#include "sparkctl/terminal.h"
#include "sparkctl/top_view.h"
#include "sparkctl/upload.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

/* A command line, a field, and its value. */
static const char *const lines[][3] = {
    {"local:///x/My_Job.v2.py", "metadata.name", "'my-job'"},
    {"--name 2024 a.jar", "metadata.name", "'job'"},
    {"a.R", "spec.type", "'R'"},
    {"a.jar", "spec.executor", "{'instances':2}"},
    {"-c spark.dynamicAllocation.enabled=true a.jar", "spec.executor", "{}"},
    {"--num-executors 0 a.jar", "spec.sparkConf", "{'spark.executor.instances':'0'}"},
    {"--driver-memory=2g --conf spark.driver.memory=1g a.jar", "spec.driver.memory", "'2g'"},
    {"--conf=a=1 --conf a=b=2 a.jar", "spec.sparkConf", "{'a':'b=2'}"},
    {"--jars a,,b a.jar", "spec.deps.jars", "['a','b']"},
    {"spark-submit a.jar --conf x", "spec.arguments", "['--conf','x']"},
};

TEST_ROWS(a_command_line_becomes_fields, COUNT_OF(lines))
{
    json_auto_t *words = jx_split(lines[_i][0], ' '), *notes = json_array();
    json_auto_t *app = submit_line_convert(words, notes, &(err_t){0});
    assert_json(jx_get(app, lines[_i][1]), lines[_i][2]);
}

static const char *const bad_lines[][2] = {
    {"--class", "needs a value"},
    {"--conf a a.jar", "KEY=VALUE"},
    {"spark-submit --class A", "no main file"},
    {"--properties-file /nonexistent a.jar", "/nonexistent"},
};

TEST_ROWS(a_bad_command_line_is_explained, COUNT_OF(bad_lines))
{
    json_auto_t *words = jx_split(bad_lines[_i][0], ' '), *notes = json_array();
    err_t err = {0};
    ck_assert_ptr_null(submit_line_convert(words, notes, &err));
    assert_contains(err.text, bad_lines[_i][1]);
}

static const struct {
    const char *state, *error, *pod, *event, *log, *advice;
} troubles[] = {
    {"FAILED", "ExitCode: 137, Reason: OOMKilled", "", "", NULL, "memoryOverhead"},
    {"FAILED", "", "", "", "java.lang.OutOfMemoryError: heap\n\tat a.B\n", "the heap is full"},
    {"FAILED", "", "", "", "Exception: User x cannot create resource pods\n", "serviceAccount"},
    {"FAILED", "", "", "", "ClassNotFoundException: Class S3AFileSystem not found", "hadoop-aws"},
    {"FAILED", "", "", "", "12:00 INFO ignoring FileNotFoundException\n\xff\n", "whole log"},
    {"SUBMITTED", "",
     "{'metadata':{'labels':{'spark-role':'driver'}},'spec':{'schedulingGates':[{}]}}", "", NULL,
     "Kueue"},
    {"SUBMITTED", "", "", "{'type':'Warning','reason':'FailedMount','message':'no secret'}", NULL,
     "create the ConfigMap or Secret"},
    {"RUNNING", "",
     "{'status':{'containerStatuses':[{'state':{'terminated':{'exitCode':137,'reason':'OOMKilled'}}"
     "}]}}",
     "", NULL, "memoryOverhead"},
    {"SUBMISSION_FAILED", "failed to run spark-submit: exceeded quota", "", "", NULL,
     "raise the quota"},
};

TEST_ROWS(a_trouble_gets_its_advice, COUNT_OF(troubles))
{
    json_auto_t *app =
        unit_json("{'status':{'applicationState':{'state':'%s','errorMessage':'%s'}}}",
                  troubles[_i].state, troubles[_i].error);
    json_auto_t *pods = unit_json("[%s]", troubles[_i].pod),
                *events = unit_json("[%s]", troubles[_i].event);
    json_auto_t *diagnosis = diagnose(&(evidence_t){app, pods, events, troubles[_i].log});
    const char *first = json_string_value(json_array_get(jx_get(diagnosis, "advice"), 0));
    assert_contains(first, troubles[_i].advice);
}

/* A schedule's spec and status, and the difference. It has a run, and the time is in 2030. */
static const char *const schedules[][3] = {
    {"'concurrencyPolicy':'Allow'", "'nextRun':'2031-01-01T00:00:00Z'", ""},
    {"'concurrencyPolicy':'Forbid'", "'nextRun':'2029-01-01T00:00:00Z'", ""},
    {"'suspend':true", "'nextRun':'2029-01-01T00:00:00Z'", ""},
    {"", "'nextRun':'2031-01-01T00:00:00Z'", "concurrencyPolicy is unset"},
    {"'concurrencyPolicy':'Allow'", "'scheduleState':'FailedValidation'", "would start again"},
};

TEST_ROWS(a_schedule_differs_only_if_it_would_start_more, COUNT_OF(schedules))
{
    json_auto_t *schedule = unit_json("{'metadata':{'name':'s'},'spec':{%s},'status':{%s}}",
                                      schedules[_i][0], schedules[_i][1]);
    json_auto_t *apps =
        unit_json("[{'metadata':{'labels':{'sparkoperator.k8s.io/scheduled-app-name':'s'}}}]");
    json_auto_t *found = json_array();
    differences_of_schedule(schedule, apps, clock_parse("2030-01-01T00:00:00Z"), found);
    AUTO_STR text = jx_join(found, "");
    ck_assert_uint_eq(json_array_size(found), *schedules[_i][2] != '\0');
    assert_contains(text, schedules[_i][2]);
}

/* A bucket, an endpoint, and the URL. Planning sends nothing. */
static const char *const buckets[][3] = {
    {"s3://b", "", "https://b.s3.r.amazonaws.com/n/a/sh"},
    {"gs://b/", "", "https://b.storage.googleapis.com/n/a/sh"},
    {"s3://b.c/d", "store.invalid/", "https://store.invalid/b.c/d/n/a/sh"},
    {"s3://b", "http://[::1]:9000", "http://[::1]:9000/b/n/a/sh"},
};

TEST_ROWS(an_upload_is_addressed_as_its_store_needs, COUNT_OF(buckets))
{
    unsetenv("AWS_ENDPOINT_URL");
    json_auto_t *app = unit_json(
        "{'metadata':{'namespace':'n','name':'a'},'spec':{'mainApplicationFile':'/bin/sh'}}");
    json_auto_t *uploads = json_object();
    upload_options_t options = {buckets[_i][0], "", "r", buckets[_i][1]};
    ck_assert(upload_plan(app, &options, uploads, &(err_t){0}));
    ck_assert_pstr_eq(json_object_iter_key(json_object_iter(uploads)), buckets[_i][2]);
}

TEST(a_table_is_aligned_by_characters_and_has_no_controls)
{
    json_auto_t *rows = unit_json("[['A','B'],['żół','x\\u001b[2J\\u009b\\ny']]");
    AUTO(buf) text = {0};
    terminal_table(&text, rows, true);
    ck_assert_str_eq(text.data, "A     B\nżół   x [2J  y\n");
}

static void add_stats(top_view_t *view, int second, int submissions, int ms)
{
    json_auto_t *copy = unit_json("{'type':'stats','time':'2030-01-01T00:00:%02dZ','fields':{'"
                                  "submissions':%d,'submittingMs':%d}}",
                                  second, submissions, ms);
    top_view_add(view, copy);
}

TEST(top_takes_its_rate_from_after_a_restart)
{
    AUTO(top_view) view = {0};
    add_stats(&view, 0, 900, 9000);
    add_stats(&view, 1, 10, 100);
    add_stats(&view, 3, 30, 700);
    AUTO(buf) text = {0};
    top_view_draw(&view, &text, false);
    assert_contains(text.data, "Submissions: 10.0/s, 30 ms each, 30 in all");
}
