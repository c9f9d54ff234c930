"""The cluster's DNS: A records for Services, over UDP."""

import socket
import socketserver
import struct
import threading
from collections.abc import Callable

_HEADER, _TYPE_A = 12, b"\0\1"
_ANSWER, _NO_SUCH_NAME = 0x8580, 0x8583


class _Handler(socketserver.DatagramRequestHandler):
    server: "NameServer"

    def handle(self) -> None:
        query = self.rfile.read()
        labels, at = [], _HEADER
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode().lower())
            at += 1 + size
        known = self.server.resolve(".".join(labels))
        addresses = known if query[at + 1 : at + 3] == _TYPE_A else []
        flags = _ANSWER if known else _NO_SUCH_NAME
        reply = query[:2] + struct.pack("!5H", flags, 1, len(addresses), 0, 0)
        reply += query[_HEADER : at + 5]
        for address in addresses:
            # The name is a pointer to the question's.
            reply += struct.pack("!3HIH", 0xC000 + _HEADER, 1, 1, 1, 4) + socket.inet_aton(address)
        self.wfile.write(reply)


class NameServer(socketserver.UDPServer):
    """It is on a free port, which libevent's resolver can be told of but the C library's cannot."""

    def __init__(self, resolve: Callable[[str], list[str]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.resolve = resolve
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
