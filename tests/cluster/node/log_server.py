"""The part of a kubelet's API that `kubectl logs` needs."""

import contextlib
import ssl
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.cluster.control_plane import ControlPlane
from tests.cluster.node.container import Container

Finder = Callable[[str, str, str], Container | None]


class _Handler(BaseHTTPRequestHandler):
    server: "LogServer"

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        _, service, *names = url.path.split("/")
        wanted = service == "containerLogs" and len(names) == 3
        container = self.server.find(*names) if wanted else None
        with contextlib.suppress(OSError):
            if not container:
                self._begin(404, "no such container")
            elif not container.log.exists():
                reason = container.state["waiting"]["reason"]
                self._begin(400, f'container "{container.name}" is waiting to start: {reason}')
            else:
                self._begin(200, "")
                self._send_log(container, dict(parse_qsl(url.query)))

    def _begin(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(text.encode())

    def _send_log(self, container: Container, query: dict[str, str]) -> None:
        with container.log.open("rb") as log:
            following = query.get("follow") == "true" and container.running
            lines = log.readlines()
            skipped = max(len(lines) - int(query.get("tailLines", len(lines))), 0)
            self.wfile.write(b"".join(lines[skipped:]))
            while following:
                time.sleep(0.05)
                following = container.running
                self.wfile.write(log.read())

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


class LogServer(ThreadingHTTPServer):
    def __init__(self, cluster: ControlPlane, find: Finder) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.find = find
        self.port = self.server_address[1]
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(cluster.server_certificate, cluster.server_key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
