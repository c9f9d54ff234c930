"""piezo-spark: an image for jobs, with Spark, Python and a class archive."""

import platform
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools import class_archive
from tools.commands.release import debian, images, oci
from tools.commands.release.commands import ReleaseError, run
from tools.commands.release.programs import Programs
from tools.environment import DEFAULT_SPARK, ROOT, SPARK_VERSIONS, spark_home
from tools.setup.installers import SetupError

_PARTS = ("bin", "jars", "python", "examples", "data", "licenses")
_WORK_DIR = "/opt/spark/work-dir"
_NATIVE = "arm64" if platform.machine() == "aarch64" else "amd64"


def _add_bytecode(base: Path, top: Path) -> None:
    """Debian's scripts would compile Python's library. Without that, every pod would have to."""
    with tempfile.TemporaryDirectory() as cache:
        command = ["/usr/bin/python3", "-m", "compileall", "-q", "--invalidation-mode=checked-hash"]
        folders = [str(folder) for folder in sorted(base.glob("usr/lib/python3*"))]
        places = ["-s", str(base), "-p", "/", *folders]
        run(*command, *places, PYTHONPYCACHEPREFIX=cache, PYTHONHASHSEED="0")
        mirror = Path(f"{cache}{base}")
        for file in mirror.rglob("*.pyc"):
            folder = top / file.parent.relative_to(mirror) / "__pycache__"
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)


def _top(built: Programs, base: Path, top: Path) -> Path:
    images.over_base(built.root, top)
    _add_bytecode(base, top)
    shutil.rmtree(top / "opt/piezo")
    shutil.rmtree(top / "var")
    shutil.copytree(ROOT / "deploy/spark-image/opt", top / "opt", dirs_exist_ok=True)
    (top / _WORK_DIR[1:]).mkdir(parents=True)
    (top / _WORK_DIR[1:]).chmod(0o1777)
    return top


def _archive(
    layout: oci.Layout, layers: Sequence[oci.Layer], variables: dict[str, str], work: Path
) -> oci.Layer:
    """The recipe runs on the unpacked layers, since the JVM checks the times of the jars."""
    root, output = work / "root", work / "archive"
    for layer in layers:
        with tarfile.open(
            layout.folder / "blobs" / layer.descriptor["digest"].replace(":", "/")
        ) as files:
            files.extractall(root)
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    try:
        class_archive.build(["--bind", str(root), "/"], variables, output)
    except SetupError as error:
        raise ReleaseError(str(error)) from error
    shutil.rmtree(root)
    return layout.layer({path[1:]: file for path, file in class_archive.files_of(output).items()})


def for_jobs(builds: Sequence[Programs], work: Path) -> images.Image:
    layout, manifests = oci.Layout(work / "layout"), []
    parts = [part for part in _PARTS if (spark_home() / part).exists()]
    spark = layout.layer({f"opt/spark/{part}": spark_home() / part for part in parts}, level=1)
    for built in builds:
        name = built.architecture.name
        base = debian.system(
            "jobs", built.architecture, (*images.BASE, "python3", "python3-pip", "catatonit")
        )
        top = _top(built, base, work / name)
        layers = [layout.layer({"": base}), spark, layout.layer({"": top})]
        java = f"/usr/lib/jvm/java-17-openjdk-{name}"
        variables = {
            "PATH": f"/opt/spark/bin:{java}/bin:/usr/bin:/bin",
            "JAVA_HOME": java,
            "SPARK_HOME": "/opt/spark",
            "LANG": "C.UTF-8",
        }
        # The recipe must run the image's own programs.
        if name == _NATIVE:
            layers.append(_archive(layout, layers, variables, work))
            variables["JAVA_HOME"] = class_archive.HOME
        config = {
            "User": str(images.USER),
            "Entrypoint": ["/usr/bin/catatonit", "--", "/opt/entrypoint.sh"],
            "WorkingDir": _WORK_DIR,
            "Env": [f"{key}={value}" for key, value in variables.items()],
        }
        manifests.append(layout.image(name, layers, config))
    return images.finish(SPARK_VERSIONS[DEFAULT_SPARK], layout, manifests, "piezo-spark")
