"""Reads the blocks' logs from the store's database, with the operator's corrections to them."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from rooflight.device.core.database import Damaged, Database
from rooflight.device.core.protocol.records import (
    Ended,
    Entry,
    Event,
    Interaction,
    Rating,
    Started,
    Void,
)
from rooflight.training.data.corrections import (
    Correction,
    read_corrections,
    read_voids,
    why_set_aside,
)
from rooflight.training.data.flaws import find_flaw
from rooflight.training.data.history import History, Logged, StoredBlock, Trial, read_trials
from rooflight.training.data.schema import SCHEMA

T = TypeVar("T")
_ENTRY, _LOGGED = msgspec.json.Decoder(Entry), msgspec.json.Decoder(Logged)


class BlockLogs:
    """The part of `Store` that analyses and replays use. It writes nothing."""

    def __init__(self, database: Database) -> None:
        self.database, self._sql = database, database.sql

    def verify(self) -> None:
        """Reads all of it, and raises Damaged unless it is sound."""
        if self._sql.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise Damaged(self.database.path, SCHEMA, "it fails SQLite's integrity check")
        for _ in self._decoded(_ENTRY, self._sql.execute("SELECT payload FROM entries")):
            pass

    def blocks(self, participant: str | None = None) -> list[StoredBlock]:
        """In the order in which they reached the workstation."""
        if participant is None:
            return self._starts("TRUE")
        return self._starts("participant = ?", participant)

    def latest_blocks(self, count: int, not_on: str) -> list[StoredBlock]:
        """The newest first, without those of one rig."""
        latest = (
            "id IN (SELECT id FROM entries INDEXED BY starts WHERE seq = 0 "
            f"AND json_extract(CAST(payload AS TEXT), '$.rig') != ? ORDER BY id DESC LIMIT {count})"
        )
        return self._starts(latest, not_on)[::-1]

    def block(self, block: str) -> StoredBlock | None:
        return next(iter(self._starts("block = ?", block)), None)

    def spec_as_written(self, block: str) -> str:
        """Its JSON, without the defaults of fields that later releases added."""
        query = (
            "SELECT json_extract(CAST(payload AS TEXT), '$.event.spec') FROM entries "
            "WHERE block = ? AND seq = 0"
        )
        return str(self._sql.execute(query, [block]).fetchone()[0])

    def entries(self, block: str) -> list[Entry]:
        """In the order in which they happened."""
        return self.arrivals(block)[0]

    def arrivals(self, block: str, after: int = 0) -> tuple[list[Entry], int]:
        """The entries stored since the mark `after`, in order of `seq`, and the next mark."""
        rows = self._sql.execute(
            "SELECT payload, id FROM entries INDEXED BY arrivals WHERE block = ? AND id > ?",
            [block, after],
        ).fetchall()
        entries = sorted(self._decoded(_ENTRY, rows), key=lambda e: e.seq)
        return entries, max((mark for _, mark in rows), default=after)

    def history(self, block: str) -> History:
        return History(list(self.trials(block)), self.ended(block))

    def trials(self, block: str) -> Iterator[Trial]:
        """In order, without holding a long block in memory."""
        remarks = itertools.chain(self.late_voids(block), self.events(block, Rating, Void))
        return read_trials(self.events(block, Interaction), remarks)

    def late_voids(self, block: str) -> list[Logged]:
        """Those made on the workstation. Having no place in the log, each takes its target's."""
        voids = read_voids(self._sql, block)
        return [Logged(seq, 0.0, Void(seq, reason)) for seq, reason in voids.items()]

    def set_aside(self, block: str) -> str:
        """Why the operator does not want it counted. Empty if they do."""
        return why_set_aside(self._sql, block)

    def corrections(self, participant: str | None = None) -> list[Correction]:
        return read_corrections(self._sql, participant)

    def ended(self, block: str) -> Ended | None:
        entry = self._end(block)
        return entry.event if entry and isinstance(entry.event, Ended) else None

    def _end(self, block: str) -> Logged | None:
        query = (
            "SELECT payload FROM entries INDEXED BY ends WHERE block = ? AND type = 'ended' "
            "ORDER BY seq LIMIT 1"
        )
        return next(self._decoded(_LOGGED, self._sql.execute(query, [block]).fetchall()), None)

    def events(self, block: str, *kinds: type[Event]) -> Iterator[Logged]:
        """The block's entries of these kinds, in order."""
        rows = self._sql.execute(
            "SELECT payload FROM entries WHERE block = ? "
            f"AND type IN ({', '.join('?' * len(kinds))}) ORDER BY seq",
            [block, *(kind.tag() for kind in kinds)],
        )
        return self._decoded(_LOGGED, rows)

    def is_whole(self, block: str) -> bool:
        return not self.flaw(block)

    def flaw(self, block: str) -> str:
        """Why it is not whole. Empty if it is."""
        end = self._end(block)
        return find_flaw(self._sql, block, end.seq if end else None)

    def with_gaps(self) -> list[str]:
        """The blocks that lack an entry from before their latest."""
        query = "SELECT block FROM entries GROUP BY block HAVING count(*) <= max(seq)"
        return [block for (block,) in self._sql.execute(query)]

    def _starts(self, condition: str, *values: str) -> list[StoredBlock]:
        rows = self._sql.execute(
            f"SELECT payload, received FROM entries WHERE seq = 0 AND {condition} ORDER BY +id",
            values,
        ).fetchall()
        blocks = []
        for entry, (_, received) in zip(self._decoded(_ENTRY, rows), rows, strict=True):
            start = entry.event
            assert isinstance(start, Started)
            blocks.append(StoredBlock(start.spec, entry.rig, received, entry.time, start.origin))
        return blocks

    def _decoded(self, decoder: "msgspec.json.Decoder[T]", rows: Iterable[Any]) -> Iterator[T]:
        try:
            for row in rows:
                yield decoder.decode(row[0])
        except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
            raise Damaged(self.database.path, SCHEMA, "a record is garbled") from error
