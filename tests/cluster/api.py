"""A small JSON client for the API server. Objects are plain dicts and are named by kind.

It can be shared between threads: each keeps a connection of its own. Keyword arguments that a
method does not name become query parameters (labelSelector, dryRun, fieldValidation).
"""

import contextlib
import copy
import http.client
import json
import select
import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

Object = dict[str, Any]
Objects = list[Object]

# What a call raises while the API server is down or restarting.
CONNECTION_ERRORS = (OSError, http.client.HTTPException)


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status
        self.message = message


class Api:
    def __init__(self, port: int, ca: Path, token: str, namespace: str | None = "default") -> None:
        self.namespace = namespace
        self._port = port
        self._tls = ssl.create_default_context(cafile=ca)
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": "harness"}
        self._local = threading.local()
        self._kinds: dict[str, tuple[str, str, bool]] = {}

    def within(self, namespace: str | None) -> "Api":
        """The same client for another namespace, or with None for all of them."""
        other = copy.copy(self)
        other.namespace = namespace
        return other

    def get(self, kind: str, name: str) -> Object:
        return self.request("GET", self.path(kind, name))

    def find(self, kind: str, name: str) -> Object | None:
        try:
            return self.get(kind, name)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def list(self, kind: str, **query: str) -> Objects:
        items: Objects = self.request("GET", self.path(kind), **query)["items"]
        return items

    def create(self, body: Object, **query: str) -> Object:
        return self.request("POST", self._home_of(body).path(body["kind"]), body, **query)

    def replace(self, body: Object, **query: str) -> Object:
        path = self._home_of(body).path(body["kind"], body["metadata"]["name"])
        return self.request("PUT", path, body, **query)

    def apply(self, body: Object) -> Object:
        """Creates or updates, by server-side apply."""
        path = self._home_of(body).path(body["kind"], body["metadata"]["name"])
        media = "application/apply-patch+yaml"
        return self.request("PATCH", path, body, media, fieldManager="harness", force="true")

    def patch(self, kind: str, name: str, changes: Object, subresource: str = "") -> Object:
        """A JSON merge patch: None removes a field, and a list replaces the old one."""
        path = self.path(kind, name, subresource)
        return self.request("PATCH", path, changes, "application/merge-patch+json")

    def patch_status(self, kind: str, name: str, status: Object) -> Object:
        return self.patch(kind, name, {"status": status}, "status")

    def delete(self, kind: str, name: str = "", **options: Any) -> None:
        """Deletes one object, or all of the kind, with these DeleteOptions. It may be gone."""
        try:
            self.request("DELETE", self.path(kind, name), options)
        except ApiError as error:
            if error.status != 404:
                raise

    def logs(self, pod: str, **query: str) -> str:
        return self.send("GET", self.path("Pod", pod, "log"), **query).decode(errors="replace")

    def watch(self, kind: str, on_event: Callable[[str, Object], None]) -> "Watch":
        """Calls on_event(type, object) for what exists, and then from a thread for each change."""
        return Watch(self, kind, on_event)

    def path(self, kind: str, name: str = "", subresource: str = "") -> str:
        if kind not in self._kinds:
            self._discover()
        prefix, plural, namespaced = self._kinds[kind]
        scope = f"namespaces/{self.namespace}" if namespaced and self.namespace else ""
        return "/".join(filter(None, (prefix, scope, plural, name, subresource)))

    def request(
        self,
        method: str,
        path: str,
        body: Object | None = None,
        media: str = "application/json",
        /,
        **query: str,
    ) -> Object:
        data = None if body is None else json.dumps(body).encode()
        reply: Object = json.loads(self.send(method, path, data, {"Content-Type": media}, **query))
        return reply

    def send(
        self,
        method: str,
        path: str,
        data: bytes | None = None,
        headers: dict[str, str] | None = None,
        /,
        **query: str,
    ) -> bytes:
        """A request with any bytes for a body."""
        connection = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = self.connect()
        elif connection.sock and _has_input(connection.sock):
            connection.close()  # The server hung up while it was idle; it reopens on use.
        try:
            return self.open(connection, method, path, data, headers, query).read()
        except CONNECTION_ERRORS:
            connection.close()
            raise

    def connect(self, timeout: float | None = 70) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(
            "127.0.0.1", self._port, context=self._tls, timeout=timeout
        )

    def open(
        self,
        connection: http.client.HTTPSConnection,
        method: str,
        path: str,
        data: bytes | None,
        headers: dict[str, str] | None,
        query: dict[str, str],
    ) -> http.client.HTTPResponse:
        target = f"{path}?{urlencode(query)}" if query else path
        connection.request(method, target, data, self._headers | (headers or {}))
        response = connection.getresponse()
        if response.status >= 400:
            text = response.read().decode(errors="replace")
            with contextlib.suppress(ValueError, KeyError):
                text = json.loads(text)["message"]
            raise ApiError(response.status, text)
        return response

    def _home_of(self, body: Object) -> "Api":
        return self.within(body.get("metadata", {}).get("namespace", self.namespace))

    def _discover(self) -> None:
        accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
        for root in ("/api", "/apis"):
            groups = json.loads(self.send("GET", root, None, {"Accept": accept}))["items"]
            for group, version, resource in _resources(groups):
                prefix = "/".join(filter(None, (root, group, version)))
                entry = (prefix, resource["resource"], resource["scope"] == "Namespaced")
                self._kinds.setdefault(resource["responseKind"]["kind"], entry)


