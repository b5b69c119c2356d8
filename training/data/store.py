"""A data folder: its database, its files, and who is in it. Several processes may have it open."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from rooflight.device.core.database import Damaged, Database, is_damage
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.files import replace_file
from rooflight.device.core.protocol.messages import Erasures
from rooflight.device.core.protocol.redaction import fingerprint
from rooflight.training.data.cards import Cards
from rooflight.training.data.erased import erase_rows, read_erased, read_erasures
from rooflight.training.data.files import FrozenFiles
from rooflight.training.data.history import StoredBlock
from rooflight.training.data.logs import BlockLogs
from rooflight.training.data.schema import PERSONAL_TABLES, SCHEMA

FILE_NAME = "store.sqlite"
IDENTITY_FILE = "identity"  # the folder's id, for when the store is past reading


class Rejected(NamedTuple):
    rig: str
    reason: str
    received: float
    payload: bytes


class Store(BlockLogs):
    def __init__(self, data: Path, create: bool = False) -> None:
        if not create and not (data / FILE_NAME).exists():
            raise RooflightError(f"{data} holds no Rooflight data; check --data")
        super().__init__(Database(data / FILE_NAME, SCHEMA))
        self.folder, self.files = data, FrozenFiles(data)
        self.cards = Cards(self.database)
        with contextlib.suppress(OSError):  # the disk may be full
            noted, identity = data / IDENTITY_FILE, self.database.identity.encode()
            if not noted.exists() or noted.read_bytes() != identity:
                replace_file(noted, identity)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        # Damage within the file shows only when that part is read.
        if is_damage(error):
            raise Damaged(self.database.path, SCHEMA, error) from error

    def close(self) -> None:
        self.database.close()

    def codes(self) -> list[str]:
        """Everyone of whom anything is held."""
        held = " UNION ".join(f"SELECT participant FROM {table}" for table in PERSONAL_TABLES)
        return [code for (code,) in self._sql.execute(held) if code]

    def find_block(self, participant: str, block: str | None = None) -> StoredBlock:
        """The block that a user means. They need name it only if the participant has several."""
        blocks = self.blocks(participant)
        if not blocks:
            raise RooflightError(f"{self.folder} holds no participant {participant!r}")
        named = [stored for stored in blocks if block in (None, stored.spec.block)]
        if len(named) != 1:
            choices = ", ".join(f"{b.spec.block} ({b.label})" for b in blocks)
            raise RooflightError(f"choose one of {participant}'s blocks with --block: {choices}")
        return named[0]

    def bundles(self, participant: str) -> Path:
        """Where `rooflight retrain` puts their bundles, so that erasure can find them."""
        return self.folder / "bundles" / participant

    def rejected(self) -> list[Rejected]:
        rows = self._sql.execute("SELECT rig, reason, received, payload FROM rejected")
        return [Rejected(*row) for row in rows]

    def erased(self) -> list[str]:
        """The fingerprints of everyone erased."""
        return read_erased(self._sql)

    def is_erased(self, participant: str) -> bool:
        query = "SELECT 1 FROM erased WHERE fingerprint = ?"
        return self._sql.execute(query, [fingerprint(participant)]).fetchone() is not None

    def erase(self, participant: str) -> None:
        """Remove their bytes from the database, and refuse their records from now on."""
        with self.database.write() as sql:
            erase_rows(sql, participant)
        self.database.scrub()

    def erasures(self) -> Erasures:
        return read_erasures(self.database)
