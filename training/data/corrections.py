"""The log of what the operator mended or overruled. It only grows, and no card holds it."""

import sqlite3
import time
from typing import Literal, NamedTuple

from rooflight.device.core.protocol.records import MAX_TEXT
from rooflight.device.core.protocol.redaction import redact_text
from rooflight.training.data.erased import read_erased

What = Literal[
    "voided",
    "set aside",
    "given up",
    "block reinstated",
    "dropped out",
    "reinstated",
    "moved",
    "skipped",
    "began early",
]
_GIVEN_UP = "the operator gave it up"


class Correction(NamedTuple):
    participant: str
    what: What
    block: str | None
    seq: int | None  # of the interaction that was voided
    reason: str
    made: float  # in seconds since 1970


def add_correction(
    sql: sqlite3.Connection,
    participant: str,
    what: What,
    reason: str,
    block: str | None = None,
    seq: int | None = None,
) -> str:
    """Call it within a write. Returns the reason as it is kept."""
    reason = redact_text(reason.strip()[:MAX_TEXT], read_erased(sql))
    row = [participant, what, block, seq, reason, time.time()]
    sql.execute("INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
    return reason


def read_corrections(sql: sqlite3.Connection, participant: str | None) -> list[Correction]:
    query = (
        f"SELECT {', '.join(Correction._fields)} FROM corrections "
        "WHERE participant = coalesce(?, participant) ORDER BY id"
    )
    return [Correction(*row) for row in sql.execute(query, [participant])]


def read_voids(sql: sqlite3.Connection, block: str) -> dict[int, str]:
    query = "SELECT seq, reason FROM corrections WHERE block = ? AND what = 'voided'"
    return dict(sql.execute(query, [block]))


def why_set_aside(sql: sqlite3.Connection, block: str) -> str:
    query = (
        "SELECT what, reason FROM corrections WHERE block = ? "
        "AND what IN ('set aside', 'given up', 'block reinstated') ORDER BY id DESC LIMIT 1"
    )
    for what, reason in sql.execute(query, [block]).fetchall():
        done = _GIVEN_UP if what == "given up" else "the operator set it aside"
        return "" if what == "block reinstated" else done + f" ({reason})" * bool(reason)
    # Version 1 kept only this flag, and a recovered block has no more.
    query = "SELECT 1 FROM study_blocks WHERE block = ? AND abandoned"
    return _GIVEN_UP if sql.execute(query, [block]).fetchall() else ""
