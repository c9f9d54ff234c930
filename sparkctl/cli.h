/* The command line of a command: its own flags, those that choose a cluster, and its help. */
#pragma once
#include "common/base/options.h"
#include "common/base/text.h"
#include "sparkctl/api.h"
#include "sparkctl/commands.h"

/* A command with more flags makes this the first member of a struct of its own. */
typedef struct {
    const char *namespace, *kubeconfig, *context, *selector, *output;
    bool help, all_namespaces;
    options_rest_t rest;
    option_t *table;
    kube_t *kube; /* NULL for a command that needs no cluster. */
} cli_t;

#define CLI_ANY_NUMBER SIZE_MAX

typedef struct {
    const char *usage;
    const option_t *flags; /* May be NULL. */
    size_t least_words, most_words;
    bool offline;
    /* Returns the exit status. */
    int (*run)(cli_t *cli);
} cli_spec_t;

#define CLI_SELECTOR                                                                               \
    {                                                                                              \
        "selector", OPTION_STRING, offsetof(cli_t, selector), "",                                  \
            "Only applications whose labels match, such as team=etl.", 'l'                         \
    }

/* Fills `self`, which starts zeroed, and runs the command unless it was asked for help or misused.
 * The command finds `namespace` resolved: the flag's, or else the context's. */
int cli_main(const cli_spec_t *spec, cli_t *self, int argc, char **argv);
/* The argument at `index`, or NULL. */
const char *cli_word(const cli_t *self, size_t index);
/* Prints "sparkctl: MESSAGE" on standard error, and returns EXIT_FAILED. */
int cli_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* The application of this name, which the caller owns, or NULL once it has said why not. */
json_t *cli_application(const cli_t *self, const char *name);
