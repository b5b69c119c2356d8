"""interactions.csv and steps.csv, written in one pass with one interaction in memory."""

from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import msgspec

from training.store.history import StoredBlock, Trial
from training.store.store import Store
from training.tables.blocks import condition_columns, condition_of
from training.tables.table import Tables, iso_time, numbered, padded

_KEY = {
    "participant": "The participant's code",
    "block": "The block's id; see blocks.csv",
    "interaction": "Its number in the block, from 1. An aborted or void one's number is used again",
    "entry": "Its place in the block's log. With block, it joins interactions.csv to steps.csv",
    "status": "complete; aborted (interrupted, then repeated); or void (struck out, then repeated)",
}


class _Widths(NamedTuple):
    truth: int = 1
    state: int = 1
    signal: int = 1
    action: int = 1


def write_interactions(tables: Tables, store: Store, blocks: Sequence[StoredBlock]) -> int:
    """Returns how many there were."""
    widths, parts = _layout(store, blocks)
    step_columns = {
        **_KEY,
        "step": "From 1",
        **numbered("state", widths.state, "The state before the step"),
        **numbered("signal", widths.signal, "What the lamp really showed, from -1 to 1"),
        **numbered("action", widths.action, "The action applied"),
        "reaction_s": "Seconds from the lamp being set to the response",
        "timed_out": "1 if there was no response, so that the neutral action was applied",
    }
    columns = {
        **_KEY,
        "loss": "Final distance, collision rate or cost. Lower is better",
        **dict.fromkeys(parts, "A part of the loss, as the scenario names it"),
        "policy": "The hash of the bundle that ran",
        "stale": "1 if that bundle had not yet learned from everything before this interaction",
        **condition_columns(),
        **numbered("truth", widths.truth, "The hidden value"),
        **numbered("final_state", widths.state, "The state after the last step"),
        "advice": "The action advised, if the scenario gives advice",
        "agreed": "1 if the person chose the action advised",
        "trust": "The trust reported afterwards, from 0 to 1",
        "timeouts": "How many steps had no response",
        "reason": "Why it was aborted or voided",
        "device_time": "When it ended by the device's clock, which may be wrong. Order by entry",
    }
    count = 0

    def rows(steps: IO[bytes]) -> Iterator[list[object]]:
        nonlocal count
        for block in blocks:
            condition = condition_of(block)
            for trial in store.trials(block.spec.block):
                count += 1
                spec, done = block.spec, trial.interaction
                key = [spec.participant, spec.block, done.number, trial.seq, trial.status]
                steps.write(_step_lines(key, trial, widths))
                yield [
                    *key,
                    done.loss,
                    *(done.outcome.get(part) for part in parts),
                    done.policy,
                    done.stale,
                    *condition,
                    *padded(done.truth, widths.truth),
                    *padded(done.states[-1], widths.state),
                    done.advice[0] if done.advice else None,
                    trial.agreed,
                    trial.trust,
                    sum(done.timed_out),
                    trial.reason,
                    iso_time(trial.time),
                ]

    with tables.write("steps.csv", step_columns).open("ab") as steps:
        tables.write("interactions.csv", columns, rows(steps))
    return count


def _layout(store: Store, blocks: Sequence[StoredBlock]) -> tuple[_Widths, list[str]]:
    """Scenarios differ in size, so the columns are those of each block's first full interaction."""
    widths, parts = _Widths(), set[str]()
    for block in blocks:
        for trial in store.trials(block.spec.block):
            done = trial.interaction
            firsts = ([done.truth], done.states, done.signals, done.actions)
            sizes = (len(rows[0]) if rows else 0 for rows in firsts)
            widths = _Widths(*map(max, widths, sizes))
            parts |= done.outcome.keys()
            if done.status == "complete":
                break
    return widths, sorted(parts - {"loss"})


def _step_lines(key: Sequence[object], trial: Trial, widths: _Widths) -> bytes:
    done = trial.interaction
    if not done.actions:
        return b""
    state_pad, signal_pad, action_pad = (
        [None] * (width - len(rows[0]))
        for width, rows in zip(widths[1:], (done.states, done.signals, done.actions), strict=True)
    )
    steps = zip(
        done.states, done.signals, done.actions, done.reaction_s, done.timed_out, strict=False
    )
    rows = [
        [step, *state, *state_pad, *signal, *signal_pad, *action, *action_pad, reaction, int(late)]
        for step, (state, signal, action, reaction, late) in enumerate(steps, 1)
    ]
    # These rows are only numbers and plain names, and JSON prints floats far faster than csv does.
    start = ",".join(map(str, key)).encode() + b","
    numbers = msgspec.json.encode(rows)[2:-2].replace(b"null", b"")
    return start + numbers.replace(b"],[", b"\r\n" + start) + b"\r\n"
