/* sparkctl: picks a command from the table and runs it. */
#include "common/base/text.h"
#include "sparkctl/commands.h"

#include <stdio.h>

static const struct {
    const char *name;
    command_fn *run;
    const char *summary;
} commands[] = {
    {"validate", validate_command, "Check manifests, with no cluster."},
    {"render", render_command, "Print what an application would become, with no cluster."},
    {"keygen", keygen_command, "Make a CURVE key pair."},
};

static void print_usage(FILE *out)
{
    fputs("Usage: sparkctl COMMAND [FLAG...]\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`sparkctl COMMAND --help` shows a command's flags and examples.\n", out);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (str_eq(name, commands[i].name))
            return commands[i].run(argc - 2, argv + 2);
    if (str_eq(name, "version") || str_eq(name, "--version")) {
        puts("sparkctl " PIEZO_VERSION);
        return 0;
    }
    bool asked = str_eq(name, "help") || str_eq(name, "--help") || str_eq(name, "-h");
    if (name && !asked)
        fprintf(stderr, "sparkctl: there is no command \"%s\"\n\n", name);
    print_usage(asked ? stdout : stderr);
    return asked ? 0 : EXIT_USAGE;
}
