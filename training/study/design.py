"""The store's copy of a study file, which real data freezes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from device.errors import RooflightError
from training.store.files import frozen_name
from training.store.store import Store
from training.study.file import Study

_FREE_TO_CHANGE = ("title", "participants", "consent_form")


def stored_studies(store: Store) -> dict[tuple[str, bool], Study]:
    """By name and whether the people are simulated. Their files are the store's copies."""
    rows = store.database.sql.execute("SELECT study, simulated, design FROM studies")
    decoder = msgspec.json.Decoder(Study, dec_hook=lambda _, name: store.files.folder / name)
    return {(name, bool(simulated)): decoder.decode(design) for name, simulated, design in rows}


def keep_design(store: Store, study: Study, simulated: bool) -> None:
    """Call it within a write."""
    design = msgspec.json.encode(study, enc_hook=store.files.freeze).decode()
    row = [study.name, simulated, design]
    store.database.sql.execute("INSERT OR REPLACE INTO studies VALUES (?, ?, ?)", row)


def changes(store: Store, study: Study, simulated: bool) -> list[str]:
    """How it differs from the study that its participants so far were enrolled in."""
    query = (
        "SELECT design FROM studies JOIN participants USING (study, simulated) "
        "WHERE study = ? AND simulated = ?"
    )
    row = store.database.sql.execute(query, [study.name, simulated]).fetchone()
    if row is None:
        return []
    # Read through the struct, so that a key added in a later release is at its default.
    then = msgspec.json.decode(row[0], type=Study, dec_hook=lambda _, name: Path(name))
    before = msgspec.to_builtins(then, enc_hook=lambda path: _copy(path.name))
    now = msgspec.to_builtins(study, enc_hook=lambda path: _copy(frozen_name(path)))
    return list(_differences(before | {key: now[key] for key in _FREE_TO_CHANGE}, now, ""))


def require_unchanged(store: Store, study: Study) -> None:
    if found := changes(store, study, simulated=False):
        more = f" and {len(found) - 3} more" if len(found) > 3 else ""
        raise RooflightError(
            f"study {study.name} has real participants, so it is frozen, but "
            f"{', '.join(found[:3])}{more}; undo that, or give the changed study a new name"
        )


def _copy(name: str) -> str:
    return f"the copy files/{name}"


def _differences(before: Any, now: Any, key: str) -> Iterator[str]:
    if before == now:
        return
    if isinstance(before, dict) and isinstance(now, dict):
        for name in before | now:
            yield from _differences(before.get(name), now.get(name), f"{key}.{name}".lstrip("."))
    elif isinstance(before, list) and isinstance(now, list):
        if len(before) != len(now):
            yield f"{key} had {len(before)} entries and now has {len(now)}"
            return
        for index, pair in enumerate(zip(before, now, strict=True)):
            yield from _differences(*pair, f"{key}[{index}]")
    elif str(before).startswith(_copy("")):
        yield f"{key} no longer matches {before} in the data folder"
    else:
        yield f"{key} was {_shown(before)} and is now {_shown(now)}"


def _shown(value: Any) -> str:
    return "unset" if value is None else f"{msgspec.json.encode(value).decode():.80}"