def _has_input(sock: socket.socket) -> bool:
    poller = select.poll()
    poller.register(sock, select.POLLIN)
    return bool(poller.poll(0))


def _resources(groups: Sequence[Object]) -> Iterator[tuple[str, str, Object]]:
    for group in groups:
        for version in group["versions"]:
            for resource in version.get("resources", []):
                yield group["metadata"].get("name", ""), version["version"], resource


class Watch:
    """Follows one kind until stop(), across restarts of the API server."""

    def __init__(self, api: Api, kind: str, on_event: Callable[[str, Object], None]) -> None:
        self._api = api
        self._path = api.path(kind)
        self._on_event = on_event
        self._known: dict[str, Object] = {}
        self._stopped = threading.Event()
        self._socket: socket.socket | None = None
        self._version = self._list()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        while self._thread.is_alive():
            if self._socket:
                with contextlib.suppress(OSError):
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
            self._thread.join(0.02)

    def _deliver(self, change: str, item: Object) -> None:
        if change == "DELETED":
            self._known.pop(item["metadata"]["uid"], None)
        else:
            self._known[item["metadata"]["uid"]] = item
        self._on_event(change, item)

    def _list(self) -> str:
        listing = self._api.request("GET", self._path)
        present = {item["metadata"]["uid"]: item for item in listing["items"]}
        for uid in self._known.keys() - present.keys():
            self._deliver("DELETED", self._known[uid])
        for uid, item in present.items():
            self._deliver("MODIFIED" if uid in self._known else "ADDED", item)
        return str(listing["metadata"]["resourceVersion"])

    def _run(self) -> None:
        while not self._stopped.is_set():
            with contextlib.suppress(ApiError, json.JSONDecodeError, *CONNECTION_ERRORS):
                self._version = self._version or self._list()
                self._follow()
            self._stopped.wait(0.1)

    def _follow(self) -> None:
        with contextlib.closing(self._api.connect(timeout=None)) as connection:
            connection.connect()
            self._socket = connection.sock
            query = {"watch": "true", "resourceVersion": self._version}
            for line in self._api.open(connection, "GET", self._path, None, None, query):
                event = json.loads(line)
                if event["type"] == "ERROR":
                    self._version = ""
                    return
                self._version = event["object"]["metadata"]["resourceVersion"]
                self._deliver(event["type"], event["object"])
