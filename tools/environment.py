"""Where the project and its cached tools are, and the environment that commands run in."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("PIEZO_CACHE") or Path.home() / ".cache/piezo").resolve()
VENV = CACHE / "venv"
CONDA_PREFIX = CACHE / "conda"
PROMTOOL = CACHE / "promtool"

# Spark line: the release of it that is tested.
SPARK_VERSIONS = {"3.5": "3.5.5", "4.0": "4.0.1", "4.1": "4.1.2"}
DEFAULT_SPARK = "4.0"


def spark_home(line: str = DEFAULT_SPARK) -> Path:
    return CACHE / "spark" / line


def java_home() -> Path:
    """Debian's JDK 17, which every tested Spark line supports."""
    return next(Path("/usr/lib/jvm").glob("java-17-openjdk-*"))


def binary_dir() -> Path:
    """The folder of the executables under test."""
    return ROOT / os.environ.get("PIEZO_BIN", "build/bin")


def variables() -> dict[str, str]:
    path = [VENV / "bin", CONDA_PREFIX / "bin", PROMTOOL, java_home() / "bin"]
    return {
        **os.environ,
        "PATH": os.pathsep.join([*map(str, path), os.environ.get("PATH", os.defpath)]),
        "JAVA_HOME": str(java_home()),
        "PIEZO_CACHE": str(CACHE),
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests/e2e")]),
        "VIRTUAL_ENV": str(VENV),
    }
