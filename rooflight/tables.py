"""A data folder's tables in memory: the same cells as `rooflight data export` writes."""

import contextlib
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from rooflight.device.core.errors import RooflightError
from rooflight.training.analysis.tables.everything import write_tables
from rooflight.training.analysis.tables.table import Columns, Tables
from rooflight.training.data.store import Store

Table = dict[str, list[Any]]
# Users name these, so they stay text even if they look like numbers, as the code 007 does.
_TEXT = ("participant", "block", "policy", "scenario", "study", "condition", "reason")


def read_tables(
    data: str | Path = "rooflight-data", simulated: bool | None = None
) -> dict[str, Table]:
    """Each table by its name, as columns. `pandas.DataFrame(tables["interactions"])` takes one.

    Real and simulated people never share a table. If the folder has both, these are the real ones
    unless `simulated` is True.
    """
    made: list[_InMemory] = []

    def tables_for(_: bool) -> Tables:
        made.append(_InMemory())
        return made[-1]

    with Store(Path(data).expanduser()) as store:
        written = write_tables(store, tables_for)
    for kind, tables in zip(written, made, strict=True):
        if simulated in (None, kind.simulated):
            return tables.read
    raise RooflightError(f"{data} holds no {'simulated' if simulated else 'real'} people")


class _InMemory(Tables):
    def __init__(self) -> None:
        self._codebook = {}
        self.read: dict[str, Table] = {}

    @contextlib.contextmanager
    def open(self, name: str, columns: Columns) -> Iterator[TextIO]:
        lines = io.StringIO(newline="")
        yield lines
        lines.seek(0)
        self.write(name, columns, csv.reader(lines))
        table = self.read[Path(name).stem]
        table |= {key: _typed(cells, key in _TEXT) for key, cells in table.items()}

    def write(self, name: str, columns: Columns, rows: Iterable[Sequence[object]]) -> None:
        self._codebook[name] = columns
        table = self.read[Path(name).stem] = {column: [] for column in columns}
        for row in rows:
            for cells, cell in zip(table.values(), row, strict=True):
                cells.append(int(cell) if isinstance(cell, bool) else None if cell == "" else cell)


def _typed(cells: list[Any], text: bool) -> list[Any]:
    for kind in () if text else (int, float):
        with contextlib.suppress(ValueError):
            return [None if cell is None else kind(cell) for cell in cells]
    return cells
