"""Pod reviews a second, and the webhook's CPU for each, over kept-alive TLS connections.

The pod is an executor as the API server presents it, and every review earns a patch.
"""

import contextlib
import json
import socket
import ssl
import time
from dataclasses import dataclass
from typing import Any

from harness import ControlPlane, Operator, Webhooks
from harness.webhooks import POD_HOOK, mark_submitted, patch_of, review_of, spark_pod
from tests.bench.manifest import application
from tests.bench.rig import cpu_seconds
from tests.cluster.api import Api, Object

EXECUTOR = {
    "memoryLimit": "2g",
    "env": [{"name": "REGION", "value": "north"}],
    "tolerations": [{"key": "spot", "operator": "Exists"}],
    "configMaps": [{"name": "tables", "path": "/tables"}],
    "sidecars": [{"name": "proxy", "image": "busybox"}],
}


@dataclass(frozen=True)
class Figures:
    reviews_per_second: float
    cpu_ms_per_review: float
    review_bytes: int


def _executor(api: Api) -> Object:
    """With as many variables and ports as Spark gives it, and the server's defaults."""
    pod = spark_pod()
    pod["spec"]["containers"][0] |= {
        "args": ["executor"],
        "env": [{"name": f"SPARK_JAVA_OPT_{i}", "value": "-Dx=" + "y" * 50} for i in range(32)],
        "ports": [{"name": "blockmanager", "containerPort": 7079}],
        "resources": {"requests": {"cpu": "1", "memory": "896Mi"}, "limits": {"memory": "896Mi"}},
    }
    return api.create(pod, dryRun="All")


def _read_body(client: ssl.SSLSocket) -> bytes:
    """Python's HTTP client would cost more than the webhook does."""
    data = b""
    while True:
        if not (more := client.recv(65536)):
            raise ConnectionError("the webhook closed a connection")
        data += more
        head, gap, body = data.partition(b"\r\n\r\n")
        if gap and len(body) == int(head.partition(b"Content-Length: ")[2].split()[0]):
            return body


def _load(clients: list[ssl.SSLSocket], body: bytes, seconds: float, pid: int) -> Figures:
    head = f"POST {POD_HOOK} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    request = head.encode() + body
    for client in clients:
        client.sendall(request)
    (expected,) = set(map(_read_body, clients))
    assert patch_of(json.loads(expected)["response"]), expected

    count, cpu, start = 0, cpu_seconds([pid]), time.monotonic()
    for client in clients:
        client.sendall(request)
    while (elapsed := time.monotonic() - start) < seconds:
        for client in clients:
            assert _read_body(client) == expected
            client.sendall(request)
        count += len(clients)
    spent = cpu_seconds([pid]) - cpu
    return Figures(count / elapsed, 1000 * spent / count, len(body))


def measure(cluster: ControlPlane, seconds: float = 5, connections: int = 8) -> Figures:
    api = cluster.create_namespace("webhook-bench")
    body = review_of(_executor(api), "webhook-bench")
    api.apply(application(executor=EXECUTOR))
    mark_submitted(api)

    def start(*flags: str, **options: Any) -> Operator:
        return Operator(cluster, ["--namespaces=webhook-bench", *flags], **options).start()

    with contextlib.ExitStack() as stack:
        stack.callback(api.delete, "SparkApplication", "pi")
        webhooks = stack.enter_context(contextlib.closing(Webhooks(cluster, api, start)))
        webhook, tls = webhooks.start(command=["piezo-webhook"]), webhooks.tls()
        plain = [socket.create_connection(("127.0.0.1", webhooks.port)) for _ in range(connections)]
        clients = [
            stack.enter_context(tls.wrap_socket(each, server_hostname="localhost"))
            for each in plain
        ]
        return _load(clients, body, seconds, webhook.pid)
