"""One CSV file whose columns carry their own codebook entries."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TextIO

import msgspec
import numpy as np

from rooflight.training.analysis.spreadsheet import cells as cells
from rooflight.training.analysis.spreadsheet import open_csv

Columns = Mapping[str, str]  # name -> meaning


class Tables:
    """A folder of tables. `finish` writes the codebook of all that were opened."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self._codebook: dict[str, Columns] = {}  # by file

    def open(self, name: str, columns: Columns) -> AbstractContextManager[TextIO]:
        """For a long table, whose lines are put together from `cells`, `text` and `numbers`."""
        self._codebook[name] = columns
        return open_csv(self.folder / name, columns)

    def write(self, name: str, columns: Columns, rows: Iterable[Sequence[object]]) -> None:
        with self.open(name, columns) as file:
            file.writelines(f"{cells(row)}\r\n" for row in rows)

    def finish(self) -> None:
        rows = [
            (name, *each) for name, columns in self._codebook.items() for each in columns.items()
        ]
        self.write("codebook.csv", {"file": "", "column": "", "meaning": ""}, rows)


def text(value: str) -> str:
    """One cell. Nearly all are empty or a hash, which need no care."""
    return value if not value or value.isalnum() else cells([value])


def numbers(rows: Sequence[Sequence[object]]) -> list[str]:
    """As `cells` on each row, where there is no text. JSON prints floats far faster than csv."""
    printed = msgspec.json.encode(rows).decode()[2:-2]
    plain = printed.replace("null", "").replace("false", "0").replace("true", "1")
    return plain.split("],[") if rows else []


def numbered(name: str, count: int, meaning: str) -> Columns:
    return {f"{name}_{i}": f"{meaning}, value {i}" for i in range(1, count + 1)}


def padded(values: Sequence[float], count: int) -> Sequence[float | None]:
    return values if len(values) == count else [*values, *[None] * (count - len(values))]


def iso_times(seconds: Sequence[float]) -> list[str]:
    """In UTC, to the millisecond. numpy prints many far faster than datetime does."""
    # A broken clock can give any date.
    fraction, whole = np.modf(np.clip(seconds, 0, 2**37))
    micros = whole.astype(np.int64) * 10**6 + np.rint(fraction * 1e6).astype(np.int64)
    return [f"{each}+00:00" for each in np.datetime_as_string(micros.view("M8[us]"), "ms").tolist()]


def iso_time(seconds: float) -> str:
    return iso_times([seconds])[0]
