"""The bubblewrap command of one container.

It gets its own root, processes and host name. It shares the machine's network, and its user unless
the image names one.
"""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.api import Object
from tests.cluster.control_plane import ControlPlane
from tests.cluster.node.images import Image, Images
from tests.cluster.node.references import expand

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_FROM_ETC = ("alternatives", "java-*", "ssl", "passwd", "group", "ld.so.cache", "localtime")


@dataclass(frozen=True)
class Host:
    """What a pod needs of its node."""

    name: str
    folder: Path
    cluster: ControlPlane
    images: Images
    dns: Callable[[str], list[str]]
    name_server: str


@dataclass(frozen=True, order=True)
class Mount:
    target: str
    source: Path
    read_only: bool = True


def _system() -> Iterator[str]:
    """The machine's programs and libraries. /etc and /usr/local stay free to mount things in."""
    paths = [path for path in Path("/usr").iterdir() if path.name != "local"]
    paths += [path for pattern in _FROM_ETC for path in Path("/etc").glob(pattern)]
    paths += [path for pattern in ("bin", "sbin", "lib*") for path in Path("/").glob(pattern)]
    for path in paths:
        if path.is_symlink():
            yield from ("--symlink", str(path.readlink()), str(path))
        else:
            yield from ("--ro-bind", str(path), str(path))


def command(
    container: Object,
    image: Image,
    variables: Mapping[str, str],
    mounts: Sequence[Mount],
) -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--unshare-pid"]
    words += ["--unshare-uts", "--hostname", variables["HOSTNAME"], "--cap-drop", "ALL"]
    if image.user is not None:
        user = container.get("securityContext", {}).get("runAsUser", image.user)
        words += ["--unshare-user", "--uid", str(user), "--gid", "0"]
    words += [] if image.bare else _system()
    words += ["--proc", "/proc", "--dev", "/dev", "--dir", "/tmp"]
    working_dir = container.get("workingDir") or image.working_dir
    words += ["--dir", working_dir, "--chdir", working_dir, *["--as-pid-1"] * image.as_pid_1]

    # A volume hides what the image has there, and an outer path is mounted before an inner one.
    files = [
        Mount(target, source)
        for target, source in image.files.items()
        if not any(Path(target).is_relative_to(mount.target) for mount in mounts)
    ]
    for mount in sorted([*files, *mounts]):
        words += ["--ro-bind" if mount.read_only else "--bind", str(mount.source), mount.target]
    if container.get("securityContext", {}).get("readOnlyRootFilesystem"):
        words += ["--remount-ro", "/"]

    program = [expand(word, variables) for word in container.get("command", [])]
    arguments = [expand(word, variables) for word in container.get("args", [])]
    if not program:
        program, arguments = list(image.entrypoint), arguments or list(image.arguments)
    return [*words, "--", *program, *arguments]
