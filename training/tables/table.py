"""One CSV file whose columns carry their own codebook entries."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from training.spreadsheet import as_text

Columns = Mapping[str, str]  # name -> meaning


class Tables:
    """A folder of tables. `finish` writes the codebook of all that were opened."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self._codebook: list[tuple[str, str, str]] = []

    def write(self, name: str, columns: Columns, rows: Iterable[Sequence[object]] = ()) -> Path:
        """Text stays text in a spreadsheet. True and False become 1 and 0, and None is empty."""
        self._codebook += [(name, column, meaning) for column, meaning in columns.items()]
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(columns)
            writer.writerows(map(_cell, row) for row in rows)
        return self.folder / name

    def finish(self) -> None:
        columns = {"file": "", "column": "", "meaning": ""}
        self.write("codebook.csv", columns, list(self._codebook))


def numbered(name: str, count: int, meaning: str) -> Columns:
    return {f"{name}_{i}": f"{meaning}, value {i}" for i in range(1, count + 1)}


def padded(values: Sequence[float] | None, count: int) -> list[float | None]:
    return [*(values or ()), *[None] * (count - len(values or ()))]


def iso_time(seconds: float) -> str:
    # A broken clock can give a date that datetime refuses.
    bounded = min(max(seconds, 0), 2**37)
    return datetime.fromtimestamp(bounded, UTC).isoformat(timespec="milliseconds")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return int(value) if isinstance(value, bool) else value
