"""A copy of the data folder as it was at one moment, whatever is writing to it."""

import contextlib
import os
import shutil
import sqlite3
import time
from pathlib import Path

from rooflight.device.core.database import StorageError
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.integrity import log_of
from rooflight.training.data.rebuild import SET_ASIDE
from rooflight.training.data.store import FILE_NAME, Store

# Databases are not copied as files. The demo's journal is a rig's, and no part of the data.
_LEFT_OUT = shutil.ignore_patterns("*.sqlite*", "*.lock", ".*", "demo-rig", f"{SET_ASIDE}*")
# An empty file, named by the time. It stays with the copy when that is restored.
_MARK = "backed-up-"


def back_up(store: Store, target: Path) -> int:
    """`target` becomes a data folder, once the copy has been checked. Returns its blocks' count."""
    target = target.resolve()
    if target.is_relative_to(store.folder.resolve()):
        raise RooflightError(f"{target} is within the data folder; give --out a place outside it")
    if target.exists() and any(target.iterdir()):
        raise RooflightError(
            f"{target} is not empty, and a backup replaces nothing; name a new one"
        )
    store.verify()
    partial = target.with_name(f".{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by one that was killed
    partial.mkdir(mode=0o700, parents=True)
    try:
        (partial / FILE_NAME).touch(mode=0o600)
        with contextlib.closing(sqlite3.connect(partial / FILE_NAME)) as copy:
            store.database.sql.backup(copy)
        # After the store, because a file is in place before any block names it.
        shutil.copytree(store.folder, partial, ignore=_LEFT_OUT, dirs_exist_ok=True)
        (partial / f"{_MARK}{time.strftime('%Y-%m-%d-%H%M')}").touch(mode=0o600)
        with Store(partial) as written:
            written.verify()
            blocks = len(written.blocks())
        # If it is copied over a data folder, this replaces that folder's log, which would not fit.
        log_of(partial / FILE_NAME).touch(mode=0o600)
        for path in (*partial.rglob("*"), partial):
            _flush(path)
        partial.replace(target)
        _flush(target.parent)
    except (sqlite3.OperationalError, shutil.Error) as error:
        raise StorageError(f"cannot write the backup to {target}: {error!s:.200}") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return blocks


def backup_cautions(data: Path) -> list[str]:
    """For a folder that is a backup, or was restored from one. No card can bring these back."""
    return [
        f"This data folder comes from a backup, so it lacks any void, set-aside or drop-out that "
        f"was recorded on the workstation after that. Make those again, then delete {mark.name} "
        "from the folder."
        for mark in sorted(data.glob(f"{_MARK}*"))
    ]


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
