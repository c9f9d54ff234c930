"""What stands in for container images: files of this machine, laid over its /usr."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.cluster.node.archived import archive_for
from tools import class_archive
from tools.environment import ROOT, SPARK_VERSIONS, java_home
from tools.setup import ensure_spark

_SCRIPTS = Path(__file__).parent / "spark_image"
_PIEZOS = ROOT / "deploy/spark-image/opt"
_SPARK = re.compile(r"(?:.*/)?(piezo-)?spark:v?(\d+\.\d+)\.\d+(?:-.*)?")
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData"


@dataclass(frozen=True)
class Image:
    """Image() has only the machine's own programs, such as sh and python3."""

    files: Mapping[str, Path] = field(default_factory=dict)  # by their path in the container
    entrypoint: Sequence[str] = ()
    arguments: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    working_dir: str = "/"
    as_pid_1: bool = False  # or else under an init that reaps, as with tini
    bare: bool = False  # nothing of the machine's: only `files`
    user: int | None = None  # With one, the container runs as it, or as its runAsUser.
    uses_dns: bool = False  # It finds Services through the name server, not the hosts file.

    def with_folder(self, root: Path) -> "Image":
        """Adds the files under `root`, at the same paths under /. In /usr, use /usr/local."""
        found = (path for path in sorted(root.rglob("*")) if not path.is_dir())
        added = {f"/{path.relative_to(root)}": path for path in found}
        return replace(self, files={**self.files, **added})

    @classmethod
    def spark(cls, line: str) -> "Image":
        """Laid out as Apache's image of a Spark line, such as "4.0". First use installs it."""
        home, java = ensure_spark(line), java_home(line)
        parts = ("bin", "jars", "python", "examples", "data")
        files = {f"/opt/spark/{part}": home / part for part in parts}
        files |= {f"/opt/spark/sbin/{script.name}": script for script in home.glob("sbin/*")}
        if not java.is_relative_to("/usr"):  # conda's Java links to libraries beside it.
            files[str(java.parent)] = java.parent
        env = {"SPARK_HOME": "/opt/spark", "JAVA_HOME": str(java)}
        image = cls(files, ["/opt/entrypoint.sh"], env=env, working_dir="/opt/spark/work-dir")
        return image.with_folder(_SCRIPTS)

    @classmethod
    def piezo_spark(cls, line: str) -> "Image":
        return cls.spark(line).with_piezos_scripts().with_class_archive()

    def with_entry_point(self, script: Path) -> "Image":
        """A Spark image with another entry point than the stand-in for Apache's."""
        return replace(self, files={**self.files, "/opt/image-entrypoint.sh": script})

    def with_piezos_scripts(self) -> "Image":
        """A Spark image with the scripts of piezo-spark, and none of Spark's sbin."""
        files = {path: file for path, file in self.files.items() if "/sbin/" not in path}
        for script in _PIEZOS.rglob("*.sh"):
            files.setdefault(f"/opt/{script.relative_to(_PIEZOS)}", script)
        return replace(self, files=files).with_entry_point(_PIEZOS / "entrypoint.sh")

    def with_class_archive(self) -> "Image":
        files = {**self.files, **class_archive.files_of(archive_for(self.files, self.env))}
        return replace(self, files=files, env={**self.env, "JAVA_HOME": class_archive.HOME})


class Images(dict[str, Image]):
    """What a node can pull: those put here, `busybox`, and `spark` and `piezo-spark` of a line."""

    def __init__(self, quick_jvms: bool) -> None:
        self._quick_jvms = quick_jvms

    def pull(self, name: str) -> Image | None:
        image = self._find(name)
        if image and self._quick_jvms and "JAVA_HOME" in image.env:
            return replace(image, env={"JAVA_TOOL_OPTIONS": QUICK_JVM, **image.env})
        return image

    def _find(self, name: str) -> Image | None:
        if name in self:
            return self[name]
        if (spark := _SPARK.fullmatch(name)) and spark[2] in SPARK_VERSIONS:
            return Image.piezo_spark(spark[2]) if spark[1] else Image.spark(spark[2])
        return Image() if re.fullmatch(r"(.*/)?busybox(:.*)?", name) else None
