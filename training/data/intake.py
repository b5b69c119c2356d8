"""Puts records into the store exactly once, and keeps aside any that cannot be used."""

import logging
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.codec import MAX_MESSAGE_BYTES, BadMessage, decode, digest
from rooflight.device.core.protocol.records import Entry, Interaction
from rooflight.device.core.protocol.redaction import fingerprint, redact, same_record
from rooflight.training.data.course import Courses, other_course
from rooflight.training.data.fit import check_fit
from rooflight.training.data.history import StoredBlock
from rooflight.training.data.store import Store

log = logging.getLogger(__name__)
# Finds whose record it was even if it cannot be parsed, so that erasure reaches it too.
_PARTICIPANT = re.compile(rb'"participant"\s*:\s*"([\w-]{1,40})"')


@dataclass
class Intake:
    stored: int = 0
    duplicates: int = 0
    rejected: int = 0
    rejected_before: int = 0  # how many of those were kept aside already
    erased: int = 0
    declined: set[bytes] = field(default_factory=set)  # they belong to another data folder
    diverged: dict[bytes, str] = field(default_factory=dict)  # record -> the block it contradicts


def take_in(
    store: Store, records: Iterable[tuple[str | None, bytes]], total: Intake | None = None
) -> Intake:
    """Store (rig, payload) pairs in one durable commit. The rig is None where it is not known.

    Once this returns, all but the declined may be acknowledged. The counts are added to `total`.
    """
    with store.database.write():
        batch = _Batch(store, total or Intake())
        for rig, payload in records:
            batch.add(rig, payload)
    return batch.result


class _Batch:
    def __init__(self, store: Store, result: Intake) -> None:
        self.store, self.sql, self.result = store, store.database.sql, result
        self._blocks: dict[str, StoredBlock | None] = {}
        self._courses = Courses(self.sql)
        self._erased = frozenset(store.erased())

    def add(self, rig: str | None, original: bytes) -> None:
        payload = redact(original, self._erased)
        try:
            entry: Entry = decode(payload, Entry)
            erased = self._erased and fingerprint(entry.participant) in self._erased
            if self._belongs_elsewhere(entry):
                # A code that was erased here is someone else's there, and cannot be told apart.
                if rig is not None or erased:
                    self.result.declined.add(original)
                    return
                self.sql.execute("INSERT INTO imported VALUES (?)", [entry.block])
            if erased:
                self.result.erased += 1
                return
            if rig not in (None, entry.rig) and not self.store.cards.renamed(entry.rig, rig):
                raise BadMessage(f"it came from rig {rig} but names rig {entry.rig}")
            self._check(entry)
            if not self._insert(entry, payload):
                self.result.diverged[original] = entry.block
                for stray in (payload, *self._courses.disown(entry)):
                    self._reject(rig or "", stray, other_course(entry.block))
        except BadMessage as error:
            self._reject(rig or "", payload, str(error))

    def _insert(self, entry: Entry, payload: bytes) -> bool:
        """False if it belongs to another course of its block."""
        if not self._courses.extends(entry):
            if (stored := self._courses.payload(entry.block, entry.seq)) is not None:
                self.result.duplicates += (same := same_record(stored, payload))
                return same
            if not self._courses.fits(entry):
                return False
        row = [entry.block, entry.seq, entry.participant, entry.event.tag(), time.time(), payload]
        self.sql.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        self.sql.execute("DELETE FROM rejected WHERE digest = ?", [digest(payload)])
        self._courses.note_added(entry)
        self.result.stored += 1
        if entry.seq == 0:
            del self._blocks[entry.block]
            self._recheck_early_arrivals(entry.block)
        return True

    def _recheck_early_arrivals(self, block: str) -> None:
        query = "SELECT id, payload FROM entries WHERE block = ? AND seq > 0"
        for row_id, payload in self.sql.execute(query, [block]).fetchall():
            entry: Entry = decode(payload, Entry)
            try:
                self._check(entry)
            except BadMessage as error:
                self.sql.execute("DELETE FROM entries WHERE id = ?", [row_id])
                self._reject(entry.rig, payload, str(error))

    def _block(self, name: str) -> StoredBlock | None:
        if name not in self._blocks:
            self._blocks[name] = self.store.block(name)
        return self._blocks[name]

    def _belongs_elsewhere(self, entry: Entry) -> bool:
        """Importing a block makes it ours, wherever it was planned."""
        if entry.store in (None, self.store.database.identity):
            return False
        query = "SELECT 1 FROM imported WHERE block = ?"
        return self.sql.execute(query, [entry.block]).fetchone() is None

    def _check(self, entry: Entry) -> None:
        if (block := self._block(entry.block)) is None:
            return  # checked when its start arrives
        if (entry.participant, entry.rig) != (block.spec.participant, block.rig):
            raise BadMessage(f"block {entry.block} belongs to another participant or rig")
        if isinstance(entry.event, Interaction):
            try:
                scenario = self.store.files.scenario(block.spec.scenario)
            except RooflightError:
                return  # a missing scenario file is no reason to turn data away
            check_fit(entry.event, scenario)

    def _reject(self, rig: str, payload: bytes, reason: str) -> None:
        kept = payload[:MAX_MESSAGE_BYTES]
        named = _PARTICIPANT.search(kept)
        participant = named[1].decode() if named else None
        if participant and self.store.is_erased(participant):
            self.result.erased += 1
            return
        added = self.sql.execute(
            "INSERT OR IGNORE INTO rejected VALUES (?, ?, ?, ?, ?, ?)",
            [digest(payload), rig, participant, reason, time.time(), kept],
        )
        self.result.rejected += 1
        self.result.rejected_before += not added.rowcount
        if added.rowcount:
            log.warning("kept a record from %s aside: %s", rig or "a journal", reason)
