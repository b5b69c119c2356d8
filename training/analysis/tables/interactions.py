"""interactions.csv, steps.csv and ratings.csv, in one pass and a few at a time."""

import contextlib
import gc
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rooflight.device.core.protocol.records import Interaction
from rooflight.training.analysis.tables.blocks import (
    condition_columns,
    condition_of,
    look_and_version_columns,
    look_and_versions,
)
from rooflight.training.analysis.tables.clock import start_cells, start_columns
from rooflight.training.analysis.tables.table import (
    Tables,
    cells,
    iso_times,
    numbered,
    numbers,
    padded,
    text,
)
from rooflight.training.data.clocks import Moment, starts_as_of
from rooflight.training.data.history import StoredBlock, Trial
from rooflight.training.data.store import Store
from rooflight.training.simulation.measures import part_column

_BATCH = 200  # interactions
_KEY = {
    "participant": "The participant's code",
    "block": "The block's id; see blocks.csv",
    "interaction": "Its number in the block, from 1. An aborted or void one's number is used again",
    "entry": "Its place in the block's log. With block, it joins interactions.csv to steps.csv",
    "status": "complete; aborted (interrupted, then repeated); or void (struck out)",
}
_RATING_COLUMNS = {
    "participant": _KEY["participant"],
    "block": _KEY["block"],
    "trial": "The interaction's number. Only complete ones are here",
    "success": "1 if the advice was good, as the policy that gave it judged",
    "trust": "The trust reported afterwards, from 0 to 1; empty if none was",
    "simulated": condition_columns()["simulated"],
}


class _Widths(NamedTuple):
    truth: int = 1
    state: int = 1
    signal: int = 1
    action: int = 1


def write_interactions(
    tables: Tables, store: Store, blocks: Sequence[StoredBlock], aside: Mapping[str, str]
) -> int:
    """Returns how many there were. `aside` says why each block is set aside, if it is."""
    widths, parts = _layout(store, blocks)
    count, found = _write(tables, store, blocks, aside, widths, parts)
    # An outcome may lack a part. That is seldom so in the first interaction of every block, and
    # writing again then is quicker than always searching first.
    if found != parts:
        _write(tables, store, blocks, aside, widths, found)
    return count


def _write(
    tables: Tables,
    store: Store,
    blocks: Sequence[StoredBlock],
    aside: Mapping[str, str],
    widths: _Widths,
    parts: list[str],
) -> tuple[int, list[str]]:
    """Returns the number of interactions, and all the parts that their outcomes have."""
    step_columns = {
        **_KEY,
        "step": "From 1",
        **numbered("state", widths.state, "The state before the step"),
        **numbered("signal", widths.signal, "What the lamp really showed, from -1 to 1"),
        **numbered("action", widths.action, "The action applied"),
        "reaction_s": "Seconds from the lamp being set to the response. In a scenario on a clock "
        "it is no reaction time: it only places a press or release within the step",
        "timed_out": "1 if there was no response, so that the neutral action was applied",
        "onset_s": "Seconds from the block's start until the lamp was set for this step. Across "
        "a reboot of the rig it relies on the rig's date",
        "stalled": "1 if the rig was held up during this step, so that it has no reaction time",
        "onset_clock_s": "That onset on the workstation's monotonic clock, as in LSL markers",
    }
    before = {**_KEY, "loss": "Final distance, collision rate or cost. Lower is better"}
    after = {
        "policy": "The hash of the bundle that ran",
        "stale": "1 if that bundle had not yet learned from everything before this interaction. "
        "It is 0 offline, where no newer one was due",
        **condition_columns(),
        **numbered("truth", widths.truth, "The hidden value"),
        **numbered("final_state", widths.state, "The state after the last step"),
        "advice": "The action advised, if the scenario gives advice",
        "agreed": "1 if the person chose the action advised",
        "trust": "The trust reported afterwards, from 0 to 1",
        "timeouts": "How many steps had no response",
        "reason": "Why it was aborted or voided",
        "device_time": "When it ended by the device's clock, which may be wrong. Order by entry",
        **look_and_version_columns(),
        "set_aside": "1 if its block does not count, for the reason in blocks.csv",
        "reveal_s": "Seconds from the block's start until it was complete, and was revealed",
        **start_columns("as judged at this interaction, which allows for drift and reboots"),
    }
    named = (part_column(part, before | after) for part in parts)
    columns = before | dict.fromkeys(named, "A part of the loss, as the scenario names it") | after
    count, found = 0, set[str]()
    with (
        _without_collecting(),
        tables.open("interactions.csv", columns) as interactions,
        tables.open("steps.csv", step_columns) as steps,
        tables.open("ratings.csv", _RATING_COLUMNS) as ratings,
    ):
        for block in blocks:
            spec = block.spec
            condition = cells(condition_of(block))
            about = cells([*look_and_versions(block), bool(aside[spec.block])])
            whose, trials = cells([spec.participant, spec.block]), store.trials(spec.block)
            while batch := list(itertools.islice(trials, _BATCH)):
                count += len(batch)
                found.update(*(trial.interaction.outcome for trial in batch))
                keys = [f"{whose},{t.interaction.number},{t.seq},{t.status}" for t in batch]
                starts = starts_as_of(store.database.sql, block.rig, (t.interaction for t in batch))
                ends = _line_ends(batch, starts, about)
                interactions.write(_interaction_lines(keys, batch, condition, ends, widths, parts))
                steps.write(_step_lines(keys, batch, starts, widths))
                if spec.ratings:
                    ratings.write(_rating_lines(whose, batch, spec.simulated))
    return count, sorted(found - {"loss"})


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Records hold no reference cycles, and searching them for any would only cost time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _layout(store: Store, blocks: Sequence[StoredBlock]) -> tuple[_Widths, list[str]]:
    """Scenarios differ in size, so the columns are those of each block's first full interaction."""
    widths, parts = _Widths(), set[str]()
    for block in blocks:
        for entry in store.events(block.spec.block, Interaction):
            done = entry.event
            assert isinstance(done, Interaction)
            firsts = ([done.truth], done.states, done.signals, done.actions)
            sizes = (len(rows[0]) if rows else 0 for rows in firsts)
            widths = _Widths(*map(max, widths, sizes))
            parts |= done.outcome.keys()
            if done.status == "complete":
                break
    return widths, sorted(parts - {"loss"})


