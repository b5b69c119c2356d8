"""Everyone in a data folder, whether or not they are in a study."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rooflight.training.data.backup import backup_cautions
from rooflight.training.data.store import Store
from rooflight.training.study.design import stored_studies
from rooflight.training.study.file import Study
from rooflight.training.study.recovery import recover_all, unplaced
from rooflight.training.study.roster import Participant, read_participants

HEADINGS = ("code", "person", "study", "group", "order", "blocks", "standing")
UNPLACED = ["enrolment", "consent", "answers"]  # what is missing for someone `unplaced`


def enrolled(store: Store) -> Iterator[tuple[Study, Participant]]:
    for (_, simulated), study in sorted(stored_studies(store).items()):
        for person in read_participants(store, study, simulated):
            yield study, person


def everyone(store: Store) -> list[tuple[str, ...]]:
    """A row of `HEADINGS` for each."""
    recover_all(store)
    specs = [block.spec for block in store.blocks()]
    blocks = Counter(spec.participant for spec in specs)
    people = {spec.participant: (spec.simulated, "", "", "", "") for spec in specs}
    for code, name in unplaced(store).items():
        people[code] = (people[code][0], name, "", "", missing_note(UNPLACED))
    for study, person in enrolled(store):
        people.pop(person.code, None)
        standing = "; ".join(filter(None, [person.standing, missing_note(person.missing)]))
        place = (study.name, person.group or "", str(person.order.number))
        people[person.code] = (person.simulated, *place, standing)
    return [
        (code, "simulated" if simulated else "real", *place, str(blocks[code]), standing)
        for code, (simulated, *place, standing) in people.items()
    ]


def missing_note(missing: list[str]) -> str:
    return f"missing: {', '.join(missing)}" if missing else ""


def shortcomings(store: Store) -> list[str]:
    """A line for each way in which the stored data is incomplete."""
    recover_all(store)
    flawed = defaultdict(list)
    for block in dict.fromkeys([*(b.spec.block for b in store.blocks()), *store.with_gaps()]):
        if flaw := store.flaw(block):
            flawed[flaw].append(block)
    lines = [f"Not whole, because {flaw}: {_some(blocks)}." for flaw, blocks in flawed.items()]
    if lines:
        lines.append(
            "Unless a block is still running, see rejected.csv, and connect its rig or "
            "`rooflight data import` its card."
        )
    lost = defaultdict(list)
    for _, person in enrolled(store):
        if person.missing:
            lost[", ".join(person.missing)].append(person.code)
    lines += [f"Missing, and on no card: the {what} of {_some(c)}." for what, c in lost.items()]
    if codes := list(unplaced(store)):
        lines.append(
            f"The enrolment, consent and answers of {_some(codes)} are missing. To recover their "
            "order, give the study file that they ran under to `rooflight report`."
        )
    return lines + backup_cautions(store.folder)


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + f" and {len(names) - 10} more" * (len(names) > 10)
