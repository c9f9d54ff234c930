/* The commands of sparkctl. Each gets the arguments after its name and returns the exit status. */
#pragma once

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

typedef int command_fn(int argc, char **argv);

command_fn keygen_command, render_command, validate_command;
