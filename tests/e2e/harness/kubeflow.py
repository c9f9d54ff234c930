"""What Kubeflow's operator leaves in a cluster, and how its pod hook behaves.

This is written from its documented behaviour. The tests marked `neighbours` run the real one.
"""

import base64
import contextlib
import json
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler

from harness.https import HttpsServer
from harness.pods import DRIVER_CONTAINER, PREFIX
from harness.webhooks import MUTATING, pod_hook, spark_pod
from tests.cluster.api import Api, ApiError, Object
from tests.cluster.control_plane import ControlPlane
from tests.cluster.pod_status import now
from tests.cluster.waiting import wait_for

LAUNCHED = {f"{PREFIX}launched-by-spark-operator": "true"}
CREATED = {f"{PREFIX}created-by-spark-operator": "true"}

# The verbs that its chart grants the controller, by group and resource.
_READ = "get list watch"
_KINDS = ("sparkapplications", "scheduledsparkapplications", "sparkconnects")
_RIGHTS = {
    ("", "pods"): f"{_READ} create update delete",
    ("", "configmaps"): f"{_READ} create update patch",
    ("", "services"): f"{_READ} create update patch delete",
    ("", "events"): "create update patch",
    ("networking.k8s.io", "ingresses"): "get create update delete",
    ("policy", "poddisruptionbudgets"): f"{_READ} create delete",
    ("coordination.k8s.io", "leases"): "create get update",
    **{(PREFIX[:-1], kind): _READ for kind in _KINDS},
    **{
        (PREFIX[:-1], f"{kind}/{part}"): "update"
        for kind in _KINDS
        for part in ("status", "finalizers")
    },
    (PREFIX[:-1], "sparkapplications"): f"{_READ} create delete",
}


def webhook_rights(home: str, jobs: str, fullname: str) -> list[tuple[str, str, str, str, str]]:
    """What its webhook exits without, as (namespace, verb, group, resource, name)."""
    watched = [(jobs, "", "pods"), *((jobs, PREFIX[:-1], kind) for kind in _KINDS[:2])]
    watched += [
        ("", "admissionregistration.k8s.io", f"{kind}webhookconfigurations")
        for kind in ("mutating", "validating")
    ]
    lease = ("coordination.k8s.io", "leases", f"{fullname}-webhook-lock")
    return [
        *((each[0], verb, *each[1:], "") for each in watched for verb in ("list", "watch")),
        *((home, verb, *lease) for verb in ("get", "update")),
    ]


def create_account(api: Api, name: str) -> None:
    """An account with the rights of Kubeflow's controller, in this namespace."""
    rules = [
        {"apiGroups": [group], "resources": [resource], "verbs": verbs.split()}
        for (group, resource), verbs in _RIGHTS.items()
    ]
    subject = {"kind": "ServiceAccount", "name": name, "namespace": api.namespace}
    binding = {"roleRef": {"kind": "Role", "name": name}, "subjects": [subject]}
    bodies: dict[str, Object] = {
        "ServiceAccount": {},
        "Role": {"rules": rules},
        "RoleBinding": binding,
    }
    for kind, body in bodies.items():
        api.create({"kind": kind, "metadata": {"name": name}, **body})


def owned(owner: Object, name: str, labels: Object, controller: bool = True) -> Object:
    """The metadata of an object that belongs to `owner`."""
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    reference |= {"blockOwnerDeletion": True} | ({"controller": True} if controller else {})
    return {"name": name, "labels": labels, "ownerReferences": [reference]}


def leave_application(api: Api, manifest: Object, state: str, with_driver: bool) -> Object:
    """An application after one attempt. With a driver, also the pod and the UI's Service."""
    app = api.create(manifest)
    name, submission = app["metadata"]["name"], str(uuid.uuid4())
    status: Object = {"applicationState": {"state": state}, "driverInfo": {}}
    status |= {"submissionID": submission, "lastSubmissionAttemptTime": now()}
    status |= {"submissionAttempts": 1, "executionAttempts": int(state != "SUBMISSION_FAILED")}
    if state in ("SUCCEEDING", "FAILING", "COMPLETED", "FAILED"):
        status["terminationTime"] = now()
    if with_driver:
        identity = {f"{PREFIX}app-name": name, f"{PREFIX}submission-id": submission}
        labels = (
            identity | LAUNCHED | {"spark-role": "driver", "spark-app-selector": f"spark-{name}"}
        )
        container = {"name": DRIVER_CONTAINER, "image": app["spec"]["image"]}
        pod = {"restartPolicy": "Never", "containers": [container]}
        api.create({"kind": "Pod", "metadata": owned(app, f"{name}-driver", labels), "spec": pod})
        port = {"name": "spark-driver-ui-port", "port": 4040, "targetPort": 4040}
        spec = {"selector": {f"{PREFIX}app-name": name, "spark-role": "driver"}, "ports": [port]}
        metadata = owned(app, f"{name}-ui-svc", identity)
        service = api.create({"kind": "Service", "metadata": metadata, "spec": spec})
        status["sparkApplicationId"] = f"spark-{name}"
        status["driverInfo"] = {
            "podName": f"{name}-driver",
            "webUIServiceName": f"{name}-ui-svc",
            "webUIPort": 4040,
            "webUIAddress": f"{service['spec']['clusterIP']}:4040",
        }
    return api.patch_status("SparkApplication", name, status)


