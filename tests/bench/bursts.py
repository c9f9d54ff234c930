"""Bursts of applications: by the operator, and by the floor replaying its writes."""

import contextlib
import itertools
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median

from harness import ControlPlane, Pods, wait_for
from harness.policies import apply_policy
from tests.bench.manifest import application
from tests.bench.rig import (
    KIND,
    NAMESPACE,
    Sightings,
    Subject,
    cpu_seconds,
    floor,
    tree_cpu,
    wait_until_working,
    write_line,
)
from tests.cluster.api import Api, Object
from tests.cluster.pod_status import container_status, terminated

SAMPLE = "sample"
NOT_PER_RUN = ("leases", "sparkpolicies/status")
METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH"}


@dataclass(frozen=True)
class Recording:
    """What the operator does for one application, from the audit log."""

    watches: list[str]
    chain: str  # The user's creation first. SAMPLE stands for the name.
    writes: int


def add_policies(api: Api, count: int) -> None:
    """Each covers every application, and the first has a queue with room for all."""
    for number in range(count):
        conf = {"sparkConf": {f"spark.team.setting{number}": "on"}}
        queue = {} if number else {"queue": {"applications": 10**6}}
        apply_policy(api, f"policy-{number}", defaults=conf, **queue)


def record(subject: Subject, policies: int = 0) -> Recording:
    with subject.cluster(audited=True) as cluster:
        api, audit = cluster.api, cluster.audit_log()
        with subject.running(cluster):
            add_policies(api, policies)
            app = api.create(application(SAMPLE))
            wait_until_working(api, SAMPLE)
            wait_for(lambda: api.list("Event", fieldSelector="reason=SparkApplicationSubmitted"))
            pod = api.get("Pod", f"{SAMPLE}-driver")
        writes = [w for w in audit.writes(user="piezo") if w.resource not in NOT_PER_RUN]
        lines = write_line("POST", api.path(KIND), application(SAMPLE))
        for write in sorted(writes, key=lambda write: write.entry["requestReceivedTimestamp"]):
            lines += write_line(METHODS[write.verb], write.entry["requestURI"], write.body or {})
        lines = lines.replace(app["metadata"]["uid"], "@A").replace(pod["metadata"]["uid"], "@B")
        lines = re.sub(r'"resourceVersion":"\d+"', '"resourceVersion":"@V"', lines)
        lines = lines.replace("spark-drv-", f"{SAMPLE}-drv-")
        paths = {
            request.entry["requestURI"] for request in audit.requests(user="piezo", verb="watch")
        }
        watches = {re.sub(r"&(resourceVersion|timeoutSeconds)=\d+", "", path) for path in paths}
        return Recording([f"WATCH {path}\n" for path in sorted(watches)], lines, len(writes))


@dataclass
class Burst:
    rate: float = 0
    operator_cpu: float = 0
    server_cpu: float = 0


def creations(api: Api, count: int, prefix: str = "app") -> list[str]:
    return [write_line("POST", api.path(KIND), application(f"{prefix}-{n}")) for n in range(count)]


def timed(
    cluster: ControlPlane, count: int, run: Callable[[], None], *roots: int, where: str = NAMESPACE
) -> Burst:
    """Until every application has its status, its UI address and its event."""
    api, server = cluster.api.within(where), [cluster.processes["kube-apiserver"].pid]
    with (
        contextlib.closing(
            Sightings(api, KIND, b'"state":"SUBMITTED"', b'"webUIAddress":"')
        ) as submitted,
        contextlib.closing(
            Sightings(api, "Event", fieldSelector="reason=SparkApplicationSubmitted")
        ) as told,
    ):
        ours, theirs, began = tree_cpu(*roots), cpu_seconds(server), time.monotonic()
        run()
        ended = max(submitted.wait(count), told.wait(count))
        return Burst(count / (ended - began), tree_cpu(*roots) - ours, cpu_seconds(server) - theirs)


