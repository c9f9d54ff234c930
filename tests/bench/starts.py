"""The time from an application's creation to its first finished task, with real Spark."""

import contextlib
import itertools
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from harness import wait_for
from harness.jobs import Jobs
from tests.bench import jvm
from tests.bench.manifest import application
from tests.bench.report import Figure
from tests.bench.rig import KIND, NAMESPACE, Subject, wait_until_working
from tests.bench.start_jobs import JOBS, LONG, SHORT
from tests.cluster.api import Object
from tests.cluster.control_plane import ControlPlane, read_manifests
from tests.cluster.node import Image, Node
from tests.cluster.processes import cpu_with_children
from tools.environment import ROOT

WAIT = 20
FIRST_TASK = "first task"
# What the driver logs at each point of the timeline.
MARKS = {
    "SparkContext": "Running Spark version",
    "scheduler": "Auto-configuring K8S client",
    "executor": "Registered executor",
    "job": "Starting job|Got map stage job",
    FIRST_TASK: "Finished task",
}


class Way(NamedTuple):
    archived: bool = False  # The image is piezo-spark, and not spark.
    fast: bool = False
    plain: bool = False  # By spark-submit, with no operator.


USUAL, PLAIN = Way(), Way(plain=True)
FAST, FAST_ON_STOCK = Way(archived=True, fast=True), Way(fast=True)


class Point(NamedTuple):
    """Seconds since the creation, and the CPU seconds that the pods had spent by then."""

    time: float
    driver: float
    executors: float


Timeline = dict[str, Point]


def timeline_of(node: Node, name: str, marks: dict[str, str], began: float) -> Timeline:
    """When each of the marks first showed in the driver's log."""
    times: Timeline = {}
    while len(times) < len(marks):
        time.sleep(1 if FIRST_TASK in times else 0.05)
        log, now = node.log_of(f"{name}-driver"), time.monotonic() - began
        if new := [mark for mark in marks if mark not in times and re.search(marks[mark], log)]:
            spent = (cpu_with_children(node.processes(role)) for role in ("driver", "executor"))
            times |= dict.fromkeys(new, Point(now, *spent))
        assert now < 600, log[-4000:]
    return times


def clear(cluster: ControlPlane) -> None:
    cluster.api.delete(KIND)
    cluster.api.delete("Pod", gracePeriodSeconds=0)
    wait_for(lambda: not cluster.api.list("Pod"), "the pods to go")
    time.sleep(0.5)


class Rig:
    def __init__(self, cluster: ControlPlane, node: Node) -> None:
        self._cluster, self._node, self._numbers = cluster, node, itertools.count()
        self._jobs: dict[tuple[str, bool], Object] = {}

    def _job(self, job: str, archived: bool) -> Object:
        if (job, archived) not in self._jobs:
            jobs = Jobs(self._node, self._cluster.folder)
            if archived:
                jobs.base = Image.piezo_spark
            self._jobs[job, archived] = JOBS[job](jobs)
        return self._jobs[job, archived]

    def run(self, way: Way, job: str, executors: int, to_end: bool = False) -> Timeline:
        name, api = f"job-{next(self._numbers)}", self._cluster.api
        manifest = application(
            name,
            metadata={"annotations": {"piezo/fast-start": "true"} if way.fast else {}},
            executor={"instances": executors},
            **self._job(job, way.archived) | {"arguments": LONG if to_end else SHORT},
        )
        marks, began = MARKS | ({"end": "Pi is roughly"} if to_end else {}), time.monotonic()
        submitter = jvm.submit(self._cluster, manifest) if way.plain else None
        if not submitter:
            api.create(manifest)
        times = timeline_of(self._node, name, marks, began)
        log = self._node.log_of(f"{name}-driver")
        assert not way.fast or f"using {executors} of" in log, log
        if submitter:
            submitter.wait()
        clear(self._cluster)
        return times


@contextlib.contextmanager
def running_cluster(subject: Subject, wait: float = 0) -> Iterator[tuple[ControlPlane, Node]]:
    """With the operator, and a node that runs its pods."""
    with subject.cluster() as cluster, subject.running(cluster):
        for item in read_manifests(ROOT / "deploy/examples/spark-rbac.yaml"):
            cluster.api.apply(item)
        wait_until_working(cluster.api)
        cluster.api.delete(KIND)
        cluster.api.delete("Pod")
        with Node(cluster, wait=wait) as node:
            node.serve(NAMESPACE)
            yield cluster, node


@contextlib.contextmanager
def _rig(subject: Subject, wait: float) -> Iterator[Rig]:
    with running_cluster(subject, wait) as parts:
        yield Rig(*parts)


def _medians(
    rig: Rig,
    ways: list[Way],
    repeats: int,
    job: str,
    executors: int,
    say: Callable[[str], None],
) -> dict[Way, float]:
    """The ways take turns, so that a drift in the machine hits all."""
    runs = defaultdict(list)
    for _, way in itertools.product(range(repeats), ways):
        runs[way].append(rig.run(way, job, executors))
    for way in ways:
        say(f"{job}, {executors}, {way}: seconds, and CPU of the driver and the executors")
        for mark in MARKS:
            columns = zip(*(run[mark] for run in runs[way]), strict=True)
            say(f"  {mark:14}" + "".join(f"{median(column):6.1f}" for column in columns))
    return {way: median(run[FIRST_TASK].time for run in runs[way]) for way in ways}


def _ratio(name: str, ours: float, theirs: float, target: float) -> Figure:
    return Figure(name, ours / theirs, target, False, f"{ours:.1f} and {theirs:.1f} s")


def at_once(subject: Subject, repeats: int, say: Callable[[str], None]) -> Iterator[Figure]:
    """Another operator has no fast start."""
    ours = USUAL if subject.command else FAST
    with _rig(subject, 0) as rig:
        for job, (executors, target) in itertools.product(JOBS, ((1, 0.33), (3, 0.4))):
            found = _medians(rig, [ours, PLAIN], repeats, job, executors, say)
            name = f"First task, of plain spark-submit's: {job}, {executors} executors"
            yield _ratio(name, found[ours], found[PLAIN], target)


def after_a_wait(subject: Subject, repeats: int, say: Callable[[str], None]) -> Iterator[Figure]:
    with _rig(subject, WAIT) as rig:
        for job, executors in itertools.product(JOBS, (1, 3)):
            found = _medians(rig, [USUAL, FAST_ON_STOCK], repeats, job, executors, say)
            name = f"With a simulated wait of {WAIT} s, on spark: {job}, {executors} executors"
            yield _ratio(name, found[FAST_ON_STOCK], found[USUAL], 0.65)


def long_job(subject: Subject) -> Iterator[Figure]:
    with _rig(subject, 0) as rig:
        usual, fast = (rig.run(way, "Scala pi", 1, True)["end"] for way in (USUAL, FAST))
    yield _ratio("A CPU-bound job with fast start, of none", fast.time, usual.time, 1)
