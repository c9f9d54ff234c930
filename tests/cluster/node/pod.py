"""Takes one pod from binding to its end, on a thread of its own."""

import contextlib
import threading
import time
from pathlib import Path

from tests.cluster.api import CONNECTION_ERRORS, ApiError, Object
from tests.cluster.node import sandbox, volumes
from tests.cluster.node.container import Container
from tests.cluster.node.references import NotYet, variables_of
from tests.cluster.node.sandbox import Host, Mount
from tests.cluster.pod_status import condition, now, waiting

TICK = 0.05


class Pod:
    def __init__(self, host: Host, manifest: Object, address: str) -> None:
        self.manifest = manifest  # The node keeps it current.
        self.name: str = manifest["metadata"]["name"]
        self.namespace: str = manifest["metadata"]["namespace"]
        self.address = address
        self._uid = manifest["metadata"]["uid"]
        self._host = host
        self._api = host.cluster.api.within(self.namespace)
        self._folder = host.folder / self._uid
        self._folder.mkdir()
        (self._folder / "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
        (self._folder / "hosts").touch()
        (self._folder / "own-hosts").write_text("".join(f"{line}\n" for line in self._own_names()))
        (self._folder / "resolv.conf").write_text(
            f"nameserver {host.name_server}\noptions ndots:5\n"
            f"search {self.namespace}.svc.cluster.local svc.cluster.local cluster.local\n"
        )
        spec = manifest["spec"]
        self.containers = [
            Container(container, member == "initContainers", spec["restartPolicy"], self._folder)
            for member in ("initContainers", "containers")
            for container in spec.get(member, [])
        ]
        self._volumes: dict[str, Path] = {}
        self._hosts = ""
        self._start_time = now()
        self._written: Object = {}
        self._kill_at: float | None = None
        self._abandoned = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def exists(self) -> bool:
        return not self._abandoned.is_set()

    def abandon(self) -> None:
        """Kills what runs and writes nothing more."""
        self._abandoned.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        try:
            for step in (self._bind, self._advance, self._release):
                while not self._abandoned.is_set():
                    with contextlib.suppress(ApiError, *CONNECTION_ERRORS):
                        if step():
                            break
                    self._abandoned.wait(TICK)
        finally:
            for container in self.containers:
                container.kill()
                container.poll(self.address)

    def _bind(self) -> bool:
        if not self.manifest["spec"].get("nodeName"):
            binding = {
                "kind": "Binding",
                "metadata": {"name": self.name, "uid": self._uid},
                "target": {"kind": "Node", "name": self._host.name},
            }
            self._api.request("POST", self._api.path("Pod", self.name, "binding"), binding)
        return bool(self.manifest["spec"].get("nodeName") == self._host.name)

    def _advance(self) -> bool:
        """One look at the containers. True once the pod's last status is written."""
        for container in self.containers:
            container.poll(self.address)
        ending = self._is_deleted() or self._has_ended()
        if ending:
            self._stop_containers()
        else:
            self._write_hosts()
            self._start_containers()
        ended = ending and not any(container.running for container in self.containers)
        self._write_status(ended)
        return ended

    def _release(self) -> bool:
        if self._is_deleted():
            self._api.delete(
                "Pod", self.name, gracePeriodSeconds=0, preconditions={"uid": self._uid}
            )
            return True
        return False

    def _is_deleted(self) -> bool:
        return "deletionTimestamp" in self.manifest["metadata"]

    def _has_ended(self) -> bool:
        if any(each.is_init and each.finished and each.code for each in self.containers):
            return True
        return all(each.finished for each in self.containers if not each.is_init)

    def _stop_containers(self) -> None:
        if self._kill_at is None:
            usual = self.manifest["spec"]["terminationGracePeriodSeconds"]
            grace = self.manifest["metadata"].get("deletionGracePeriodSeconds", usual)
            self._kill_at = time.monotonic() + grace
            for container in self.containers:
                container.terminate()
        elif time.monotonic() >= self._kill_at:
            for container in self.containers:
                container.kill()

    def _start_containers(self) -> None:
        for container in self.containers:
            if container.due:
                try:
                    self._start(container)
                except NotYet as obstacle:
                    container.hold_back(obstacle.reason, str(obstacle))
            if container.is_init and not self._lets_others_start(container):
                return

    @staticmethod
    def _lets_others_start(init: Container) -> bool:
        return "waiting" not in init.state if init.is_sidecar else init.code == 0

    def _start(self, container: Container) -> None:
        addresses = {"podIP": self.address, "podIPs": self.address, "hostIP": "127.0.0.1"}
        pod = self.manifest | {"status": addresses}
        self._build_volumes(pod)
        image = self._host.images.pull(container.spec["image"])
        if not image:
            raise NotYet("ImagePullBackOff", f'Back-off pulling image "{container.spec["image"]}"')
        given = {
            "PATH": sandbox.PATH,
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "HOSTNAME": self.name[:63].rstrip("-."),
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(self._host.cluster.port),
            # All pods share the machine's network; this keeps Spark's servers on the pod's address.
            "SPARK_LOCAL_IP": self.address,
        }
        variables = variables_of(self._api, pod, container.spec, given | dict(image.env))
        etc = {"hosts": "hosts", "nsswitch.conf": "nsswitch.conf"}
        if image.uses_dns:
            etc |= {"hosts": "own-hosts", "resolv.conf": "resolv.conf"}
        mounts = [Mount(f"/etc/{name}", self._folder / source) for name, source in etc.items()]
        mounts += map(self._mount, container.spec.get("volumeMounts", []))
        security = pod["spec"]["securityContext"] | container.spec.get("securityContext", {})
        spec = container.spec | {"securityContext": security}
        command = sandbox.command(spec, image, variables, mounts)
        container.start(command, variables, image.as_pid_1)

    def _build_volumes(self, pod: Object) -> None:
        for volume in pod["spec"].get("volumes", []):
            if (name := volume["name"]) not in self._volumes:
                folder = self._folder / "volumes" / name
                try:
                    self._volumes[name] = volumes.build(self._host, pod, volume, folder)
                except NotYet as obstacle:
                    raise NotYet("ContainerCreating", f"volume {name}: {obstacle}") from obstacle

    def _mount(self, mount: Object) -> Mount:
        source = self._volumes[mount["name"]] / mount.get("subPath", "")
        if not source.exists():
            source.mkdir(parents=True)
        volume = next(v for v in self.manifest["spec"]["volumes"] if v["name"] == mount["name"])
        read_only = mount.get("readOnly") or any(kind in volume for kind in volumes.PROJECTED)
        return Mount(str(Path("/", mount["mountPath"])), source, bool(read_only))

    def _own_names(self) -> list[str]:
        lines = ["127.0.0.1 localhost", f"{self.address} {self.name[:63].rstrip('-.')}"]
        for alias in self.manifest["spec"].get("hostAliases", []):
            lines.append(" ".join([alias["ip"], *alias.get("hostnames", [])]))
        return lines

    def _write_hosts(self) -> None:
        lines = [*self._own_names(), *self._host.dns(self.namespace)]
        text = "".join(f"{line}\n" for line in lines)
        if text != self._hosts:
            # In place, since running containers have this very file mounted.
            with (self._folder / "hosts").open("r+") as file:
                file.write(text)
                file.truncate()
            self._hosts = text

    def _phase(self, ended: bool) -> str:
        if ended:
            good = all(each.code == 0 for each in self.containers if not each.is_sidecar)
            return "Succeeded" if good else "Failed"
        main = [each for each in self.containers if not each.is_init]
        return "Pending" if any("waiting" in each.state for each in main) else "Running"

    def _write_status(self, ended: bool) -> None:
        init = [each for each in self.containers if each.is_init]
        main = [each.status() for each in self.containers if not each.is_init]
        initialised = all(map(self._lets_others_start, init))
        if not initialised:
            main = [status | {"state": waiting("PodInitializing")} for status in main]
        status = {
            "phase": self._phase(ended),
            "startTime": self._start_time,
            "hostIP": "127.0.0.1",
            "podIP": self.address,
            "initContainerStatuses": [each.status() for each in init],
            "containerStatuses": sorted(main, key=lambda status: status["name"]),
        }
        if status == self._written:
            return
        ready = all(each["ready"] for each in main)
        holds = {"Initialized": initialised, "Ready": ready, "ContainersReady": ready}
        conditions = [condition(kind, value) for kind, value in holds.items()]
        changes = {"metadata": {"uid": self._uid}, "status": status | {"conditions": conditions}}
        # A strategic merge keeps the conditions of others, such as PodScheduled.
        path = self._api.path("Pod", self.name, "status")
        self._api.request("PATCH", path, changes, "application/strategic-merge-patch+json")
        self._written = status
