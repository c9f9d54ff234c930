"""Plays the users and the kubelet. Every step is repeated until the API server has taken it."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable
from functools import partial

from harness.pods import Pods
from harness.steps import ID
from tests.cluster.api import CONNECTION_ERRORS, Api, ApiError, Object
from tests.cluster.pod_status import container_status, running, terminated
from tests.soak.workload import Story

KIND = "SparkApplication"
# A step returns whether it is done.
Step = Callable[[], bool]


class World:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._due: list[tuple[float, int, Step]] = []
        self._order = itertools.count()
        self._changed = threading.Condition()
        self._seen: set[str] = set()
        self._failed_once: set[tuple[str, str]] = set()
        self._closed = False
        self.unfinished: set[str] = set()
        self.errors: list[BaseException] = []
        self._watch = api.watch("Pod", self._on_pod)
        self._threads = [threading.Thread(target=self._work) for _ in range(4)]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._watch.stop()
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def tell(self, story: Story) -> None:
        self.unfinished.add(story.name)
        self._after(story.start, partial(self._take_step, story, -1))

    def _after(self, delay: float, step: Step) -> None:
        with self._changed:
            heapq.heappush(self._due, (time.monotonic() + delay, next(self._order), step))
            self._changed.notify()

    def _next(self) -> Step | None:
        with self._changed:
            while not self._closed:
                wait = self._due[0][0] - time.monotonic() if self._due else 1
                if wait <= 0:
                    return heapq.heappop(self._due)[2]
                self._changed.wait(wait)
        return None

    def _work(self) -> None:
        while step := self._next():
            try:
                done = step()
            except (ApiError, *CONNECTION_ERRORS):
                done = False
            except Exception as error:
                self.errors.append(error)
                done = True
            if not done:
                self._after(0.3, step)

    def _take_step(self, story: Story, index: int) -> bool:
        """Each is idempotent, since its first try may have worked unseen."""
        at, name = story.steps[index] if index >= 0 else (story.start, "create")
        version = str(sum(step == "edit" for _, step in story.steps[: index + 1]))
        if name == "create":
            if not self._api.find(KIND, story.name):
                self._api.create(story.manifest())
        elif name == "delete":
            self._api.delete(KIND, story.name)
        else:
            # With a name of its own for each driver, only the operator keeps them from overlapping.
            edit = {
                "arguments": [story.behaviour, version],
                "driver": {"podName": f"{story.name}-v{version}"},
            }
            changes: dict[str, Object] = {
                "annotate": {"metadata": {"annotations": {"note": "x"}}},
                "edit": {"spec": edit},
                "suspend": {"spec": {"suspend": True}},
                "resume": {"spec": {"suspend": False}},
            }
            self._api.patch(KIND, story.name, changes[name])
        if index + 1 < len(story.steps):
            self._after(story.steps[index + 1][0] - at, partial(self._take_step, story, index + 1))
        else:
            self.unfinished.discard(story.name)
        return True

    def _on_pod(self, _change: str, pod: Object) -> None:
        metadata = pod["metadata"]
        if metadata["labels"]["spark-role"] == "driver" and metadata["uid"] not in self._seen:
            self._seen.add(metadata["uid"])
            self._after(0.05, partial(self._start, pod))

    def _exists(self, pod: Object) -> bool:
        present = self._api.find("Pod", pod["metadata"]["name"])
        return bool(present and present["metadata"]["uid"] == pod["metadata"]["uid"])

    def _write(self, pod: Object, phase: str, state: Object) -> bool:
        """Returns whether the pod was still there. The labels tell the judge which it was."""
        metadata = {"uid": pod["metadata"]["uid"], "labels": pod["metadata"]["labels"]}
        status = {
            "phase": phase,
            "containerStatuses": [container_status(pod["spec"]["containers"][0], state)],
        }
        try:
            self._api.patch(
                "Pod", pod["metadata"]["name"], {"metadata": metadata, "status": status}, "status"
            )
        except ApiError:
            if self._exists(pod):
                raise
            return False
        return True

    def _start(self, pod: Object) -> bool:
        """Like a kubelet, it waits for the ConfigMap."""
        [volume] = [v for v in pod["spec"]["volumes"] if v["name"] == "spark-conf-volume-driver"]
        if not self._api.find("ConfigMap", volume["configMap"]["name"]):
            return not self._exists(pod)
        if not self._write(pod, "Running", running()):
            return True
        behaviour, version = pod["spec"]["containers"][0]["args"][-2:]
        run = (pod["metadata"]["labels"]["sparkoperator.k8s.io/app-name"], version)
        fails = behaviour == "fails" or (behaviour == "flaky" and run not in self._failed_once)
        self._failed_once.add(run)
        luck = int(pod["metadata"]["labels"][ID][:4], 16)
        self._after(luck % 20 / 10, partial(self._end, pod, fails))
        if luck % 5 == 0:
            self._after(0, partial(self._add_executor, pod))
        return True

    def _add_executor(self, driver: Object) -> bool:
        try:
            Pods(self._api).create_executor(driver)
        except ApiError as error:
            return error.status == 409
        return True

    def _end(self, pod: Object, fails: bool) -> bool:
        self._write(pod, "Failed" if fails else "Succeeded", terminated(int(fails)))
        return True
