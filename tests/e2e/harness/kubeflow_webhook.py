"""Runs the real webhook of Kubeflow's operator.

It listens on every address, so it gets a network of its own. socat carries its requests to the API
server, and that server's reviews to it, through socket files.
"""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness.kubeflow import pod_hook_at
from harness.neighbours import neighbour
from harness.webhooks import POD_HOOK
from tests.cluster.api import Api
from tests.cluster.control_plane import ControlPlane
from tests.cluster.processes import free_port, kill_group, spawn

_INSIDE = """
socat TCP-LISTEN:$PORT,bind=127.0.0.1,fork UNIX-CONNECT:api &
socat UNIX-LISTEN:hook,fork OPENSSL:127.0.0.1:9443,verify=0 &
until socat /dev/null TCP:127.0.0.1:$PORT; do sleep 0.1; done
exec "$@"
"""


@contextlib.contextmanager
def real_pod_hook(cluster: ControlPlane, api: Api) -> Iterator[None]:
    port, name = free_port(), str(api.namespace)
    identity = f"cert={cluster.server_certificate},key={cluster.server_key},verify=0"
    isolated = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    webhook = [str(neighbour("kubeflow/spark-operator")), "webhook", "start"]
    webhook += [f"--namespaces={name}", f"--webhook-secret-namespace={name}"]
    commands = (
        ["socat", "UNIX-LISTEN:api,fork", f"TCP:127.0.0.1:{cluster.port}"],
        ["socat", f"OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,{identity}", "UNIX-CONNECT:hook"],
        [*isolated, "sh", "-c", _INSIDE, "sh", *webhook, "--webhook-cert-dir=."],
    )
    env = {"PATH": os.environ["PATH"], "KUBECONFIG": str(cluster.kubeconfig)}
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = folder / "log"
        stack.callback(lambda: print(log.read_text()[-4000:]))
        for command in commands:
            stack.callback(
                kill_group, spawn(command, log, env | {"PORT": str(cluster.port)}, folder)
            )
        stack.enter_context(pod_hook_at(cluster, api, f"https://127.0.0.1:{port}{POD_HOOK}"))
        yield
