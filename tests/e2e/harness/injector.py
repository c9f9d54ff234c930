"""A mutating webhook that gives each of Spark's pods a sidecar and a variable, as a mesh does."""

import base64
import contextlib
import json
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

from harness.https import HttpsServer
from harness.webhooks import MUTATING, pod_hook, spark_pod
from tests.cluster.api import Api, Object
from tests.cluster.control_plane import ControlPlane
from tests.cluster.waiting import wait_for

SIDECAR = {"name": "proxy", "image": "busybox", "command": ["sleep", "3600"]}
VARIABLE = {"name": "INJECTED", "value": "by the mesh"}


def _patch(pod: Object) -> list[Object]:
    """The sidecar comes first, as Istio's does when it holds the application back."""
    containers = [
        each | {"env": [VARIABLE, *each.get("env", [])]} for each in pod["spec"]["containers"]
    ]
    return [{"op": "replace", "path": "/spec/containers", "value": [SIDECAR, *containers]}]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        patch = base64.b64encode(json.dumps(_patch(request["object"])).encode()).decode()
        answer = {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch", "patch": patch}
        body = json.dumps(review | {"response": answer}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def injecting(cluster: ControlPlane, api: Api) -> Iterator[None]:
    name = f"injector-{api.namespace}"
    with HttpsServer(cluster, _Handler).serving() as server, contextlib.ExitStack() as stack:
        api.create(pod_hook(cluster, api, name, server.url))
        stack.callback(api.delete, MUTATING, name)
        wait_for(lambda: "INJECTED" in str(api.create(spark_pod(), dryRun="All")), "the hook")
        yield
