"""The trainer's main loop. It acknowledges a record only once it is on the disk."""

import contextlib
import logging
import math
import queue
import re
import secrets
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from rooflight.device.core.database import StorageError, claim
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.broker import BrokerSettings
from rooflight.device.core.protocol.codec import PROTOCOL, BadMessage, WrongFormat, decode, encode
from rooflight.device.core.protocol.link import Connected, Delivery, Link
from rooflight.device.core.protocol.messages import Hello
from rooflight.device.core.protocol.records import NAME
from rooflight.device.core.protocol.status import TrainerStatus
from rooflight.device.core.protocol.topics import Topics
from rooflight.training.data.store import Store
from rooflight.training.service.monitor import file_token
from rooflight.training.service.trainer.markers import Markers
from rooflight.training.service.trainer.pool import RigTrainerPool
from rooflight.training.service.trainer.receiver import Receiver
from rooflight.training.service.trainer.single_instance import SecondTrainer, SingleInstance

log = logging.getLogger(__name__)
_MAX_QUEUED = 5000
_HEARTBEAT_S = 1.0
_REFUSAL_S = 4.0  # how long the status tells of a refused hello


class Trainer:
    def __init__(self, data: Path, broker: BrokerSettings, lsl: bool = False) -> None:
        self._markers = Markers(broker.lab) if lsl else None
        self._inbox: queue.Queue[Delivery | Connected | None] = queue.Queue()
        self._stopping, self._connected, self._beat_at = False, False, -math.inf
        self._restated_for: list[str] | None = None  # the erasures; None after each connection
        self._disk_problem, self._rollbacks = "", 0
        self._refusal = ("", -math.inf)
        with contextlib.ExitStack() as stack:
            stack.enter_context(claim(data, "trainer"))
            self._store = stack.enter_context(Store(data, create=True))
            self._store_file = file_token(self._store.database.path)
            self._receiver = Receiver(self._store)
            self._instance = SingleInstance(
                broker.lab, self._store.database.identity, self._receiver.run
            )
            topics = Topics(broker.lab)
            self._link = Link(
                broker,
                # Nothing from the status: any account that logs in with a client's id throws that
                # client off.
                client_id=f"trainer-{secrets.token_hex(6)}",
                subscriptions=[
                    topics.rig("+", "record"),
                    topics.rig("+", "hello"),
                    topics.trainer_status,
                ],
                receive=self._receive,
                will=(topics.trainer_status, encode(TrainerStatus(online=False))),
            )
            self._pool = RigTrainerPool(data, self._link)
            self._resources = stack.pop_all()

    def run(self) -> None:
        """Until `stop`. It outlasts broker outages."""
        with self._resources, threadpool_limits(1):
            self._resources.callback(self._link.close)
            self._link.start()
            try:
                while not self._stopping:
                    self._handle(self._next_batch())
            except SecondTrainer:
                self._link.withdraw_will()  # the status is the other's
                raise
            finally:
                self._pool.close()

    def stop(self) -> None:
        """Safe from any thread."""
        self._stopping = True
        self._inbox.put(None)

    def _receive(self, event: Delivery | Connected) -> None:
        if self._inbox.qsize() < _MAX_QUEUED:  # whatever is dropped is sent again
            self._inbox.put(event)

    def _next_batch(self) -> list[Delivery | Connected | None]:
        try:
            first = self._inbox.get(timeout=_HEARTBEAT_S / 2)
        except queue.Empty:
            return []
        return [first, *(self._inbox.get() for _ in range(self._inbox.qsize()))]

    def _handle(self, batch: list[Delivery | Connected | None]) -> None:
        deliveries = [event for event in batch if isinstance(event, Delivery)]
        for delivery in deliveries:
            if delivery.topic == self._link.topics.trainer_status:
                with contextlib.suppress(BadMessage):
                    self._instance.hear(decode(delivery.payload, TrainerStatus), delivery.retained)
        if any(isinstance(event, Connected) for event in batch):
            self._connected, self._restated_for, self._beat_at = True, None, -math.inf
        elif self._link.problem:  # a trainer that was serving will come back with the broker
            self._instance.listen_first()
        if self._instance.may_serve(self._connected):
            self._serve(deliveries)
            if time.monotonic() - self._beat_at >= _HEARTBEAT_S:
                self._beat()

    def _serve(self, deliveries: list[Delivery]) -> None:
        records = []
        try:
            for delivery in deliveries:
                rig, channel = self._link.topics.split(delivery.topic)
                if not re.match(NAME, rig):
                    continue
                if channel == "record" and delivery.payload:
                    records.append((rig, delivery.payload))
                elif channel == "hello" and not delivery.retained:
                    self._greet(rig, delivery)
            if records:
                self._store_records(records)
        except StorageError as error:
            problem = f"{error}; the rigs keep their records until there is room"
            if problem != self._disk_problem:
                log.error("%s", problem)
            self._disk_problem = problem

    def _store_records(self, records: list[tuple[str, bytes]]) -> None:
        with self._store.database.settling_afterwards():  # the learners need not wait for that
            answers = self._receiver.take(records)
            self._pool.nudge(answers)
        for rig, answer in answers.items():
            self._link.publish(self._link.topics.rig(rig, "stored"), encode(answer))
        self._disk_problem = ""
        if self._markers:
            self._markers.send(self._store, self._receiver.taken)

    def _greet(self, rig: str, delivery: Delivery) -> None:
        try:
            hello: Hello = decode(delivery.payload, Hello)
            rig_trainer = self._pool.open(rig)
        except BadMessage as error:
            cause = "is of another release" if isinstance(error, WrongFormat) else "was refused"
            if (refusal := f"rig {rig} {cause}: {error}") != self._refusal[0]:
                log.warning("%s", refusal)
            self._refusal = refusal, time.monotonic()
            return
        welcome = self._receiver.greet(rig, hello, delivery.at)
        # A spare that is switched on must not take the learner from a block that is running.
        twins = self._receiver.presence.twins(rig)
        if hello.card and max(twins, key=lambda each: each.active, default=hello) is hello:
            rig_trainer.follow(hello.block, hello.policy)
        self._link.publish(self._link.topics.rig(rig, "welcome"), encode(welcome))
        if self._markers and hello.card:
            self._markers.open(rig)

    def _beat(self) -> None:
        self._beat_at, receiver = time.monotonic(), self._receiver
        if file_token(path := self._store.database.path) != self._store_file:
            raise RooflightError(
                f"{path} was moved or replaced; start the trainer again, and the rigs will send "
                "whatever it lacks"
            )
        receiver.refresh()
        if receiver.rollbacks != self._rollbacks:  # the learners' places in the store are void
            self._rollbacks = receiver.rollbacks
            self._pool.close()
        if receiver.erasures.fingerprints != self._restated_for:
            self._restated_for = receiver.erasures.fingerprints
            self._pool.restate(self._store.cards.rigs())
        refusal, refused_at = self._refusal
        problems = [
            self._disk_problem,
            *map(receiver.presence.problem, self._pool),
            refusal if self._beat_at - refused_at < _REFUSAL_S else "",
            *receiver.warnings.values(),
        ]
        status = TrainerStatus(
            online=True,
            protocol=PROTOCOL,
            run=receiver.run,
            started=self._instance.started,
            store=self._store.database.identity,
            store_file=self._store_file,
            rigs=receiver.presence.count(),
            stored=receiver.stored,
            rejected=receiver.rejected,
            problem=next(filter(None, problems), ""),
        )
        self._link.publish(self._link.topics.trainer_status, encode(status), retain=True)
