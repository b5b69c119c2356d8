"""A block's log, read as what happened: its trials with their ratings, voids and notes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from device.protocol.records import BlockSpec, Ended, Entry, Interaction, Note, Rating, Void


@dataclass(frozen=True)
class StoredBlock:
    spec: BlockSpec
    rig: str
    received: float  # when its start was stored, by the workstation's clock


@dataclass
class Trial:
    seq: int
    time: float
    interaction: Interaction
    status: Literal["complete", "aborted", "void"]
    reason: str = ""  # why it was aborted or voided
    trust: float | None = None


@dataclass
class History:
    trials: list[Trial] = field(default_factory=list)
    notes: list[Entry] = field(default_factory=list)
    ended: Ended | None = None

    @property
    def lessons(self) -> list[Trial]:
        """The trials that count: complete, and not voided."""
        return [trial for trial in self.trials if trial.status == "complete"]


def read_history(entries: Iterable[Entry]) -> History:
    """`entries` must be in order of `seq`."""
    history, trials = History(), {}
    for entry in entries:
        match entry.event:
            case Interaction(status=status, reason=reason) as interaction:
                trials[entry.seq] = Trial(entry.seq, entry.time, interaction, status, reason)
            case Rating(target, trust) if target in trials:
                trials[target].trust = trust
            case Void(target, reason) if target in trials:
                trials[target].status, trials[target].reason = "void", reason
            case Note():
                history.notes.append(entry)
            case Ended() as ended:
                history.ended = ended
    history.trials = list(trials.values())
    return history
