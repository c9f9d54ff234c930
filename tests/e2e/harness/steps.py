"""Steps that many tests take."""

import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness.applications import Applications, application, state_of
from harness.pods import Pods
from tests.cluster.api import Api, Object
from tests.cluster.audit import AuditLog
from tests.cluster.waiting import wait_for

ID = "sparkoperator.k8s.io/submission-id"


def on_failure(**policy: int | None) -> Object:
    return {"type": "OnFailure", **policy}


def start(apps: Applications, pods: Pods, name: str = "pi", **spec: Any) -> Object:
    """Creates an application, brings it to RUNNING, and returns its driver."""
    apps.create(name, **spec)
    driver = pods.wait_for_driver(name)
    apps.wait_for_state(name, "SUBMITTED")
    pods.run(driver)
    apps.wait_for_state(name, "RUNNING")
    return driver


def settle(apps: Applications, name: str = "pi") -> Object:
    """The status once the operator has had time to act on it: it has submitted a later one."""
    probe = f"probe-{time.monotonic_ns()}"
    apps.create(probe)
    apps.wait_for_state(probe, "SUBMITTED")
    return apps.status(name)


def error_of(apps: Applications, name: str = "pi") -> str:
    return str(apps.status(name).get("applicationState", {}).get("errorMessage", ""))


def refuse_by_quota(api: Api, resource: str, allowed: int = 0) -> None:
    """Makes the ResourceQuota "none", and waits until it counts."""
    spec = {"hard": {resource: str(allowed)}}
    api.create(
        {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none"}, "spec": spec}
    )
    wait_for(lambda: api.get("ResourceQuota", "none").get("status", {}).get("used"), "the quota")


def create_all(api: Api, objects: Iterable[Object]) -> None:
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(api.create, objects))


def burst(api: Api, count: int, prefix: str = "app", **spec: Any) -> None:
    create_all(api, (application(f"{prefix}-{number}", **spec) for number in range(count)))


def wait_until_submitted(api: Api, count: int, timeout: float = 120) -> list[Object]:
    def submitted() -> list[Object] | None:
        time.sleep(count / 1000)  # A long list is costly.
        found = api.list("SparkApplication")
        return found if [state_of(app) for app in found] == ["SUBMITTED"] * count else None

    return wait_for(submitted, f"{count} applications to be SUBMITTED", timeout)


def assert_one_driver_each(api: Api, audit: AuditLog, count: int) -> None:
    """Each application had one attempt, with one pod, which is the one in its status."""
    statuses = [app["status"] for app in wait_until_submitted(api, count)]
    assert {(s["submissionAttempts"], s["executionAttempts"]) for s in statuses} == {(1, 1)}
    drivers = api.list("Pod")
    assert sorted(pod["metadata"]["labels"][ID] for pod in drivers) == sorted(
        status["submissionID"] for status in statuses
    )
    made = audit.writes(verb="create", resource="pods", namespace=api.namespace or "", code=201)
    # A write whose client died is logged as a timeout, though it may have happened.
    assert max(Counter(write.name for write in made).values(), default=1) == 1
    assert not audit.writes(verb="delete", resource="pods", namespace=api.namespace or "")
    existing = {config["metadata"]["name"] for config in api.list("ConfigMap")}
    mounted = {
        v["configMap"]["name"]
        for pod in drivers
        for v in pod["spec"]["volumes"]
        if "configMap" in v
    }
    assert mounted <= existing
