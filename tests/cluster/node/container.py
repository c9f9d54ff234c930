"""One container: its process, its restarts, its readiness and its status."""

import contextlib
import http.client
import os
import re
import signal
import socket
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.cluster import pod_status
from tests.cluster.api import Object
from tests.cluster.node import limits
from tests.cluster.processes import Process, children_of, kill_group, process_tree, spawn

PROBE_PERIOD = 0.25
WEIGHING_PERIOD = 1
# A kubelet reads the end of a termination message, and shares a limit among a pod's containers.
MESSAGE_LIMIT = 4096
PODS_MESSAGES_LIMIT = 12 * 1024


class Container:
    def __init__(self, spec: Object, is_init: bool, pod: Object, folder: Path) -> None:
        pod_policy = pod["restartPolicy"]
        self.spec = spec
        self.name: str = spec["name"]
        self.log = folder / f"{self.name}.log"
        self.last_words = folder / f"{self.name}.termination"
        containers = len(pod["containers"]) + len(pod.get("initContainers", []))
        self._message_limit = min(MESSAGE_LIMIT, PODS_MESSAGES_LIMIT // containers)
        self.is_init = is_init
        self.is_sidecar = is_init and spec.get("restartPolicy") == "Always"
        self._in_line = "PodInitializing" if pod.get("initContainers") else "ContainerCreating"
        self.state = pod_status.waiting(self._in_line)
        self._last_state: Object = {}
        self._imposed_end: tuple[int, str] | None = None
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
        self._next_start = self._next_probe = self._next_weighing = 0.0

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
    def has_started(self) -> bool:
        return self._starts > 0

    @property
    def lets_others_start(self) -> bool:
        """For an init container."""
        return self.has_started if self.is_sidecar else self.code == 0

    @property
    def due(self) -> bool:
        return not self.running and not self.finished and time.monotonic() >= self._next_start

    def status(self) -> Object:
        restarts = max(self._starts - 1, 0)
        ready = self.ready and (self.is_sidecar or not self.is_init)
        status = pod_status.container_status(self.spec, self.state, ready, restarts)
        if self.is_init and not self.is_sidecar:
            status["ready"] = self.code == 0
        return status | {"lastState": self._last_state}

    def hold_back(self, reason: str, message: str) -> None:
        """With no reason, the status does not tell why it waits."""
        self._enter(pod_status.waiting(reason or self._in_line, message))
        self._next_start = time.monotonic() + 0.25

    def back_off(self) -> None:
        """Shows that a container that has ended waits for its next start."""
        if "terminated" in self.state and not self.finished and not self.due:
            self._enter(
                pod_status.waiting(
                    "CrashLoopBackOff", f"back-off restarting failed container={self.name}"
                )
            )

    def _enter(self, state: Object) -> None:
        if "terminated" in self.state:
            self._last_state = self.state
        self.state = state

    def start(self, command: Sequence[str], variables: Mapping[str, str], as_pid_1: bool) -> None:
        self.last_words.write_bytes(b"")
        self.last_words.chmod(0o666)
        self._process = spawn(command, self.log, variables)
        self._depth = 1 if as_pid_1 else 2
        self._starts += 1
        self._enter(pod_status.running())
        self.code = self._imposed_end = None

    @property
    def pids(self) -> list[int]:
        return process_tree(self._process.pid) if self._process else []

    def poll(self, address: str) -> None:
        if not self._process:
            return
        if (code := self._process.poll()) is not None:
            kill_group(self._process)
            self._process, self.ready = None, False
            self.state = self._end_state(code if code >= 0 else 128 - code)
            if message := self.last_words.read_bytes()[-MESSAGE_LIMIT:][: self._message_limit]:
                self.state["terminated"]["message"] = message.decode(errors="replace")
            self.code = self.state["terminated"]["exitCode"]
            self._next_start = time.monotonic() + min(0.25 * 2**self._starts, 30)
            return
        if time.monotonic() >= self._next_probe:
            self.ready = self._passes(self.spec.get("readinessProbe", {}), address)
            self._next_probe = time.monotonic() + PROBE_PERIOD * (8 if self.ready else 1)
        if (
            limit := limits.limit_of(self.spec, "memory")
        ) and time.monotonic() >= self._next_weighing:
            self._next_weighing = time.monotonic() + WEIGHING_PERIOD
            if limits.memory_of(self._process.pid) > limits.bytes_of(limit):
                self.kill_as(137, "OOMKilled")

    def _end_state(self, code: int) -> Object:
        started = self.state["running"]["startedAt"]
        if self._imposed_end:
            return pod_status.terminated(*self._imposed_end, started)
        if code == 1 and (
            failure := re.search(rb"bwrap: execvp (.*): (.*)\n\Z", self.log.read_bytes())
        ):
            program, cause = (part.decode() for part in failure.groups())
            return pod_status.not_started(
                f'unable to start container process: exec: "{program}": {cause}'
            )
        return pod_status.terminated(code, "", started)

    def kill_as(self, code: int, reason: str) -> None:
        """Kills it, and reports that end instead of the signal."""
        self._imposed_end = (code, reason)
        self.kill()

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
