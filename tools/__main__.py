"""Dispatches `./dev COMMAND`: sets the machine up, then runs the command's module in the venv.

To add a command, write a module with a `main()` that reads sys.argv, and add a row to COMMANDS.
This file, and all that it imports, uses the standard library alone.
"""

import os
import sys

from tools import environment, setup

# name: (module, summary). The two with no module are handled here.
COMMANDS = {
    "setup": ("", "install what is missing; every other command does this first"),
    "run": ("", "run a command with the project's tools on PATH"),
    "demo": ("tools.demo", "run a real Spark job through Piezo on a local cluster"),
    "up": ("tools.up", "start a local cluster with Piezo, to play with"),
    "down": ("tools.down", "stop it"),
    "build": ("tools.build", "build into build/, or with --asan into build/asan"),
    "format": ("tools.format", "format all sources, or those given"),
    "lint": ("tools.lint", "run the linters on all sources, or those given"),
    "test": ("tools.test", "lint, build and test; --full adds the slow tests"),
    "soak": ("tools.soak", "run a workload under faults, and judge it"),
    "fuzz": ("tools.fuzz", "fuzz everything that Piezo parses"),
    "bench": ("tools.bench", "measure speed and memory against the API server's own limit"),
    "coverage": ("tools.coverage", "report the lines that the tests reach"),
    "crds": ("tools.crds", "regenerate deploy/crds"),
    "manifests": ("tools.manifests", "regenerate the values schema and deploy/kustomize"),
}


def usage() -> str:
    rows = "".join(f"  {name:11}{summary}\n" for name, (_, summary) in COMMANDS.items())
    return f"usage: ./dev COMMAND [ARGUMENTS]\n\n{rows}"


def main() -> int:
    command, *arguments = sys.argv[1:] or ["help"]
    if command in ("help", "-h", "--help"):
        print(usage(), end="")
        return 0
    if command not in COMMANDS:
        print(f"dev: unknown command {command!r}\n{usage()}", end="", file=sys.stderr)
        return 2
    if command == "run" and not arguments:
        print("usage: ./dev run COMMAND [ARGUMENTS]", file=sys.stderr)
        return 2

    try:
        setup.ensure_everything()
    except setup.SetupError as error:
        print(f"setup: {error}", file=sys.stderr)
        return 1
    if command == "setup":
        print(f"setup: everything is installed, in {environment.CACHE}")
        return 0

    if command != "run":
        arguments = [str(environment.VENV / "bin/python"), "-m", COMMANDS[command][0], *arguments]
    try:
        os.execvpe(arguments[0], arguments, environment.variables())
    except OSError as error:
        print(f"dev: cannot run {arguments[0]}: {error.strerror}", file=sys.stderr)
        return 127


if __name__ == "__main__":
    sys.exit(main())
