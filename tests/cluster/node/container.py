"""One container: its process, its restarts, its readiness and its status."""

import contextlib
import http.client
import os
import signal
import socket
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.cluster import pod_status
from tests.cluster.api import Object
from tests.cluster.processes import Process, children_of, kill_group, spawn

PROBE_PERIOD = 0.25


class Container:
    def __init__(self, spec: Object, is_init: bool, pod_policy: str, folder: Path) -> None:
        self.spec = spec
        self.name: str = spec["name"]
        self.log = folder / f"{self.name}.log"
        self.is_init = is_init
        self.is_sidecar = is_init and spec.get("restartPolicy") == "Always"
        self.state = pod_status.waiting("ContainerCreating")
        self.code: int | None = None
        self.ready = False
        self._policy = pod_policy
        if is_init and pod_policy == "Always":
            self._policy = "OnFailure"
        if self.is_sidecar:
            self._policy = "Always"
        self._starts = 0
        self._process: Process | None = None
        self._depth = 0
        self._next_start = self._next_probe = 0.0

    @property
    def running(self) -> bool:
        return self._process is not None

    @property
    def finished(self) -> bool:
        """It has ended, and will not be started again."""
        if self.running or self.code is None:
            return False
        return self._policy == "Never" or (self._policy == "OnFailure" and self.code == 0)

    @property
    def due(self) -> bool:
        return not self.running and not self.finished and time.monotonic() >= self._next_start

    def status(self) -> Object:
        restarts = max(self._starts - 1, 0)
        return pod_status.container_status(self.spec, self.state, self.ready, restarts)

    def hold_back(self, reason: str, message: str) -> None:
        self.state = pod_status.waiting(reason, message)
        self._next_start = time.monotonic() + 0.25

    def start(self, command: Sequence[str], variables: Mapping[str, str], as_pid_1: bool) -> None:
        self._process = spawn(command, self.log, variables)
        self._depth = 1 if as_pid_1 else 2
        self._starts += 1
        self.state, self.code = pod_status.running(), None

    def poll(self, address: str) -> None:
        if not self._process:
            return
        if (code := self._process.poll()) is not None:
            kill_group(self._process)
            self._process, self.ready = None, False
            self.code = code if code >= 0 else 128 - code
            self.state = pod_status.terminated(self.code, "", self.state["running"]["startedAt"])
            self._next_start = time.monotonic() + min(0.25 * 2**self._starts, 30)
        elif time.monotonic() >= self._next_probe:
            self.ready = self._passes(self.spec.get("readinessProbe", {}), address)
            self._next_probe = time.monotonic() + PROBE_PERIOD * (8 if self.ready else 1)

    def terminate(self) -> None:
        """SIGTERM, to the program alone: bubblewrap's own processes would not pass it on."""
        pids = [self._process.pid] if self._process else []
        for _ in range(self._depth):
            pids = [child for pid in pids for child in children_of(pid)]
        if not pids:
            self.kill()  # It has not got as far as the program.
        for pid in pids[:1]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    def kill(self) -> None:
        if self._process:
            kill_group(self._process)

    def _passes(self, probe: Object, address: str) -> bool:
        """Only TCP and HTTP probes are run, and always against the pod's own address."""
        action = probe.get("tcpSocket") or probe.get("httpGet")
        if not action:
            return True
        named = {port.get("name"): port["containerPort"] for port in self.spec.get("ports", [])}
        port = int(named.get(action["port"], action["port"]))
        try:
            if "tcpSocket" in probe:
                socket.create_connection((address, port), timeout=1).close()
                return True
            with contextlib.closing(http.client.HTTPConnection(address, port, timeout=1)) as client:
                client.request("GET", action.get("path", "/"))
                return 200 <= client.getresponse().status < 400
        except (OSError, http.client.HTTPException):
            return False
