"""Serves the page to this machine only, and there only to whoever has its address."""

from __future__ import annotations

import json
import secrets
import threading
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Iterator

from dms_core.errors import InputError
from dms_tools.live.watcher import Watcher

_HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": (
        "default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline'; "
        "script-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
}


class _Server(ThreadingHTTPServer):
    watcher: Watcher
    secret: str  # It keeps out other users of the machine, and the pages that its browser has open.


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):  # as when the page is closed
            super().handle()

    def log_message(self, *_: Any) -> None:
        """Silent."""

    def _wanted(self) -> str | None:
        secret, slash, name = self.path[1:].partition("/")
        is_ours = slash and secrets.compare_digest(secret.encode(), self.server.secret.encode())
        return name if is_ours else None

    def _send(self, kind: str, content: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        for name, value in {
            **_HEADERS,
            "Content-Type": kind,
            "Content-Length": len(content),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def _refuse(self) -> None:
        self.send_error(
            HTTPStatus.NOT_FOUND, explain="Use the whole address that 'dms live' printed"
        )

    def do_GET(self) -> None:
        name, watcher = self._wanted(), self.server.watcher
        if name == "":
            self._send(
                "text/html; charset=utf-8", Path(__file__).with_name("page.html").read_bytes()
            )
        elif name == "picture":
            self._send("image/jpeg", watcher.picture())
        elif name in ("state", "zones"):
            content = watcher.state if name == "state" else watcher.zones()
            self._send("application/json", json.dumps(content).encode())
        else:
            self._refuse()

    def do_POST(self) -> None:
        if self._wanted() == "look":
            self.server.watcher.look_again()
            self._send("text/plain", b"")
        else:
            self._refuse()


@contextmanager
def serving(watcher: Watcher, port: int) -> Iterator[str]:
    """Yields the page's address."""
    try:
        server = _Server((_HOST, port), _Handler)
    except OSError as error:
        raise InputError(f"cannot serve on port {port}: {error.strerror}") from error
    server.watcher, server.secret = watcher, secrets.token_urlsafe(12)
    threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
    try:
        yield f"http://{_HOST}:{server.server_port}/{server.secret}/"
    finally:
        server.shutdown()
        server.server_close()
