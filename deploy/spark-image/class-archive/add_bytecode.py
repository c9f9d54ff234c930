"""Copies Python's zip files into a folder, with each module's bytecode beside its source.

Python cannot keep bytecode for a zip file, so it would compile PySpark again in every driver and
every executor. Another version of Python passes the bytecode over and reads the source.
"""

import py_compile
import sys
import tempfile
import zipfile
from pathlib import Path


def bytecode(source: bytes, path: str) -> bytes:
    """`path` is what a traceback shows. A source that this Python cannot read gives nothing."""
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "module.py"), Path(folder, "module.pyc")
        given.write_bytes(source)
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        written = py_compile.compile(str(given), str(made), path, invalidation_mode=mode)
        return made.read_bytes() if written else b""


def copy(original: Path, target: Path) -> None:
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(target, "w") as new:
        names = set(old.namelist())
        for entry in old.infolist():
            name, content = entry.filename, old.read(entry)
            new.writestr(entry, content)
            wanted = name.endswith(".py") and f"{name}c" not in names
            if wanted and (compiled := bytecode(content, f"{original}/{name}")):
                new.writestr(zipfile.ZipInfo(f"{name}c", entry.date_time), compiled)


if __name__ == "__main__":
    for each in map(Path, sys.argv[2:]):
        copy(each, Path(sys.argv[1], each.name))
