"""The trainer's answers to the rigs' records and hellos, apart from how they travel."""

import itertools
import logging
import secrets
import time
from collections.abc import Sequence

from rooflight.device.core.protocol.codec import digest
from rooflight.device.core.protocol.messages import (
    Hello,
    Holding,
    Stamp,
    Stored,
    Welcome,
    holdings_digest,
)
from rooflight.training.data.intake import take_in
from rooflight.training.data.store import Store
from rooflight.training.service.trainer.offsets import RigOffsets
from rooflight.training.service.trainer.presence import RigPresence

log = logging.getLogger(__name__)
_MAX_DIGESTS = 1000
_STRANGER = (
    "rig {} has records for another data folder, and keeps them; run the trainer with that "
    "folder, or `rooflight data import` the rig's journal here"
)
_DIVERGED = (
    "rig {} sent entries that contradict block {}, which are kept aside; its card was restored, "
    "cloned or lost some writes"
)


class Receiver:
    """Its methods raise StorageError if the store cannot be written, and then confirm nothing."""

    def __init__(self, store: Store) -> None:
        self._store, self.run = store, secrets.token_hex(6)
        self.presence, self._offsets = RigPresence(), RigOffsets(store)
        self.taken = range(0)  # the ids of the entries that `take` last added
        self.erasures = store.erasures()
        self.stored = self.rejected = 0
        self.warnings: dict[str, str] = {}  # by rig
        self._serials = itertools.count()
        self.rollbacks = self._newest = 0

    def take(self, records: Sequence[tuple[str, bytes]]) -> dict[str, Stored]:
        """Stores (rig, payload) pairs, and returns each rig's answer."""
        self._notice_rollback()
        for rig in {rig for rig, _ in records}:
            self._offsets.log(rig)
        before, intake = self._newest, take_in(self._store, records)
        self._notice_rollback()
        self.taken = range(before + 1, self._newest + 1)
        self.stored += intake.stored
        self.rejected += intake.rejected - intake.rejected_before
        answers: dict[str, Stored] = {}
        for rig, payload in records:
            answer = answers.setdefault(rig, Stored(self._store.database.identity, self.run))
            declined = payload in intake.declined
            listed = answer.declined if declined else answer.digests
            if len(listed) < _MAX_DIGESTS:  # the rest are sent again
                listed.append(digest(payload))
                if block := intake.diverged.get(payload):
                    answer.diverged[digest(payload)] = block
                    self._warn(rig, _DIVERGED.format(rig, block))
            if declined:
                self._warn(rig, _STRANGER.format(rig))
        return answers

    def greet(self, rig: str, hello: Hello, heard_at: float | None = None) -> Welcome:
        """`heard_at` is when it came, if that was over a network."""
        if hello.card is None:
            return Welcome(run=hello.run)
        if heard_at and hello.clock and hello.heard and hello.heard.trainer == self.run:
            self._offsets.hear(rig, hello.heard.sent_at, hello.clock, heard_at)
        stamp = Stamp(self.run, next(self._serials), time.monotonic())
        self.presence.mark(rig, hello, stamp)
        self._store.cards.note(rig, hello.erasures, hello.card)
        if hello.erasures != self.erasures.digest or hello.holdings:
            self.refresh()  # the rig may have heard of an erasure before we have
        erased = hello.erasures == self.erasures.digest
        holdings = hello.holdings if erased else []  # or it would send back what was erased
        gaps = {each.block: self._first_lacking(each) for each in holdings}
        return Welcome(
            run=hello.run,
            erase=None if erased else self.erasures,
            stamp=stamp,
            problem=self.presence.problem(rig),
            rollbacks=self.rollbacks,
            checked=holdings_digest(holdings) if holdings else None,
            lacking={block: seq for block, seq in gaps.items() if seq is not None},
        )

    def refresh(self) -> None:
        """Other processes erase, import and restore."""
        self.erasures = self._store.erasures()
        self._notice_rollback()

    def _notice_rollback(self) -> None:
        query = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'"
        (newest,) = self._store.database.sql.execute(query).fetchone()
        self.rollbacks += newest < self._newest
        self._newest = newest

    def _first_lacking(self, holding: Holding) -> int | None:
        if holding.store is None or not self.erasures.reach(holding.block, holding.store):
            return None
        sql, first = self._store.database.sql, [holding.block, holding.entries]
        among = "FROM entries WHERE block = ? AND seq < ?"
        if sql.execute(f"SELECT count(*) {among}", first).fetchone()[0] == holding.entries:
            return None
        held = {seq for (seq,) in sql.execute(f"SELECT seq {among}", first)}
        return next(seq for seq in itertools.count() if seq not in held)

    def _warn(self, rig: str, warning: str) -> None:
        if self.warnings.get(rig) != warning:
            log.warning("%s", warning)
        self.warnings[rig] = warning
