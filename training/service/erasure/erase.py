"""One person's erasure. It can be run again at any time, to finish what was out of reach."""

import contextlib
import difflib
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from rooflight.device.core.database import claim
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.broker import BrokerSettings
from rooflight.device.core.protocol.records import NAME
from rooflight.device.runtime import journal
from rooflight.training.data.cards import NEVER_HEARD
from rooflight.training.data.priors import drop_erased, known_priors
from rooflight.training.data.rebuild import set_aside
from rooflight.training.data.salvage import clear_scratch
from rooflight.training.data.store import FILE_NAME, Store
from rooflight.training.service.erasure.broker import clear_retained, tell_rigs
from rooflight.training.service.erasure.search import files_holding
from rooflight.training.service.local_rigs import DEMO_JOURNAL, DEMO_RIG, REHEARSAL_RIG, demo_lab
from rooflight.training.service.operator import Unreachable
from rooflight.training.settings import Settings

NEVER_REACHED = (
    "exports, reports, pictures and bundles that you wrote to other folders",
    "copies that you made of a fitted prior, unless a block or study has used them",
    "other data folders that have used a prior fitted here: erase them there too, with --unknown",
    "backups and disk images of the data folder, the broker or a Pi's card",
    "whatever a dashboard has recorded, and your own consent forms and notes",
)


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # rigs, which will do it unprompted
    failed: list[str] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)  # the same word, in files that must stay

    @contextlib.contextmanager
    def trying(self, what: object) -> Iterator[None]:
        """One place that is out of reach must not keep the others from being cleared."""
        try:
            yield
        except (RooflightError, OSError) as error:
            self.failed.append(f"{what}: {error}")


def describe(store: Store, participant: str, unknown_too: bool = False) -> str:
    """What is held about them, for the question. A mistyped code is refused."""
    if not re.match(NAME, participant):
        raise RooflightError(f"{participant!r:.50} is not a code; see `rooflight participant list`")
    sql = store.database.sql
    codes = store.codes()
    known = {code.upper(): code for code in codes}
    if store.is_erased(participant):
        return "was erased before; this goes over everything again"
    if participant not in codes:
        if unknown_too:
            return "has nothing in the store"
        close = difflib.get_close_matches(participant.upper(), known, n=1, cutoff=0.7)
        fix = f"did you mean {known[close[0]]}? If" if close else "check the code. If"
        raise RooflightError(
            f"{store.folder} holds no participant {participant}; {fix} their data is still only "
            "on a rig, add --unknown"
        )
    query = "SELECT count(*) FROM entries WHERE participant = ? AND type = 'interaction'"
    (interactions,) = sql.execute(query, [participant]).fetchone()
    query = "SELECT study FROM participants WHERE participant = ?"
    study = "".join(f" of study {name}" for (name,) in sql.execute(query, [participant]))
    return f"has {interactions} interaction(s) in {len(store.blocks(participant))} block(s){study}"


def erase(settings: Settings, participant: str) -> Outcome:
    outcome = Outcome()
    with Store(settings.data) as store:
        describe(store, participant, unknown_too=True)
        rigs = {block.rig for block in store.blocks(participant)}
        # First, because from here on nothing that names them is stored.
        with outcome.trying("the store"):
            store.erase(participant)
            outcome.done.append("the store: their records, consent, order and answers")
        if not store.is_erased(participant):
            return outcome
        for rig in rigs - {DEMO_RIG, REHEARSAL_RIG, *store.cards.rigs()}:
            store.cards.note(rig, NEVER_HEARD)  # its records came by import, and its card has them
        _erase_files(store, settings, participant, DEMO_RIG in rigs, outcome)
        local = bool(rigs) and rigs <= {DEMO_RIG, REHEARSAL_RIG}
        _erase_elsewhere(store, settings.broker, participant, local, outcome)
    # Only now: closing any handle on a database would drop this process's locks on it.
    _search(settings.data, participant, outcome)
    return outcome


def _erase_files(
    store: Store, settings: Settings, participant: str, in_demo: bool, outcome: Outcome
) -> None:
    clear_scratch(store.folder)
    for aside in set_aside(store.folder):  # it can be neither edited nor reliably searched
        with outcome.trying(aside):
            shutil.rmtree(aside)
            outcome.done.append(f"the damaged store in {aside}, which was deleted whole")
    if (bundles := store.bundles(participant)).exists():
        with outcome.trying(bundles):
            shutil.rmtree(bundles)
            outcome.done.append(f"their bundles in {bundles}")
    for prior in known_priors(store, filter(None, [settings.learner.population_prior])):
        with outcome.trying("a prior"):
            # A file that was wrongly given as a prior cannot be read as one, and need not be.
            if f'"{participant}"'.encode() in prior.read_bytes() and drop_erased(store, prior):
                outcome.done.append(f"the prior {prior}")
    if in_demo:
        (store.folder / "learning-curve.png").unlink(missing_ok=True)
    if ((folder := store.folder / DEMO_JOURNAL) / journal.FILE_NAME).exists():
        with outcome.trying("the demo's journal"), claim(folder, "device"):
            demo, erasures = journal.Journal(folder), store.erasures()
            with contextlib.closing(demo.database):
                demo.erase(erasures)
            store.cards.forget(DEMO_RIG)  # its one card has another name if the folder has moved
            store.cards.note(DEMO_RIG, erasures.digest, demo.card)


def _erase_elsewhere(
    store: Store, broker: BrokerSettings, participant: str, local: bool, outcome: Outcome
) -> None:
    """Someone `local` took part only in demos and rehearsals, so the broker may be away."""
    obeyed: set[str] = set()
    # With only rehearsals, demos and imports, and no broker set up, there is none to ask.
    if broker != BrokerSettings() or store.cards.heard() - {DEMO_RIG}:
        with contextlib.suppress(Unreachable) if local else outcome.trying("the broker"):
            obeyed = tell_rigs(store, broker)
            for name in (broker.lab, demo_lab(store)):
                clear_retained(replace(broker, lab=name), participant)
            outcome.done.append(f"the retained messages at {broker.url}")
    # A running trainer's own note of a rig may lag a second behind what the rig has told us.
    for rig, noted in sorted(store.cards.rigs().items()):
        if noted or rig in obeyed:
            outcome.done.append(f"rig {rig}")
        else:
            outcome.waiting.append(
                f"rig {rig}, or a spare or earlier card of that name; "
                f"if that one is wiped or destroyed, run `rooflight rig forget {rig}`"
            )


def _search(data: Path, participant: str, outcome: Outcome) -> None:
    for path, as_participant in files_holding(data, participant):
        ours = path.relative_to(data).parts[0]
        if as_participant or not ours.startswith((FILE_NAME, "files", DEMO_JOURNAL)):
            outcome.failed.append(f"{path} still holds their code; delete it, or take that out")
        else:
            outcome.mentions.append(str(path))
