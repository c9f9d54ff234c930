"""A small OpenID Connect provider, which signs in everyone as one user without asking."""

import base64
import contextlib
import json
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from harness.https import HttpsServer
from tests.cluster.api import Object
from tests.cluster.control_plane import ControlPlane

CLIENT, USER = "kubernetes", "viewer@example.com"


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class _Handler(BaseHTTPRequestHandler):
    server: "_Provider"

    def do_GET(self) -> None:
        url, issuer = urlsplit(self.path), self.server.url
        if url.path == "/authorize":
            asked = dict(parse_qsl(url.query))
            answer = urlencode({"code": "granted", "state": asked["state"]})
            self.send_response(302)
            self.send_header("Location", f"{asked['redirect_uri']}?{answer}")
            self.end_headers()
        elif url.path == "/keys":
            modulus = self.server.key.public_key().public_numbers().n.to_bytes(256)
            self._send({"keys": [{"kty": "RSA", "n": _encoded(modulus), "e": "AQAB"}]})
        else:
            paths = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
            found = {name: f"{issuer}/{path}" for name, path in paths.items()}
            self._send(found | {"issuer": issuer, "jwks_uri": f"{issuer}/keys"})

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        claims = {"iss": self.server.url, "aud": CLIENT, "sub": USER, "email": USER}
        parts = ({"alg": "RS256"}, claims | {"exp": int(time.time()) + 3600})
        signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        signature = self.server.key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        token = f"{signed}.{_encoded(signature)}"
        self._send({"access_token": "opaque", "token_type": "Bearer", "id_token": token})

    def _send(self, body: Object) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: Any) -> None:
        pass


class _Provider(HttpsServer):
    def __init__(self, cluster: ControlPlane) -> None:
        super().__init__(cluster, _Handler)
        self.key = rsa.generate_private_key(65537, 2048)


@contextlib.contextmanager
def trusting_cluster() -> Iterator[tuple[ControlPlane, str]]:
    """Gives a control plane that accepts the provider's ID tokens, and the provider's URL."""
    cluster = ControlPlane()
    with _Provider(cluster).serving() as provider, contextlib.ExitStack() as stack:
        cluster.server_flags = (
            f"--oidc-issuer-url={provider.url}",
            f"--oidc-client-id={CLIENT}",
            f"--oidc-ca-file={cluster.authority.certificate}",
            "--oidc-username-claim=email",
        )
        yield stack.enter_context(cluster), provider.url
