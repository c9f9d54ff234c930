"""Runs the webhook for one namespace, and speaks to it as the API server does."""

import base64
import contextlib
import http.client
import json
import ssl
from collections.abc import Callable
from typing import Any

from harness.applications import application
from harness.operator import Operator
from harness.pods import DRIVER_CONTAINER, EXECUTOR_CONTAINER, PREFIX
from tests.cluster.api import Api, ApiError, Object
from tests.cluster.control_plane import ControlPlane
from tests.cluster.processes import free_port
from tests.cluster.waiting import wait_for

MUTATING, VALIDATING = "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"
POD_HOOK = "/mutate--v1-pod"
DEFAULTING_HOOK = "/mutate-sparkoperator-k8s-io-v1beta2-sparkapplication"
VALIDATING_HOOK = "/validate-sparkoperator-k8s-io-v1beta2-sparkapplication"


def spark_pod(app: str = "pi", role: str = "executor", submission: str = "first") -> Object:
    """A bare pod with the labels that lead to an application."""
    labels = {
        f"{PREFIX}app-name": app,
        f"{PREFIX}launched-by-spark-operator": "true",
        f"{PREFIX}submission-id": submission,
        "spark-role": role,
    }
    name = DRIVER_CONTAINER if role == "driver" else EXECUTOR_CONTAINER
    return {
        "kind": "Pod",
        "metadata": {"generateName": f"{app}-{role}-", "labels": labels},
        "spec": {"containers": [{"name": name, "image": "spark:4.0.1"}]},
    }


def mark_submitted(api: Api, app: str = "pi", submission: str = "first") -> None:
    """Writes the status that the controller would, so that spark_pod is accepted."""
    status = {"submissionID": submission, "applicationState": {"state": "RUNNING"}}
    api.patch_status("SparkApplication", app, status | {"driverInfo": {}})


def pod_hook(cluster: ControlPlane, api: Api, name: str, url: str, **more: Object) -> Object:
    """The configuration of another program's hook for this namespace's new pods."""
    authority = base64.b64encode(cluster.authority.certificate.read_bytes()).decode()
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}
    hook = {
        "name": "pods.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"url": url, "caBundle": authority},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}},
        "rules": [rule | {"operations": ["CREATE"]}],
    }
    return {"kind": MUTATING, "metadata": {"name": name}, "webhooks": [hook | more]}


def review_of(item: Object, namespace: str) -> bytes:
    request = {"uid": "1", "namespace": namespace, "operation": "CREATE", "object": item}
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
    return json.dumps(review, separators=(",", ":")).encode()


def patch_of(response: Object) -> list[Object]:
    assert response["allowed"], response
    return list(json.loads(base64.b64decode(response.get("patch", "W10="))))


class Webhooks:
    """Replicas that share one Secret and one pair of configurations, named after the namespace.

    The first replica listens on `port`, where the hooks point.
    """

    def __init__(self, cluster: ControlPlane, api: Api, start: Callable[..., Operator]) -> None:
        self.name = str(api.namespace)
        self.port = free_port()
        self._cluster, self._api, self._start = cluster, api, start
        self._replicas: list[Operator] = []

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for kind in (MUTATING, VALIDATING):
                stack.callback(self._api.delete, kind, self.name)
            for replica in self._replicas:
                stack.callback(replica.stop)

    def start(self, *flags: str, **options: Any) -> Operator:
        """A replica that registers the hooks. With the policy Fail, no review is lost unseen."""
        url = f"--webhook-url=https://127.0.0.1:{self.port}"
        replica = self.start_replica(url, "--webhook-failure-policy=Fail", *flags, **options)
        self.wait_until_called()
        return replica

    def start_replica(self, *flags: str, port: int = 0, **options: Any) -> Operator:
        """One that leaves registering to others, as under a chart."""
        replica = self._start(
            f"--mutating-webhook-name={self.name}",
            f"--validating-webhook-name={self.name}",
            f"--webhook-secret-namespace={self.name}",
            "--webhook-secret-name=certs",
            "--webhook-bind-host=127.0.0.1",
            f"--webhook-port={port or self.port}",
            *flags,
            **{"command": ["webhook", "start"], **options},
        )
        self._replicas.append(replica)
        return replica

    def wait_until_called(self) -> None:
        """Until the API server has taken up both configurations."""

        def outcome(name: str) -> str:
            try:
                probe = application(name, suspend=True)
                return str(self._api.create(probe, dryRun="All")["spec"].get("mode"))
            except ApiError as error:
                return error.message

        wait_for(
            lambda: outcome("probe") == "cluster" and "denied the request" in outcome("1-probe"),
            lambda: f"the API server to call the hooks: {outcome('probe')}; {outcome('1-probe')}",
        )

    def bundles(self) -> set[str]:
        """The distinct caBundles of all the hooks, as PEM."""
        return {
            base64.b64decode(hook["clientConfig"].get("caBundle", "")).decode()
            for kind in (MUTATING, VALIDATING)
            for hook in self._api.get(kind, self.name)["webhooks"]
        }

    def tls(self) -> ssl.SSLContext:
        """A client's context that trusts what the API server does."""
        return ssl.create_default_context(cadata="".join(self.bundles()))

    def connect(self, port: int = 0) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(
            "localhost", port or self.port, context=self.tls(), timeout=20
        )

    def review(self, connection: http.client.HTTPConnection, path: str, item: Object) -> Object:
        """The response to creating `item`."""
        connection.request("POST", path, review_of(item, self.name))
        return dict(json.loads(connection.getresponse().read())["response"])
