"""The block on this rig, and each thing that can happen to it."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from rooflight.device.core.attempt import Attempt, draw
from rooflight.device.core.bundle import Bundle
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.records import (
    MAX_INTERACTIONS,
    MAX_TEXT,
    Ended,
    Interaction,
    Origin,
    Paused,
    Resumed,
    Void,
)
from rooflight.device.core.scenarios import Floats, Scenario
from rooflight.device.runtime.blocklog import BlockLog
from rooflight.device.runtime.journal import Journal
from rooflight.device.runtime.policies import OnePolicy, Policies
from rooflight.device.runtime.recall import Recall
from rooflight.device.runtime.stopwatch import Stopwatch

log = logging.getLogger(__name__)


class Timing(NamedTuple):
    onset_s: float
    reaction_s: float | None
    stalled: bool


@dataclass(frozen=True)
class Running:
    attempt: Attempt
    number: int
    bundle: Bundle
    stale: bool
    origin: Origin
    onset_s: list[float] = field(default_factory=list)
    stalled: list[bool] = field(default_factory=list)

    def advance(self, shown: Floats, response: Floats | None, timing: Timing) -> None:
        self.attempt.advance(shown, response, None if timing.stalled else timing.reaction_s)
        self.onset_s.append(timing.onset_s)
        self.stalled.append(timing.stalled)

    def record(self, reason: str = "", outcome: Mapping[str, float] | None = None) -> Interaction:
        record = self.attempt.record(
            self.number, self.bundle.hash, self.stale, reason[:MAX_TEXT], outcome
        )
        return msgspec.structs.replace(
            record, origin=self.origin, onset_s=self.onset_s[:], stalled=self.stalled[:]
        )


class Block:
    def __init__(self, block_log: BlockLog, scenario: Scenario, journal: Journal) -> None:
        self.log, self.spec, self._journal = block_log, block_log.spec, journal
        self.stopwatch = Stopwatch(block_log, journal)
        self.running: Running | None = None
        self._failed_draws = 0
        self._use(scenario)

    def _use(self, scenario: Scenario) -> None:
        self.scenario, self.policies = scenario, Policies(self.spec, scenario, self._journal)
        self._recall = Recall(self.spec.block, scenario, self._journal)

    def play(self, bundle: Bundle) -> None:
        """Run this bundle throughout, and wait for no other."""
        self.policies = OnePolicy(self.spec, self.scenario, self._journal, bundle)

    @property
    def active(self) -> bool:
        return not (self.log.paused or self.log.ended)

    @property
    def policy_current(self) -> bool:
        newest = self.policies.newest
        return newest is not None and not self._is_stale(newest)

    def _is_stale(self, bundle: Bundle) -> bool:
        return bundle.through < self.log.teaches_through and not self.spec.offline

    def draw(self, scenario: Scenario) -> tuple[Floats, Floats]:
        """The next interaction's truth and starting state. After a failure, it is a fresh draw."""
        number, failed = self.log.completed + 1, self._failed_draws
        # The log knows nothing of failures, so they step far from the draws that it does count.
        repeat = self.log.repeats[number] + failed * MAX_INTERACTIONS
        self._failed_draws += 1
        drawn = draw(scenario, self.spec.seed, number, repeat)
        self._failed_draws = 0
        return drawn

    def recall(self, meanwhile: Callable[[], object]) -> None:
        """Does the slow part of `begin` beforehand. After a restart, it may be the whole block."""
        if bundle := self.policies.newest:
            bundle = self.policies.without_voids(bundle, self.log.voids)
            self._recall.memory(bundle, self.log.counted, meanwhile)

    def begin(self, scenario: Scenario, bundle: Bundle, truth: Floats, state: Floats) -> Running:
        bundle = self.policies.without_voids(bundle, self.log.voids)
        memory = self._recall.memory(bundle, self.log.counted)
        tally = self.log.tally(after=bundle.through)
        attempt = Attempt(scenario, bundle, truth, state, tally, memory)
        number, stale = self.log.completed + 1, self._is_stale(bundle)
        self.running = Running(attempt, number, bundle, stale, self.stopwatch.origin)
        # If the power goes now, the next start logs this as it stands.
        draft = self.running.record("the device stopped without warning")
        self._journal.put("draft", self.spec, msgspec.json.encode(draft))
        return self.running

    def complete(self, running: Running, outcome: Mapping[str, float] | None) -> None:
        record = running.record(outcome=outcome)
        reveal_s = self.stopwatch.at(self.log.clock.now())
        self.log.write(msgspec.structs.replace(record, reveal_s=reveal_s))
        self.running = None
        self.policies.note_success(running.bundle)

    def abort(self, reason: str) -> None:
        if self.running is not None:
            running, self.running = self.running, None
            self.log.write(running.record(reason))

    def pause(self, reason: str) -> None:
        if self.active:
            log.warning("paused: %s", reason)
            self.abort(reason)
            self.log.write(Paused(reason[:MAX_TEXT]))

    def resume(self) -> None:
        if self.log.paused:
            self._journal.make_ready()
            self.log.write(Resumed())

    def end(self, reason: str = "") -> None:
        self.abort(reason or "the block was stopped")
        self.log.write(Ended(self.log.completed >= self.spec.interactions, reason))

    def repeat(self, number: int, reason: str) -> None:
        if self.running is not None and number == self.running.number:
            self.abort("voided")
            self.log.write(Void(self.log.next_seq - 1, reason))
        elif number == self.log.completed:
            self.abort("the interaction before it was voided")
            self.log.write(Void(self.log.counted[-1], reason))
        else:
            raise RooflightError(
                f"interaction {number} is neither running nor the last one completed "
                f"({self.log.completed}); to void it without a repeat, "
                f"add --block {self.spec.block}"
            )
