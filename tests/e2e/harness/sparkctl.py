"""Runs the real sparkctl, with nothing of this machine's configuration."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.operator import SANITIZER_REPORT
from tests.cluster.processes import Process, kill_group, spawn
from tests.cluster.waiting import wait_for
from tools.environment import binary_dir

Word = str | Path


def write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@dataclass
class Background:
    """A command that is still running. Both of its streams go to one file."""

    process: Process
    file: Path

    def output(self) -> str:
        return self.file.read_text()

    def wait_for(self, text: str) -> None:
        wait_for(lambda: text in self.output(), lambda: f"{text!r} in:\n{self.output()[-3000:]}")

    def wait(self, timeout: float = 60) -> int:
        return self.process.wait(timeout)


class Sparkctl:
    """sparkctl("list") fails the test unless the exit status is `status`."""

    def __init__(self, folder: Path, kubeconfig: Path | None = None) -> None:
        self.folder = folder
        self.program = binary_dir() / "sparkctl"
        self.env = {name: text for name, text in os.environ.items() if name.endswith("SAN_OPTIONS")}
        self.env |= {"KUBECONFIG": str(kubeconfig or folder / "none"), "PATH": "/nonexistent"}
        self._started = 0

    def __call__(
        self, *words: Word, text: str = "", status: int = 0, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [self.program, *words],
            input=text,
            env=self.env | dict(env or {}),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )
        assert not SANITIZER_REPORT.search(result.stderr), result.stderr
        assert result.returncode == status, f"{result.returncode}:\n{result.stdout}{result.stderr}"
        return result

    def rows(self, *words: Word) -> list[list[str]]:
        return [line.split() for line in self(*words).stdout.splitlines()]

    @contextlib.contextmanager
    def background(self, *words: Word) -> Iterator[Background]:
        self._started += 1
        file = self.folder / f"sparkctl-{self._started}.log"
        running = Background(spawn([self.program, *words], file, self.env, self.folder), file)
        try:
            yield running
        finally:
            kill_group(running.process)
        assert not SANITIZER_REPORT.search(running.output()), running.output()
