"""The embedded broker. It has no passwords, so it listens on loopback only."""

import asyncio
import contextlib
import logging
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future

from amqtt.broker import Broker

from device.errors import RooflightError

_LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((_LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def embedded_broker(port: int | None = None) -> Iterator[str]:
    """Yields its URL."""
    port = port or free_port()
    for name in ("amqtt", "transitions"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    config = {
        "listeners": {"default": {"type": "tcp", "bind": f"{_LOOPBACK}:{port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def serve() -> None:
        done = asyncio.Event()
        try:
            broker = Broker(config)
            await broker.start()
        except Exception as error:
            cause = error.__cause__ or error
            started.set_exception(RooflightError(f"cannot listen on port {port}: {cause}"))
            return
        started.set_result((asyncio.get_running_loop(), done))
        await done.wait()
        await broker.shutdown()

    thread = threading.Thread(target=asyncio.run, args=[serve()], name="broker", daemon=True)
    thread.start()
    loop, done = started.result()
    try:
        yield f"mqtt://{_LOOPBACK}:{port}"
    finally:
        loop.call_soon_threadsafe(done.set)
        thread.join(timeout=3)
