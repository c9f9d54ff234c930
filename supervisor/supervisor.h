/* Runs the processes of one command, sizes the pool of submitters, serves the probes and the
 * merged metrics, and stops everything on SIGTERM. It knows nothing of Spark or Kubernetes. */
#pragma once
#include "common/settings/settings.h"

typedef struct supervisor supervisor_t;

/* `command` is the words of the command line, such as "controller start". The children get the
 * rest of argv. The loop stops when they have all ended. */
supervisor_t *supervisor_new(const settings_t *settings, const char *command, int argc, char **argv,
                             err_t *err);
void supervisor_destroy(supervisor_t **self_p);
