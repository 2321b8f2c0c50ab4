"""A network camera on this machine, which can be made to fail."""

import itertools
import socket
import threading
import time
from contextlib import suppress

import cv2


class MockCamera:
    """`mode` is "live", "frozen", "black", "hung" or "unplugged". It plays to and fro."""

    def __init__(self, images, fps=20):
        jpegs = [cv2.imencode(".jpg", image)[1].tobytes() for image in (*images, 0 * images[0])]
        self._black, self._jpeg = jpegs.pop(), jpegs[0]
        self._jpegs, self._period_s = itertools.cycle(jpegs + jpegs[-2:0:-1]), 1 / fps
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.setblocking(False)
        self.url, self.mode = f"tcp://127.0.0.1:{self._server.getsockname()[1]}", "live"
        self._clients, self._stop = [], threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        due = time.monotonic()
        while not self._stop.wait(max(0, due - time.monotonic())):
            due = max(due + self._period_s, time.monotonic())
            with suppress(BlockingIOError):
                self._clients.append(self._server.accept()[0])
            if self.mode == "live":
                self._jpeg = next(self._jpegs)
            self._clients = [client for client in self._clients if self._serve(client)]

    def _serve(self, client):
        jpeg = self._black if self.mode == "black" else self._jpeg
        head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
        client.settimeout(1)
        with suppress(OSError):
            if self.mode not in ("hung", "unplugged"):
                client.sendall(head + jpeg + b"\r\n")
            if self.mode != "unplugged":
                return True
        client.close()
        return False

    def close(self):
        self._stop.set()
        self._thread.join()
        for each in (*self._clients, self._server):
            each.close()
