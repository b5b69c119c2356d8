"""The device's own copy of everything. An entry is on its disk before it is sent."""

import contextlib
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Literal

from rooflight.device.core.database import Database, StorageError
from rooflight.device.core.protocol.codec import digest, encode
from rooflight.device.core.protocol.messages import Erasures, Holding
from rooflight.device.core.protocol.records import BlockSpec, Entry, Interaction, with_store
from rooflight.device.core.protocol.redaction import fingerprint, redact
from rooflight.device.runtime.journal_erasure import erase_rows
from rooflight.device.runtime.journal_schema import SCHEMA

FILE_NAME = "journal.sqlite"
_SD_CARD_ID = Path("/sys/block/mmcblk0/device/cid")
# Given up when the disk fills, so that the interaction just finished can still be written.
_RESERVE_BYTES = 1200 * 1024
# It is random, so that a file system cannot compress it away, but must not spell anyone's code.
_NO_TEXT = bytes(byte | 0x80 for byte in range(256))

# The interaction under way, the newest policy, the last that ran to the end, the block's first,
# and the block's start on the monotonic clock since a reboot.
Slot = Literal["draft", "installed", "confirmed", "first", "origin"]


class Journal:
    """A write that fails sets `problem` instead of raising.

    Its entry waits in memory, and is sent from there, so the trainer can save what the card cannot.
    """

    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / FILE_NAME, SCHEMA)
        self.problem = ""
        self._sql = self.database.sql
        self._reserve = folder / "reserve"
        self._unwritten: dict[int, tuple[Entry, bytes]] = {}  # by the id that each will have
        self._unmarked: dict[int, str] = {}  # id -> the store that has it; the card does not say so
        (self._last_id,) = self._sql.execute("SELECT ifnull(max(id), 0) FROM entries").fetchone()
        self._recount()
        # A clone has the same identity, but is on another card or in another folder.
        medium = _SD_CARD_ID.read_text() if _SD_CARD_ID.exists() else ""
        self.card = digest(f"{self.database.identity} {medium} {folder.resolve()!r}".encode())[:12]

    @property
    def saved(self) -> bool:
        """Whether every entry is on the card's disk or on the trainer's."""
        return self._unwritten.keys() <= self._unmarked.keys()

    def append(self, entry: Entry) -> None:
        self._last_id += 1
        payload = redact(encode(entry), self._erased.get(entry.store, ()))
        self._unwritten[self._last_id] = entry, payload
        self.backlog += 1
        self.flush()

    def flush(self) -> None:
        if not (self._unwritten or self._unmarked):
            return
        with self._noting_failure():
            # Marks need not be durable: at worst their entries are sent again.
            with self.database.write(durable=bool(self._unwritten)) as sql:
                for row, (entry, payload) in self._unwritten.items():
                    owner = [entry.block, entry.participant]
                    sql.execute(
                        "INSERT INTO entries VALUES (?, ?, ?, 0, ?)", [row, *owner, payload]
                    )
                    sql.execute(
                        "INSERT OR IGNORE INTO blocks VALUES (?, ?, ?)", [*owner, entry.store]
                    )
                    if isinstance(entry.event, Interaction):
                        sql.execute("DELETE FROM slots WHERE name = 'draft'")
                for row, store in self._unmarked.items():
                    sql.execute("UPDATE entries SET stored = 1 WHERE id = ?", [row])
                    _give_block(sql, row, store)
            self._unwritten.clear()
            self._unmarked.clear()

    def make_ready(self) -> None:
        """Raises unless all is written and there is room to go on."""
        self.flush()
        try:
            if not self._reserve.exists() or self._reserve.stat().st_size < _RESERVE_BYTES:
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES).translate(_NO_TEXT))
        except OSError as error:
            self._fail(f"cannot write to {self._reserve.parent}: {error.strerror}")
            raise StorageError(self.problem) from error
        if self._unwritten:
            raise StorageError(self.problem)
        self.problem = ""

    def put(self, slot: Slot, spec: BlockSpec, payload: bytes) -> None:
        # A policy can be sent again, and the next draft's commit makes it durable anyway.
        with self._noting_failure(), self.database.write(durable=slot == "draft") as sql:
            row = [slot, spec.block, spec.participant, payload]
            sql.execute("INSERT OR REPLACE INTO slots VALUES (?, ?, ?, ?)", row)

    def get(self, slot: Slot, block: str) -> bytes | None:
        query = "SELECT payload FROM slots WHERE name = ? AND block = ?"
        row = self._sql.execute(query, [slot, block]).fetchone()
        return row[0] if row else None

    def store_of(self, block: str) -> str | None:
        """The data folder that planned it, or else the first that took any of it."""
        row = None
        with self._noting_failure():
            row = self._sql.execute("SELECT store FROM blocks WHERE block = ?", [block]).fetchone()
        return row[0] if row else None

    def has_block(self, block: str) -> bool:
        query = "SELECT 1 FROM entries WHERE block = ?"
        return self._sql.execute(query, [block]).fetchone() is not None

    def latest_block(self) -> Iterator[bytes]:
        rows = self._sql.execute(
            "SELECT payload FROM entries "
            "WHERE block = (SELECT block FROM entries ORDER BY id DESC LIMIT 1) ORDER BY id"
        )
        return (payload for (payload,) in rows)

    def newest_first(self, block: str) -> Iterator[bytes]:
        query = "SELECT payload FROM entries WHERE block = ? ORDER BY id DESC"
        with contextlib.closing(self._sql.execute(query, [block])) as rows:
            yield from (payload for (payload,) in rows)

    def unstored(self, after: int, limit: int) -> list[tuple[int, bytes]]:
        query = "SELECT id, payload FROM entries WHERE NOT stored AND id > ? ORDER BY id LIMIT ?"
        rows = []
        with self._noting_failure():
            rows = self._sql.execute(query, [after, limit + len(self._unmarked)]).fetchall()
        rows += [(row, payload) for row, (_, payload) in self._unwritten.items() if row > after]
        return [each for each in rows if each[0] not in self._unmarked][:limit]

    def mark_stored(self, ids: Collection[int], store: str) -> None:
        """`ids` came from `unstored`."""
        self._unmarked |= dict.fromkeys(ids, store)
        self.backlog -= len(ids)
        self.flush()

    def holdings(self, after: str, limit: int) -> list[Holding]:
        """Of the blocks whose names come next after `after`."""
        query = """
            SELECT block, store, (
                SELECT count(*) FROM entries WHERE block = b.block AND id <= (
                    SELECT id FROM entries WHERE block = b.block AND stored ORDER BY id DESC LIMIT 1
                )
            ) FROM blocks AS b WHERE block > ? ORDER BY block LIMIT ?
        """
        with self._noting_failure():
            return [Holding(*row) for row in self._sql.execute(query, [after, limit])]
        return []

    def mark_unstored(self, lacking: Mapping[str, int]) -> bool:
        """Each block's entries from the `seq` that is given. Returns whether that was written."""
        if not lacking:
            return True
        query = (
            "UPDATE entries SET stored = 0 WHERE id IN "
            "(SELECT id FROM entries WHERE block = ? ORDER BY id LIMIT -1 OFFSET ?)"
        )
        with self._noting_failure():
            with self.database.write(durable=False) as sql:
                sql.executemany(query, lacking.items())
            self._recount()
            return True
        return False

    def erase(self, erasures: Erasures) -> None:
        """Raises StorageError if any of their bytes may remain."""
        if not (erased := frozenset(erasures.fingerprints)):
            return
        for row, (entry, payload) in list(self._unwritten.items()):
            if erasures.reach(entry.block, entry.store):
                self._unwritten[row] = entry, redact(payload, erased)
                if fingerprint(entry.participant) in erased:
                    del self._unwritten[row]
        try:
            with self.database.write() as sql:
                changed = erase_rows(sql, erasures)
        finally:
            self._recount()
        # Also if nothing changed: a crash may have come between the delete and the scrub.
        self.database.scrub(rebuild=changed)

    def _recount(self) -> None:
        unstored = {row for (row,) in self._sql.execute("SELECT id FROM entries WHERE NOT stored")}
        self.backlog = len((unstored | self._unwritten.keys()) - self._unmarked.keys())
        self._erased: dict[str | None, set[str]] = {}
        for store, erased in self._sql.execute("SELECT store, fingerprint FROM erased"):
            for owner in store, None:  # every folder's erasures reach a block that has none
                self._erased.setdefault(owner, set()).add(erased)

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (StorageError, sqlite3.DatabaseError) as error:
            self._fail(str(error))

    def _fail(self, cause: str) -> None:
        self.problem = f"{cause}; free some space on the device's disk, then resume"
        with contextlib.suppress(OSError):
            self._reserve.unlink()


def _give_block(sql: sqlite3.Connection, row: int, store: str) -> None:
    """If that entry's block has no data folder, it gets this one, and all its entries say so."""
    its_block = "block = (SELECT block FROM entries WHERE id = ?)"
    query = f"UPDATE blocks SET store = ? WHERE store IS NULL AND {its_block}"
    if sql.execute(query, [store, row]).rowcount:
        rows = sql.execute(f"SELECT id, payload FROM entries WHERE {its_block}", [row])
        named = [(with_store(payload, store), each) for each, payload in rows]
        sql.executemany("UPDATE entries SET payload = ? WHERE id = ?", named)