def _line_ends(trials: list[Trial], starts: list[Moment | None], about: str) -> list[str]:
    pairs = zip(trials, starts, strict=True)
    times = numbers([[trial.interaction.reveal_s, *start_cells(start)] for trial, start in pairs])
    dates = iso_times([trial.time for trial in trials])
    return [f"{date},{about},{each}" for date, each in zip(dates, times, strict=True)]


def _interaction_lines(
    keys: list[str],
    trials: list[Trial],
    condition: str,
    ends: list[str],
    widths: _Widths,
    parts: list[str],
) -> str:
    names = ["loss", *parts]
    outcomes = numbers([list(map(trial.interaction.outcome.get, names)) for trial in trials])
    rests = numbers(
        [
            [
                *padded((done := trial.interaction).truth, widths.truth),
                *padded(done.states[-1], widths.state),
                done.advice[0] if done.advice else None,
                trial.agreed,
                trial.trust,
                sum(done.timed_out),
            ]
            for trial in trials
        ]
    )
    return "".join(
        f"{key},{outcome},{text(trial.interaction.policy)},{int(trial.interaction.stale)},"
        f"{condition},{rest},{text(trial.reason)},{end}\r\n"
        for key, trial, outcome, rest, end in zip(keys, trials, outcomes, rests, ends, strict=True)
    )


def _step_lines(
    keys: list[str], trials: list[Trial], starts: list[Moment | None], widths: _Widths
) -> str:
    heads, rows = [], []
    for key, trial, start in zip(keys, trials, starts, strict=True):
        done = trial.interaction
        for step, action in enumerate(done.actions):
            heads.append(key)
            rows.append(
                [
                    step + 1,
                    *padded(done.states[step], widths.state),
                    *padded(done.signals[step], widths.signal),
                    *padded(action, widths.action),
                    done.reaction_s[step],
                    done.timed_out[step],
                    done.onset_s and done.onset_s[step],
                    done.stalled and done.stalled[step],
                    start and done.onset_s and start.clock_s + done.onset_s[step],
                ]
            )
    return "".join(map("{},{}\r\n".format, heads, numbers(rows)))


def _rating_lines(whose: str, trials: list[Trial], simulated: bool) -> str:
    rows = [
        [trial.interaction.number, trial.interaction.advice_good, trial.trust, simulated]
        for trial in trials
        if trial.status == "complete"
    ]
    return "".join(f"{whose},{row}\r\n" for row in numbers(rows))
