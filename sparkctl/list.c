/* sparkctl list and status. */
#include "common/base/clock.h"
#include "sparkctl/application.h"
#include "sparkctl/cli.h"
#include "sparkctl/output.h"
#include "sparkctl/terminal.h"

static const char list_usage[] = "Usage: sparkctl list [FLAG...]\n\n"
                                 "Lists applications.\n\n"
                                 "  sparkctl list -A\n"
                                 "  sparkctl list -l team=etl -o wide\n";

static const char status_usage[] = "Usage: sparkctl status [FLAG...] NAME\n\n"
                                   "Shows an application's state, driver and executors.\n\n"
                                   "  sparkctl status pi\n"
                                   "  sparkctl status pi -o json\n";

static const char *field(const json_t *app, const char *path)
{
    return str_or(jx_str(app, path), NOT_AVAILABLE);
}

static age_t age(const json_t *app, const char *path)
{
    return terminal_age(jx_str(app, path));
}

static json_t *number(const json_t *app, const char *path)
{
    return json_sprintf("%lld", (long long)jx_int(app, path, 0));
}

static json_t *row_of(const cli_t *cli, const json_t *app)
{
    json_t *row = json_pack("[ssss]", field(app, "metadata.name"), application_state(app),
                            age(app, "status.lastSubmissionAttemptTime").text,
                            age(app, "status.terminationTime").text);
    if (cli->all_namespaces)
        json_array_insert_new(row, 0, json_string(field(app, "metadata.namespace")));
    if (!str_eq(cli->output, "wide"))
        return row;
    int running = 0;
    JX_MEMBERS(pod, state, jx_get(app, "status.executorState"))
        running += str_eq(json_string_value(state), "RUNNING");
    json_array_append_new(row, number(app, "status.executionAttempts"));
    json_array_append_new(row, json_sprintf("%d", running));
    jx_push_str(row, field(app, "status.driverInfo.podName"));
    AUTO_STR error = xasprintf("%.100s", field(app, "status.applicationState.errorMessage"));
    json_array_append_new(row, jx_string(error));
    return row;
}

static void print_table(const cli_t *cli, const json_t *apps)
{
    AUTO_STR heading = xasprintf(
        "%sNAME,STATE,SUBMISSION AGE,TERMINATION AGE%s", cli->all_namespaces ? "NAMESPACE," : "",
        str_eq(cli->output, "wide") ? ",ATTEMPTS,EXECUTORS,DRIVER,ERROR" : "");
    json_auto_t *rows = json_pack("[o]", jx_split(heading, ','));
    JX_EACH(app, apps)
        json_array_append_new(rows, row_of(cli, app));
    if (json_array_size(apps))
        terminal_print_table(rows);
    else if (cli->all_namespaces)
        fputs("No applications found.\n", stderr);
    else
        terminal_line(stderr, "No applications found in namespace %s.", cli->namespace);
}

static int list(cli_t *cli)
{
    api_error_t error;
    AUTO_STR path = kube_path_selecting(&KIND_APPLICATION,
                                        cli->all_namespaces ? "" : cli->namespace, cli->selector);
    json_auto_t *apps = api_list(cli->kube, path, &error);
    if (!apps)
        return cli_fail("%s", error.text);
    JX_EACH(app, apps)
        jx_set(app, "metadata.managedFields", NULL);
    json_auto_t *whole =
        json_pack("{s:s, s:s, s:O}", "apiVersion", "v1", "kind", "List", "items", apps);
    if (str_eq(cli->output, "name")) {
        JX_EACH(app, apps)
            puts(field(app, "metadata.name"));
    } else if (!output_as(cli->output, whole)) {
        print_table(cli, apps);
    }
    return 0;
}

int list_command(int argc, char **argv)
{
    static const option_t flags[] = {{"all-namespaces", OPTION_BOOL,
                                      offsetof(cli_t, all_namespaces), "false",
                                      "List those of every namespace.", 'A'},
                                     CLI_SELECTOR,
                                     {"output", OPTION_CHOICE, offsetof(cli_t, output), "table",
                                      "table|wide|name|json|yaml: the format.", 'o'},
                                     {NULL}};
    return cli_main(&(cli_spec_t){list_usage, flags, .run = list}, &(cli_t){0}, argc, argv);
}

static void print_status(const json_t *app)
{
    const char *ui = str_or(jx_str(app, "status.driverInfo.webUIIngressAddress"),
                            field(app, "status.driverInfo.webUIAddress"));
    json_auto_t *rows =
        json_pack("[[ss][ss][ss][ss][ss][ss][so][so]]", "Name:", field(app, "metadata.name"),
                  "State:", application_state(app),
                  "Submission Age:", age(app, "status.lastSubmissionAttemptTime").text,
                  "Completion Age:", age(app, "status.terminationTime").text,
                  "Driver Pod:", field(app, "status.driverInfo.podName"), "Driver UI:", ui,
                  "Submission Attempts:", number(app, "status.submissionAttempts"),
                  "Execution Attempts:", number(app, "status.executionAttempts"));
    const char *error = jx_str(app, "status.applicationState.errorMessage");
    if (!str_empty(error))
        json_array_append_new(rows, json_pack("[ss]", "Error:", error));
    terminal_print_table(rows);

    json_auto_t *executors = json_pack("[[ss]]", "EXECUTOR POD", "STATE");
    JX_MEMBERS(pod, state, jx_get(app, "status.executorState"))
        json_array_append_new(executors, json_pack("[sO]", pod, state));
    if (json_array_size(executors) > 1) {
        putchar('\n');
        terminal_print_table(executors);
    }
}

static int status(cli_t *cli)
{
    json_auto_t *app = cli_application(cli, cli_word(cli, 0));
    if (!app)
        return EXIT_FAILED;
    jx_set(app, "metadata.managedFields", NULL);
    if (!output_as(cli->output, app))
        print_status(app);
    return 0;
}

int status_command(int argc, char **argv)
{
    static const option_t flags[] = {{"output", OPTION_CHOICE, offsetof(cli_t, output), "table",
                                      "table|json|yaml: a summary, or the whole object.", 'o'},
                                     {NULL}};
    return cli_main(&(cli_spec_t){status_usage, flags, 1, 1, .run = status}, &(cli_t){0}, argc,
                    argv);
}
