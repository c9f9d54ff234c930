"""Runs the recipe that adds a class archive to a Spark image, with no container engine."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.environment import ROOT
from tools.setup.installers import SetupError

RECIPE = ROOT / "deploy/spark-image/class-archive"
HOME = "/opt/class-archive"
_PYTHON_LIBRARIES = "/opt/spark/python/lib"


def build(root: Sequence[str], variables: Mapping[str, str], output: Path) -> None:
    """`root` is the image's files, as bubblewrap's options. `files_of(output)` is the result."""
    home = output / "home"
    home.mkdir(parents=True)
    command = ["bwrap", "--die-with-parent", "--unshare-all", "--hostname", "localhost", *root]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", str(home), HOME]
    command += ["--ro-bind", str(RECIPE), "/tmp/recipe", "/tmp/recipe/build.sh"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SetupError(f"the class archive could not be built:\n{done.stderr[-4000:]}")
    (home / "python").rename(output / "python")


def files_of(output: Path) -> dict[str, Path]:
    """What the recipe adds to the image, by its path there."""
    compiled = {f"{_PYTHON_LIBRARIES}/{each.name}": each for each in output.glob("python/*")}
    return {HOME: output / "home"} | dict(sorted(compiled.items()))
