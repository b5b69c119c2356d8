"""An erasure within the store's tables."""

import sqlite3
import time
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from rooflight.device.core.database import Database
from rooflight.device.core.protocol.messages import Erasures
from rooflight.device.core.protocol.redaction import fingerprint, redact, redact_text
from rooflight.training.data.schema import PERSONAL_TABLES


def read_erased(sql: sqlite3.Connection) -> list[str]:
    return [each for (each,) in sql.execute("SELECT fingerprint FROM erased")]


def read_erasures(database: Database) -> Erasures:
    """What each card must carry out."""
    imported = [block for (block,) in database.sql.execute("SELECT block FROM imported")]
    return Erasures(database.identity, read_erased(database.sql), imported)


def refuse(sql: sqlite3.Connection, fingerprints: Iterable[str]) -> None:
    """Take no more of these people's records. Call it, and the next, within a write."""
    rows = [(each, time.time()) for each in fingerprints]
    sql.executemany("INSERT OR IGNORE INTO erased VALUES (?, ?)", rows)


def erase_rows(sql: sqlite3.Connection, participant: str) -> None:
    erased = {fingerprint(participant)}
    refuse(sql, erased)
    for table in PERSONAL_TABLES:
        sql.execute(f"DELETE FROM {table} WHERE participant = ?", [participant])
    # The row stays, or whoever sat there before would seem to be back.
    sql.execute("UPDATE seats SET participant = NULL WHERE participant = ?", [participant])
    # Where one person's code can stand in what is kept about another.
    free_text: list[tuple[str, str, Callable[[Any, set[str]], object]]] = [
        ("entries", "payload", redact),
        ("rejected", "payload", _redact_rejected),
        ("rejected", "reason", redact_text),
        ("answers", "answer", redact_text),
        ("corrections", "reason", redact_text),
        ("participants", "dropped", redact_text),
        ("participants", "consent_form", redact_text),
    ]
    for table, column, edit in free_text:
        query = (
            f"SELECT rowid, {column} FROM {table} "
            f"WHERE instr(lower({column}), ?) AND typeof({column}) IN ('text', 'blob')"
        )
        for row, before in sql.execute(query, [participant.lower()]):
            if (after := edit(before, erased)) != before:
                sql.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [after, row])


def _redact_rejected(payload: bytes, erased: set[str]) -> bytes:
    """One that is not even JSON may hold the code anywhere."""
    payload = redact(payload, erased)
    try:
        msgspec.json.decode(payload)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return redact_text(payload.decode("latin-1"), erased).encode("latin-1")
    return payload