class Rounds:
    """Short bursts on one control plane, so that those next to each other meet the same machine."""

    def __init__(self, cluster: ControlPlane, pid: int, count: int) -> None:
        self._cluster, self._pid, self._count = cluster, pid, count
        self._names = (f"round-{number}" for number in itertools.count())

    def of_floor(self, recording: Recording, concurrency: int) -> Burst:
        """In a new namespace, where the floor's watches have nothing to catch up on."""
        name = next(self._names)
        self._cluster.create_namespace(name)
        chains = [recording.chain.replace(SAMPLE, f"{name}-{n}") for n in range(self._count)]
        moved = [
            re.sub(f'(namespaces/|"namespace":"){NAMESPACE}', rf"\g<1>{name}", each)
            for each in recording.watches + chains
        ]
        run = floor(self._cluster, moved, concurrency)
        return timed(self._cluster, self._count, run, where=name)

    def of_operator(self) -> Burst:
        made = creations(self._cluster.api, self._count, next(self._names))
        return timed(self._cluster, self._count, floor(self._cluster, made), self._pid)


@contextlib.contextmanager
def rounds(subject: Subject, count: int) -> Iterator[Rounds]:
    with subject.cluster() as cluster, subject.running(cluster) as pid:
        wait_until_working(cluster.api)
        made = Rounds(cluster, pid, count)
        made.of_operator()  # It warms the API server up.
        yield made


def of_operator(subject: Subject, count: int, hooks: bool = False, policies: int = 0) -> Burst:
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(subject.cluster())
        roots = [stack.enter_context(subject.running(cluster))]
        if hooks:
            roots.append(stack.enter_context(subject.webhook(cluster)))
        wait_until_working(cluster.api)
        add_policies(cluster.api, policies)
        return timed(cluster, count, floor(cluster, creations(cluster.api, count)), *roots)


def time_to(seen: Sightings, name: str, act: Callable[[], object]) -> float:
    began = time.monotonic()
    act()
    return wait_for(lambda: seen.at.get(name.encode()), name, 600) - began


def _end_driver(api: Api, completed: Sightings, name: str) -> tuple[float, float]:
    """Until the final status, and how much of that the pod's own status write took."""
    container = {"name": "spark-kubernetes-driver", "image": "spark"}
    status = {
        "phase": "Succeeded",
        "containerStatuses": [container_status(container, terminated(0))],
    }
    began = time.monotonic()
    api.patch_status("Pod", f"{name}-driver", status)
    written = time.monotonic()
    return wait_for(lambda: completed.at.get(name.encode()), name, 600) - began, written - began


def _p99(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[round(0.99 * (len(ordered) - 1))]


def _bare_pod(api: Api, name: str) -> Object:
    spec = Pods(api).drivers("warm-up")[0]["spec"]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}


def latencies(
    subject: Subject, count: int, samples: int = 20, during: int = 100
) -> dict[str, float]:
    """On an idle cluster, and then while a burst is under way. In seconds."""
    with subject.cluster() as cluster, subject.running(cluster), ThreadPoolExecutor(8) as pool:
        api = cluster.api
        wait_until_working(api)
        bare, whole = [], []
        with contextlib.closing(Sightings(api, "Pod")) as pods:
            for number in range(samples):
                pod, app = _bare_pod(api, f"bare-{number}"), application(f"idle-{number}")
                bare.append(time_to(pods, f"bare-{number}", lambda: api.create(pod)))  # noqa: B023
                whole.append(time_to(pods, f"idle-{number}-driver", lambda: api.create(app)))  # noqa: B023
                wait_until_working(api, f"idle-{number}")
        timed(cluster, during, floor(cluster, creations(api, during, "ending")))
        with contextlib.closing(Sightings(api, KIND, b'"state":"COMPLETED"')) as completed:
            idle = [_end_driver(api, completed, f"idle-{number}")[0] for number in range(samples)]
            burst = pool.submit(timed, cluster, count, floor(cluster, creations(api, count)))
            ends: list[Future[tuple[float, float]]] = []
            while len(ends) < during and not burst.done():
                time.sleep(0.1 * count / 1000)
                ends.append(pool.submit(_end_driver, api, completed, f"ending-{len(ends)}"))
            busy = [end.result() for end in ends]
            burst.result()
    return {
        "bare_pod": median(bare),
        "to_driver": median(whole),
        "end_idle": median(idle),
        "end_busy": median(whole for whole, _ in busy),
        "end_busy_p99": _p99(whole for whole, _ in busy),
        "one_write_p99": _p99(write for _, write in busy),
    }
