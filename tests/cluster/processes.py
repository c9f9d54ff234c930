"""Processes, ports and folders that do not outlive their owner, however it ends."""

import contextlib
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.cluster.waiting import wait_for

Process = subprocess.Popen[bytes]

# The kernel sends the parent-death signal when the forking *thread* ends, so one thread forks all.
_forker = ThreadPoolExecutor(1, "forker")
_port_claims: list[socket.socket] = []


def spawn(
    command: Sequence[str | Path],
    log: Path,
    env: Mapping[str, str] | None = None,
    folder: Path | None = None,
) -> Process:
    """Starts a command in a process group of its own, appending its output to `log`."""
    words = [shutil.which("setpriv") or "setpriv", "--pdeathsig", "KILL", *map(str, command)]
    with log.open("ab") as output:
        return _forker.submit(
            lambda: subprocess.Popen(
                words,
                env=env,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        ).result()


def kill_group(process: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def stat_fields(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on, or none if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def is_alive(pid: int) -> bool:
    return stat_fields(pid)[:1] not in ([], ["Z"])


def _is_still(pid: int) -> bool:
    threads = [stat_fields(int(task.name)) for task in Path(f"/proc/{pid}/task").iterdir()]
    return all(fields[0] in "TZ" for fields in threads if fields)


@contextlib.contextmanager
def frozen(pid: int) -> Iterator[None]:
    """Stops a process until the block ends. Its threads can run on briefly after the signal."""
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_for(lambda: _is_still(pid), f"every thread of process {pid} to stop")
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def children_of(parent: int) -> list[int]:
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return sorted(pid for pid in pids if stat_fields(pid)[1:2] == [str(parent)])


def process_tree(root: int) -> list[int]:
    return [root, *(pid for child in children_of(root) for pid in process_tree(child))]


def cpu_with_children(pids: Iterable[int]) -> float:
    """Their CPU seconds, and those of their children that have ended."""
    ticks = (int(field) for pid in pids for field in stat_fields(pid)[11:15])
    return sum(ticks) / os.sysconf("SC_CLK_TCK")


def command_line(pid: int) -> list[str]:
    """Empty for a process that has ended."""
    try:
        return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")[:-1]
    except OSError:
        return []


def claim(name: str) -> socket.socket | None:
    """Takes a machine-wide name until the socket is closed, or returns None if it is taken."""
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0piezo-{name}")
    except OSError:
        holder.close()
        return None
    return holder


def free_port() -> int:
    """A loopback port that stays ours even while its server is down.

    It is below the kernel's range for outgoing connections, and claimed against other test runs.
    """
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if holder := claim(f"port-{port}"):
                _port_claims.append(holder)
                del _port_claims[16:-400]  # Bounds descriptors; the first are the cluster's.
                return port


class ScratchFolder:
    """A private folder, in memory if there is room. A janitor removes it if its owner is killed."""

    def __init__(self) -> None:
        memory = Path("/dev/shm")
        roomy = memory.is_dir() and shutil.disk_usage(memory).free > 4 << 30
        self.path = Path(tempfile.mkdtemp(prefix="piezo-", dir=memory if roomy else None))
        script = 'read -r _; rm -rf "$0" || { sleep 1; rm -rf "$0"; }'
        self._janitor = subprocess.Popen(
            ["sh", "-c", script, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def remove(self) -> None:
        if self._janitor.returncode is None:
            self._janitor.communicate(b"\n")
