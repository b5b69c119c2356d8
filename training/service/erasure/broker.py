"""Takes an erasure to the rigs that are online and to the broker, with or without a trainer."""

import contextlib
import queue
import secrets
import time
from collections.abc import Iterator

from rooflight.device.core.protocol.broker import BrokerSettings
from rooflight.device.core.protocol.codec import PROTOCOL, BadMessage, decode, encode
from rooflight.device.core.protocol.link import Connected, Delivery, Link
from rooflight.device.core.protocol.messages import Hello, Welcome
from rooflight.device.core.protocol.topics import Topics
from rooflight.training.data.store import Store
from rooflight.training.service.operator import Operator, Unreachable

_RIGS_S = 30.0  # a rig with someone else in the seat waits for a gap between interactions
_SWEEPS = 3

Inbox = queue.Queue[Delivery | Connected]


def tell_rigs(store: Store, broker: BrokerSettings) -> set[str]:
    """Does the trainer's part for the rigs that are online. Returns those that have obeyed."""
    with Operator(broker) as operator:
        if operator.trainer.online and operator.trainer.store != store.database.identity:
            raise Unreachable(f"the broker at {broker.url} serves another data folder just now")
        online = {
            rig
            for rig, status in operator.devices.items()
            if status.online and status.protocol == PROTOCOL
        }
    waiting, obeyed = online & store.cards.rigs().keys(), set()
    erasures, deadline = store.erasures(), time.monotonic() + _RIGS_S
    with _listening(broker) as (link, inbox):
        while waiting and (left := deadline - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty, BadMessage):
                event = inbox.get(timeout=left)
                if isinstance(event, Connected) or event.retained:
                    continue
                rig, channel = link.topics.split(event.topic)
                if channel != "hello" or rig not in waiting:
                    continue
                hello: Hello = decode(event.payload, Hello)
                if hello.card is None:
                    continue
                store.cards.note(rig, hello.erasures, hello.card)
                if hello.erasures != erasures.digest:
                    welcome = Welcome(run=hello.run, erase=erasures)
                    link.publish(link.topics.rig(rig, "welcome"), encode(welcome))
                    continue
                waiting.remove(rig)
                if store.cards.rigs()[rig]:  # one card does not speak for another of the same name
                    obeyed.add(rig)
    return obeyed


def clear_retained(broker: BrokerSettings, participant: str) -> None:
    """A broker that refuses a message does not say so, so each sweep is checked by another."""
    mention = b'"participant":"%s"' % participant.encode()
    for _ in range(_SWEEPS):
        with _listening(broker) as (link, inbox):
            topics = []
            while isinstance(event := inbox.get(), Delivery):  # the retained ones come first
                ours = event.topic.startswith(f"{link.topics.root}/")
                if ours and event.retained and mention in event.payload:
                    topics.append(event.topic)
            if not topics:
                return
            for topic in topics:
                link.publish(topic, b"", retain=True)
    raise Unreachable(f"the broker at {broker.url} still keeps {', '.join(topics)}")


@contextlib.contextmanager
def _listening(broker: BrokerSettings) -> Iterator[tuple[Link, Inbox]]:
    inbox: Inbox = queue.Queue()
    everything = f"{Topics(broker.lab).root}/#"
    link = Link(broker, f"eraser-{secrets.token_hex(4)}", [everything], inbox.put)
    with contextlib.closing(link):
        link.start()
        if not link.wait_until_connected():
            raise Unreachable(link.problem)
        yield link, inbox
