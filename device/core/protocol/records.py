"""A block's log. The device writes it, the trainer stores it, and all else is derived from it."""

import re
from collections.abc import Sized
from typing import Annotated, Any, Literal

from msgspec import Meta, field, json

from rooflight.device.core.look import DEFAULT_LOOK, Look
from rooflight.device.core.protocol.codec import Lasting, StrictStruct, digest

MAX_STEPS = 200
MAX_CHANNELS = 8
MAX_VALUES = 16  # in one truth or state
MAX_INTERACTIONS = 100_000  # in one block
MAX_TEXT = 2000
MAX_MAGNITUDE = 1e9

# Names go into topics, file names and spreadsheets, so they hold nothing that those interpret.
NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}\Z"
Name = Annotated[str, Meta(pattern=NAME)]
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Hash = Annotated[str, Meta(max_length=64)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Number = Annotated[int, Meta(ge=1, le=MAX_INTERACTIONS)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Value = Annotated[float, Meta(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Vector = Annotated[list[Value], Meta(max_length=MAX_VALUES)]
Rows = Annotated[list[Vector], Meta(max_length=MAX_STEPS + 1)]
Outcome = Annotated[dict[Name, Value], Meta(max_length=MAX_VALUES)]


class ScenarioSpec(StrictStruct, frozen=True):
    name: Name
    version: Name
    options: dict[str, int | float] = field(default_factory=dict)


class Pacing(StrictStruct, frozen=True):
    """How a block is timed. Keep it the same for every condition of a study."""

    gap_s: Annotated[
        float,
        Meta(ge=0, le=600, description="Seconds of dark between interactions, for retraining."),
    ] = 3.0
    response_s: Annotated[
        float, Meta(gt=0, le=600, description="Seconds to respond before a step times out.")
    ] = 10.0
    rating_s: Annotated[
        float, Meta(gt=0, le=600, description="Seconds to give a trust rating.")
    ] = 30.0
    timeouts_to_pause: Annotated[
        int, Meta(ge=1, description="The block pauses after this many time-outs in a row.")
    ] = 3


class Played(StrictStruct, frozen=True):
    """The one bundle that a block was played from, with no trainer."""

    bundle: Hash
    trained: bool  # it had learned from someone else's block


class BlockSpec(StrictStruct, frozen=True, kw_only=True):
    """One person under one condition on one rig."""

    block: Name
    participant: Name
    scenario: ScenarioSpec
    interactions: Number
    seed: Count
    look: Look = DEFAULT_LOOK
    # The learner's settings. Only the workstation reads them.
    learner: dict[str, Any] = field(default_factory=dict)
    method_version: Count = 1  # of the learner that ran it
    strategy_version: Count = 1
    continues: Name | None = None  # the person's earlier block, whose learning this goes on from
    pacing: Pacing = field(default_factory=Pacing)
    ratings: bool = False  # ask for a trust rating after each interaction
    screen: bool = False  # the person needs the participant's screen
    simulator: bool = False  # a driving simulator supplies truths, states and outcomes
    simulated: bool = False  # the person is not real
    practice: bool = False
    offline: Played | None = None
    study: Name | None = None
    condition: Name | None = None
    place: Count | None = None  # the person's place in the study, which decides their order
    stage: Count | None = None  # from 0. With `place`, a card can restore a lost enrolment
    store: Name | None = None  # identifies the data folder that it was planned in


class Origin(StrictStruct, frozen=True):
    """A block's start on the rig's monotonic clock, which begins anew at each `boot`."""

    boot: Hash
    at: Value


class Event(StrictStruct, frozen=True, tag_field="type", tag=str.lower):
    @classmethod
    def tag(cls) -> str:
        return str(cls.__struct_config__.tag)


class Started(Event, frozen=True):
    spec: BlockSpec
    origin: Origin | None = None


class Interaction(Event, frozen=True, kw_only=True):
    """`states` has one more row than the others: row t is the state before step t."""

    number: Number  # an aborted or voided interaction's number is used again
    status: Literal["complete", "aborted"]
    reason: Text = ""  # why it was aborted
    policy: Hash  # of the bundle that ran
    stale: bool = False  # that bundle had not yet learned from all before this
    truth: Vector
    advice: Vector | None = None
    advice_good: bool | None = None  # as that bundle judged it
    states: Rows
    signals: Rows  # what the lamp really showed
    actions: Rows  # what was really applied
    timed_out: list[bool]  # such a step's action is the neutral one, not a choice
    reaction_s: list[Value | None]
    # Only a rig gives these four. Times are in seconds from the block's start.
    origin: Origin | None = None  # after a reboot, it is not the start's own
    onset_s: list[Value] | None = None  # when each step's lamp was set
    reveal_s: Value | None = None  # when it was complete, and its truth was due to be shown
    stalled: list[bool] | None = None  # the device was held up, so the step has no reaction time
    outcome: Outcome = field(default_factory=dict)

    def __post_init__(self) -> None:
        per_step: tuple[Sized, ...] = (
            self.signals,
            self.actions,
            self.timed_out,
            self.reaction_s,
            self.states[1:],
        )
        per_step += tuple(column for column in (self.onset_s, self.stalled) if column is not None)
        if not self.states or len({len(column) for column in per_step}) != 1:
            raise ValueError("an interaction's columns must have one row for each step")

    @property
    def cue(self) -> list[float]:
        """What the lamp was to convey."""
        return self.truth if self.advice is None else self.advice

    @property
    def loss(self) -> float | None:
        return self.outcome.get("loss")


class Rating(Event, frozen=True):
    """The trust reported after an interaction; None if it was asked for and not given."""

    target: Count  # the interaction's `seq`
    trust: Fraction | None


class Void(Event, frozen=True):
    """The operator struck an interaction out. It is kept, but never learned from."""

    target: Count  # the interaction's `seq`
    reason: Text = ""


class Note(Event, frozen=True):
    text: Text


class Paused(Event, frozen=True):
    reason: Text


class Resumed(Event, frozen=True):
    pass


class Ended(Event, frozen=True):
    finished: bool  # False if it was stopped early
    reason: Text = ""


AnyEvent = Started | Interaction | Rating | Void | Note | Paused | Resumed | Ended


class Entry(Lasting, frozen=True):
    """One event in a block's log. `block` and `seq` identify it; `time` is only a hint."""

    rig: Name
    block: Name
    participant: Name
    seq: Count  # from 0, which is the Started event
    time: float  # seconds since 1970 by the device's clock, which may be wrong
    event: AnyEvent
    store: Name | None = None  # the block's data folder. No other folder's trainer may take it
    # The `link` of the entry before. It shows when a restored or cloned card has gone its own way.
    previous: Name | None = None

    def __post_init__(self) -> None:
        if isinstance(self.event, Started) != (self.seq == 0):
            raise ValueError("a block's first entry, and no other, must be its start")
        if isinstance(self.event, Started):
            spec = self.event.spec
            if (spec.block, spec.participant) != (self.block, self.participant):
                raise ValueError("the start names another block or participant than its entry")

    @property
    def link(self) -> str:
        """Identifies it and all before it. It leaves out free text, which may be redacted."""
        return digest(f"{self.previous} {self.seq} {self.time!r} {self.event.tag()}".encode())[:12]

    @property
    def teaches(self) -> bool:
        """Whether the trainer answers this entry with a new policy."""
        if isinstance(self.event, Interaction):
            return self.event.status == "complete"
        return isinstance(self.event, Started | Rating | Void)


# An entry's last fields. The spec in a block's start has a `store` too.
_STORE = re.compile(rb'"store":(?:null|"[\w-]+")(?=(?:,"(?:previous|format)":[^,{}]+)*}\Z)')


def with_store(payload: bytes, store: str | None) -> bytes:
    """An encoded entry that names this data folder. Every other byte stays as it was."""
    return _STORE.sub(b'"store":' + json.encode(store), payload)
