"""Tells systemd that the device is up, and that its loop is still turning."""

import os
import socket
import time


class Watchdog:
    """Does nothing unless systemd started this process."""

    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self._pinged_at = time.monotonic()
        self._notify(b"READY=1")

    def ping(self) -> None:
        if time.monotonic() - self._pinged_at >= 1:
            self._pinged_at = time.monotonic()
            self._notify(b"WATCHDOG=1")

    def _notify(self, state: bytes) -> None:
        if self._address:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
                sock.sendto(state, self._address.replace("@", "\0", self._address[0] == "@"))
