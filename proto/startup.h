/* What every executable of the operator does first: flags, --help, --version and the log. */
#pragma once
#include "common/settings/settings.h"

/* The exit status for a fault that starting again cannot cure, such as a bad flag. */
#define EXIT_MISCONFIGURED 2

/* Returns settings that the caller owns. If there is nothing to run, it has said why and returns
 * NULL with *status set. `usage` heads the help, and `process` names the log lines. */
settings_t *startup_read_flags(int argc, char **argv, const char *process, const char *usage,
                               int *status);
