"""The cards that each rig has been heard with, and the erasures that each has carried out."""

from rooflight.device.core.database import Database
from rooflight.training.data.erased import read_erasures

NEVER_HEARD = ""  # in place of the erasures of a card that is known only from an import


class Cards:
    def __init__(self, database: Database) -> None:
        self._database, self._sql = database, database.sql

    def rigs(self) -> dict[str, bool]:
        """Every rig ever heard from, and whether each of its cards has done every erasure."""
        query = "SELECT rig, min(erasures = ?) FROM cards GROUP BY rig"
        due = [read_erasures(self._database).digest]
        return {rig: bool(done) for rig, done in self._sql.execute(query, due)}

    def heard(self) -> set[str]:
        """The rigs that have confirmed anything themselves."""
        query = "SELECT rig FROM cards WHERE erasures != ?"
        return {rig for (rig,) in self._sql.execute(query, [NEVER_HEARD])}

    def renamed(self, old: str, new: str | None) -> bool:
        """Whether one card has been heard under both names."""
        query = (
            "SELECT 1 FROM cards AS a JOIN cards AS b USING (card) "
            "WHERE card != '' AND a.rig = ? AND b.rig = ?"
        )
        return self._sql.execute(query, [old, new]).fetchone() is not None

    def note(self, rig: str, erasures: str, card: str = "") -> None:
        """It writes only what is news, as every hello comes here."""
        row = [rig, card, erasures]
        noted = "SELECT 1 FROM cards WHERE rig = ? AND card = ? AND erasures = ?"
        if self._sql.execute(noted, row).fetchall():
            return
        with self._database.write(durable=False) as sql:
            if card:
                sql.execute("DELETE FROM cards WHERE rig = ? AND card = ''", [rig])
                # It may have had another name before.
                sql.execute("UPDATE cards SET erasures = ? WHERE card = ?", [erasures, card])
            sql.execute("INSERT OR REPLACE INTO cards VALUES (?, ?, ?)", row)

    def forget(self, rig: str) -> None:
        with self._database.write() as sql:
            sql.execute("DELETE FROM cards WHERE rig = ?", [rig])