def leave_connect(api: Api, name: str) -> None:
    spec = {"sparkVersion": "4.0.1", "image": "spark:4.0.1", "server": {}, "executor": {}}
    kind = {"apiVersion": f"{PREFIX}v1alpha1", "kind": "SparkConnect"}
    connect = api.create(kind | {"metadata": {"name": name}, "spec": spec})
    identity = {f"{PREFIX}connect-name": name}
    labels = identity | LAUNCHED | {"spark-role": "connect-server", "spark-version": "4.0.1"}
    ports = {
        "driver-rpc": 7078,
        "blockmanager": 7079,
        "web-ui": 4040,
        "spark-connect-server": 15002,
    }
    service = {"selector": labels, "ports": [{"name": n, "port": p} for n, p in ports.items()]}
    pod = {"containers": [{"name": DRIVER_CONTAINER, "image": "spark:4.0.1"}]}
    conf = owned(connect, f"{name}-conf", identity | CREATED)
    api.create({"kind": "ConfigMap", "metadata": conf, "data": {"executor-pod-template.yaml": ""}})
    api.create({"kind": "Pod", "metadata": owned(connect, f"{name}-server", labels), "spec": pod})
    api.create({"kind": "Service", "metadata": conf | {"name": f"{name}-server"}, "spec": service})
    server = {"podName": f"{name}-server", "serviceName": f"{name}-server"}
    api.patch_status("SparkConnect", name, {"state": "Ready", "server": server})


class _BlindHook(BaseHTTPRequestHandler):
    """Appends a role's settings to a pod, without looking whether it has them."""

    api: Api

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["request"]
        labels, pod = request["object"]["metadata"]["labels"], request["object"]["spec"]
        app = self.api.find("SparkApplication", labels[f"{PREFIX}app-name"])
        response = {"uid": request["uid"], "allowed": bool(app)}
        if app:
            role, container = app["spec"][labels["spark-role"]], pod["containers"][0]
            for key in ("env", "volumeMounts"):
                container[key] = container.get(key, []) + role.get(key, [])
            pod["volumes"] = pod.get("volumes", []) + app["spec"].get("volumes", [])
            pod["tolerations"] = pod.get("tolerations", []) + role.get("tolerations", [])
            patch = json.dumps([{"op": "replace", "path": "/spec", "value": pod}]).encode()
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(patch).decode()}
        review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review | {"response": response}).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


def _refusal(api: Api) -> str:
    try:
        api.create(spark_pod("no-such-application"), dryRun="All")
    except ApiError as error:
        return error.message
    return ""


def wait_until_unhooked(api: Api) -> None:
    wait_for(lambda: not _refusal(api), "the pod hook to go")


@contextlib.contextmanager
def pod_hook_at(cluster: ControlPlane, api: Api, url: str) -> Iterator[None]:
    """Registers it for this namespace, as Kubeflow's chart would."""
    name = f"kubeflow-{api.namespace}"
    api.create(pod_hook(cluster, api, name, url, objectSelector={"matchLabels": LAUNCHED}))
    try:
        wait_for(lambda: "denied the request" in _refusal(api), "the pod hook to be called")
        yield
    finally:
        api.delete(MUTATING, name)
        wait_until_unhooked(api)


@contextlib.contextmanager
def blind_pod_hook(cluster: ControlPlane, api: Api) -> Iterator[None]:
    with (
        HttpsServer(cluster, type("Hook", (_BlindHook,), {"api": api})).serving() as server,
        pod_hook_at(cluster, api, server.url),
    ):
        yield
