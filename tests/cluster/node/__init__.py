"""A node without a container engine: it binds pods to itself and runs them under bubblewrap."""

import contextlib
import itertools
import secrets
import socket
import threading
from collections.abc import Iterator
from typing import Self

from tests.cluster.api import CONNECTION_ERRORS, ApiError, Object
from tests.cluster.control_plane import ControlPlane
from tests.cluster.node.images import Image, Images
from tests.cluster.node.kubelet_api import KubeletApi
from tests.cluster.node.name_server import NameServer
from tests.cluster.node.pod import Pod
from tests.cluster.node.sandbox import Host
from tests.cluster.node.stopping import Eviction
from tests.cluster.pod_status import condition
from tests.cluster.processes import ScratchFolder, claim

__all__ = ["Image", "Node"]


def _claim_subnet() -> tuple[socket.socket, Iterator[str]]:
    """A loopback /16 that no other node on this machine uses, and its addresses."""
    for second in range(10, 250):
        if holder := claim(f"subnet-{second}"):
            hosts = itertools.product(range(256), range(2, 255))
            return holder, (f"127.{second}.{third}.{fourth}" for third, fourth in hosts)
    raise RuntimeError("every loopback subnet is taken")


class Node:
    """A context manager. It runs the pods of the namespaces given to serve().

    With `quick_jvms`, Spark's JVMs lack the optimising compiler, which only costs in a short test.
    """

    def __init__(self, cluster: ControlPlane, quick_jvms: bool = False, wait: float = 0) -> None:
        self.name = f"node-{secrets.token_hex(3)}"
        self.images = Images(quick_jvms)
        self.other_schedulers: set[str] = set()  # Their pods run once they have bound them here.
        self._wait = wait
        self._cluster = cluster
        self._exit = contextlib.ExitStack()
        self._lock = threading.Lock()
        self._pods: dict[str, Pod] = {}
        self._services: dict[str, Object] = {}

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            scratch = ScratchFolder()
            stack.callback(scratch.remove)
            subnet, self._addresses = _claim_subnet()
            stack.enter_context(subnet)
            names = NameServer(self._resolve)
            stack.callback(names.close)
            self._host = Host(
                self.name,
                scratch.path,
                self._cluster,
                self.images,
                self._dns,
                names.address,
                self._wait,
                self.other_schedulers,
            )
            self.api = KubeletApi(self._cluster, self._find_pod)
            stack.callback(self.api.close)
            self._register(self.api.port)
            stack.callback(self._leave)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def serve(self, namespace: str | None) -> None:
        """Runs the pods of one more namespace, or with None of all."""
        api = self._cluster.api.within(namespace)
        self._exit.callback(api.watch("Service", self._on_service).stop)
        self._exit.callback(api.watch("Pod", self._on_pod).stop)

    def logs(self) -> dict[str, str]:
        """The output of every container that has run, deleted pods' too, by "pod/container"."""
        return {
            f"{pod.name}/{container.name}": container.log.read_text(errors="replace")
            for pod in self._all_pods()
            for container in pod.containers
            if container.log.exists()
        }

    def log_of(self, name: str) -> str:
        """That of a pod's last container, or nothing if there is none yet."""
        logs = [pod.containers[-1].log for pod in self._all_pods() if pod.name == name]
        return logs[-1].read_text(errors="replace") if logs and logs[-1].exists() else ""

    def processes(self, role: str) -> list[int]:
        """Those of the running pods with this spark-role."""
        return [
            pid
            for pod in self._all_pods()
            if pod.manifest["metadata"].get("labels", {}).get("spark-role") == role
            for container in pod.containers
            for pid in container.pids
        ]

    def run_short_of_memory(self) -> None:
        """Evicts every pod, as a kubelet under pressure does."""
        for pod in self._all_pods():
            pod.evict(
                Eviction("Evicted", "The node was low on resource: memory. ", is_disruption=True)
            )

    def reboot(self) -> None:
        """Ends every container as the runtime reports it after a restart of the machine."""
        for pod in self._all_pods():
            for container in pod.containers:
                container.kill_as(255, "Unknown")

    def _all_pods(self) -> list[Pod]:
        with self._lock:
            return list(self._pods.values())

    def _register(self, port: int) -> None:
        capacity = {"cpu": "64", "memory": "256Gi", "pods": "1000"}
        labels = {"kubernetes.io/hostname": self.name, "kubernetes.io/os": "linux"}
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [condition("Ready", True)],
        }
        metadata = {"name": self.name, "labels": labels}
        self._cluster.api.create({"kind": "Node", "metadata": metadata, "status": status})

    def _leave(self) -> None:
        for pod in self._all_pods():
            pod.abandon()
        for pod in self._all_pods():
            pod.join()
        with contextlib.suppress(ApiError, *CONNECTION_ERRORS):
            self._cluster.api.delete("Node", self.name)

    def _on_service(self, change: str, service: Object) -> None:
        with self._lock:
            if change == "DELETED":
                self._services.pop(service["metadata"]["uid"], None)
            else:
                self._services[service["metadata"]["uid"]] = service

    def _on_pod(self, change: str, manifest: Object) -> None:
        uid, spec = manifest["metadata"]["uid"], manifest["spec"]
        with self._lock:
            if pod := self._pods.get(uid):
                pod.manifest = manifest
                if change == "DELETED":
                    pod.abandon()
            elif (
                change != "DELETED" and not spec.get("nodeName") and not spec.get("schedulingGates")
            ):
                self._pods[uid] = Pod(self._host, manifest, next(self._addresses))

    def _find_pod(self, namespace: str, name: str) -> Pod | None:
        pods = reversed(self._all_pods())
        return next((pod for pod in pods if (pod.namespace, pod.name) == (namespace, name)), None)

    def _backends(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each Service's name and namespace, and the addresses of its pods, newest first."""
        with self._lock:
            services = list(self._services.values())
        for service in services:
            name, home = service["metadata"]["name"], service["metadata"]["namespace"]
            selector = service["spec"].get("selector")
            addresses = [
                pod.address
                for pod in reversed(self._all_pods() if selector else [])
                if pod.exists
                and pod.namespace == home
                and selector.items() <= pod.manifest["metadata"].get("labels", {}).items()
            ]
            yield name, home, addresses

    def _resolve(self, host: str) -> list[str]:
        for name, home, addresses in self._backends():
            if host == f"{name}.{home}.svc.cluster.local":
                return addresses
        return []

    def _dns(self, namespace: str) -> list[str]:
        """Lines for the hosts file of a pod: each Service is the newest pod that it selects."""
        lines = []
        for name, home, addresses in self._backends():
            names = [f"{name}.{home}{end}" for end in (".svc", ".svc.cluster.local", "")]
            if addresses:
                lines.append(" ".join([addresses[0], *names, *[name] * (home == namespace)]))
        return lines
