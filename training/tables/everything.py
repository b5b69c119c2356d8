"""All the tables of `rooflight data export`."""

from pathlib import Path

from training.store.store import Store
from training.tables.blocks import write_blocks, write_notes, write_ratings, write_rejected
from training.tables.interactions import write_interactions
from training.tables.table import Tables


def export_tables(store: Store, folder: Path) -> tuple[int, int]:
    """Returns how many blocks and interactions were written."""
    tables = Tables(folder)
    with store.database.snapshot():  # the trainer may be storing more meanwhile
        blocks = store.blocks()
        interactions = write_interactions(tables, store, blocks)
        write_blocks(tables, store, blocks)
        write_ratings(tables, store, blocks)
        write_notes(tables, store, blocks)
        write_rejected(tables, store)
    tables.finish()
    return len(blocks), interactions
