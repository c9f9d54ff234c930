"""A proxy in front of the API server that injects faults, on loopback and with real TLS."""

import contextlib
import http.client
import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from tests.cluster.control_plane import OPERATOR_USER, ControlPlane

FORWARDED = ("Authorization", "Accept", "Content-Type", "User-Agent")


@dataclass(frozen=True)
class Fault:
    """What happens to one request."""

    status: int = 0  # Answer with this, and do not forward.
    message: str = "an injected fault"
    retry_after: int = 0
    delay: float = 0  # Before forwarding.
    lose_reply: bool = False  # Forward it, then hang up.
    cut_reply: bool = False  # Forward it, and hang up halfway through the answer.
    then_close: bool = False  # Answer, and then close the connection as one that is idle.
    no_rights: bool = False  # Forward it without credentials, for the server's own 403.
    before: Callable[[], object] | None = None  # Runs before forwarding.


# Gets the method and the path with its query.
Rule = Callable[[str, str], Fault | None]


@dataclass(eq=False)
class _Watch:
    path: str
    connection: socket.socket
    silent: bool = False


class Proxy:
    def __init__(self, cluster: ControlPlane) -> None:
        self.cluster = cluster
        self.rule: Rule | None = None
        self.watches: set[_Watch] = set()
        self.held = ""
        self.closed = threading.Event()
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(cluster.server_certificate, cluster.server_key)
        self._server = _Server(self)
        self.url = f"https://127.0.0.1:{self._server.server_address[1]}"
        token = cluster.tokens[OPERATOR_USER]
        self.kubeconfig = cluster.write_kubeconfig(OPERATOR_USER, token, url=self.url)

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self.cut_watches()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, method: str, part: str, fault: Fault, times: int = 1) -> list[str]:
        """Applies the fault to the next requests that match. Their paths collect in the result."""
        hit: list[str] = []
        lock = threading.Lock()

        def rule(seen_method: str, path: str) -> Fault | None:
            with lock:
                if seen_method != method or part not in path or len(hit) >= times:
                    return None
                hit.append(path)
                return fault

        self.rule = rule
        return hit

    @contextlib.contextmanager
    def holding_watches(self, part: str) -> Iterator[None]:
        """Delays the events of the watches whose paths hold `part`, until the block ends."""
        self.held = part
        try:
            yield
        finally:
            self.held = ""

    def cut_watches(self) -> None:
        for watch in list(self.watches):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(watch.connection, socket.SHUT_RDWR)

    def silence_watches(self) -> None:
        """The open watches deliver nothing more, and do not end."""
        for watch in list(self.watches):
            watch.silent = True


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        super().__init__(("127.0.0.1", 0), _Handler)

    def handle_error(self, *_: object) -> None:
        """Either side may hang up at any time."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def setup(self) -> None:
        self.proxy = self.server.proxy
        self.request = self.proxy.tls.wrap_socket(self.request, server_side=True)
        self.upstream = self.proxy.cluster.api.connect(timeout=600)
        super().setup()

    def finish(self) -> None:
        self.upstream.close()
        super().finish()
        self.request.close()

    def log_message(self, *_: object) -> None:
        pass

    def answer(self, status: int, body: bytes, retry_after: str | None) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(body)

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        rule = self.proxy.rule
        fault = (rule and rule(self.command, self.path)) or Fault()
        time.sleep(fault.delay)
        if fault.before:
            fault.before()
        if fault.status:
            status = {"kind": "Status", "code": fault.status, "message": fault.message}
            self.answer(fault.status, json.dumps(status).encode(), str(fault.retry_after or ""))
            return
        headers = {name: self.headers[name] for name in FORWARDED if name in self.headers}
        if fault.no_rights:
            del headers["Authorization"]
        self.upstream.request(self.command, self.path, body or None, headers)
        response = self.upstream.getresponse()
        if fault.lose_reply:
            self.close_connection = True
        elif fault.cut_reply:
            whole = response.read()
            self.send_response(response.status)
            self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(whole[: len(whole) // 2])
            self.close_connection = True
        elif "watch=true" in self.path and response.status == 200:
            self.stream(response)
        else:
            self.answer(response.status, response.read(), response.getheader("Retry-After"))
            if fault.then_close:
                self.close_connection = True
                self.request.unwrap()

    def stream(self, response: http.client.HTTPResponse) -> None:
        watch = _Watch(self.path, self.request)
        self.proxy.watches.add(watch)
        try:
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            while True:
                data = response.read1(65536)
                while self.proxy.held and self.proxy.held in self.path:
                    time.sleep(0.01)
                if watch.silent:
                    self.rfile.read(1)  # Until the client gives up.
                    self.close_connection = True
                    return
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
                if not data:
                    return
        finally:
            self.proxy.watches.discard(watch)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve
