"""Goes through the card's blocks with each new trainer, to find what its store has lost."""

from rooflight.device.core.protocol.messages import MAX_HOLDINGS, Holding, Welcome, holdings_digest
from rooflight.device.runtime.journal import Journal


class HoldingsCheck:
    """One page of blocks goes with each hello until all are checked, and then nothing does."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.page: list[Holding] = []

    def start_over(self) -> None:
        self.page = self._journal.holdings("", MAX_HOLDINGS)

    def take_answer(self, welcome: Welcome) -> bool:
        """Whether it answered this page. What the store lacks is then due to be sent again."""
        if not self.page or welcome.checked != holdings_digest(self.page):
            return False
        if not self._journal.mark_unstored(welcome.lacking):
            return False
        self.page = self._journal.holdings(self.page[-1].block, MAX_HOLDINGS)
        return True
