"""Formats C and Python in place, and applies ruff's safe fixes."""

import sys

from tools import sources
from tools.build import run


def main() -> None:
    files = sources.from_command_line("format", __doc__)
    errors = run("clang-format", "-i", *files.c) if files.c else ""
    if files.python:
        errors += run("ruff", "check", "--fix-only", *files.python)
        errors += run("ruff", "format", *files.python)
    sys.exit(errors or None)


if __name__ == "__main__":
    main()
