"""A bad link between one device and its broker, on loopback. It understands MQTT's framing."""

import contextlib
import random
import re
import socket
import threading
import time

_PUBLISH = 3
_OWNER = re.compile(rb'"participant":"([\w-]+)","block":"([\w-]+)"')


class Wire:
    def __init__(self, broker_port, seed):
        self.silent = False  # carries nothing, and tells neither end
        self.muddled = False  # repeats, reorders and replays messages
        self.policy_owners = {}  # hash -> (participant, block), of every bundle carried
        self.carried_at = {}  # channel -> when a message on it last passed
        self._broker_port, self._rng = broker_port, random.Random(seed)
        self._old = {}
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"mqtt://127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with contextlib.suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                device, _ = self._server.accept()
                try:
                    broker = socket.create_connection(("127.0.0.1", self._broker_port))
                except OSError:
                    device.close()
                    continue
                for name, ends in ("up", (device, broker)), ("down", (broker, device)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=[name, *ends], daemon=True).start()

    def _carry(self, direction, source, target):
        held, old = [], self._old.setdefault(direction, [])
        with contextlib.suppress(OSError, IndexError), source.makefile("rb") as stream:
            while True:
                packet, body = _read_packet(stream)
                if self.silent:
                    continue
                packets = [packet]
                if packet[0] >> 4 == _PUBLISH:
                    self._note(body)
                    if self._rng.random() < 0.02:
                        old.append(packet)
                    held.append(packet)
                    packets = self._release(held, old)
                target.sendall(b"".join(packets))
        while self.silent:
            time.sleep(0.05)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
        source.close()

    def _release(self, held, old):
        rng = self._rng
        if self.muddled and rng.random() < 0.5:
            return []
        packets = held[:]
        held.clear()
        if self.muddled:
            packets += rng.sample(packets, 1) + rng.sample(old, min(1, len(old)))
            rng.shuffle(packets)
        return packets

    def _note(self, body):
        topic = body[2 : 2 + int.from_bytes(body[:2])].decode()
        channel = topic.rpartition("/")[2]
        self.carried_at[channel] = time.monotonic()
        if channel == "policy":
            owner = tuple(part.decode() for part in _OWNER.search(body).groups())
            self.policy_owners[body[-64:].decode()] = owner


def _read_packet(stream):
    head, length, shift = stream.read(1), 0, 0
    while True:
        byte = stream.read(1)[0]  # IndexError at the end of the stream
        head += bytes([byte])
        length, shift = length | (byte & 127) << shift, shift + 7
        if byte < 128:
            break
    body = stream.read(length)
    if len(body) < length:
        raise IndexError
    return head + body, body
