"""People in a trial that runs on a clock, who judge which of two things a car will do."""

import math
from collections import deque

import numpy as np

from rooflight.device.core.scenarios import Floats, Scenario
from rooflight.training.simulation.people import memories, task, traits
from rooflight.training.simulation.people.base import BasePerson

# Assumed: no data at hand speaks to these.
REACTION_S = traits.Trait(0.3, 0.45, 0.7, most=2.0)
NOTICING_S = traits.Trait(0.5, 1.0, 2.0, most=5.0)  # until braking, or the lack of it, is plain


class Pedestrian(BasePerson):
    """Goes by the lamp until the car's own movement settles the matter, and acts a little late.

    They weigh the lamp's features, and take a sum above their criterion for the second cue.
    """

    reads_braking = True
    _last: tuple[Floats, Floats] | None  # the state and their action, a tick ago
    _shown: int | None  # the cue that the car's movement has given away
    _until_plain: int

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        assert scenario.tick_s is not None
        self.lag = int(REACTION_S.draw(rng) / scenario.tick_s)  # in whole ticks
        self._noticing = math.ceil(NOTICING_S.draw(rng) / scenario.tick_s)
        self.criterion, self.weights = rng.uniform(-0.3, 0.3), self.first_weights()
        self._start_trial()

    @staticmethod
    def suits(scenario: Scenario) -> bool:
        timed = scenario.tick_s is not None and scenario.knows_informed
        return timed and task.is_few(scenario.cue) and len(task.members(scenario.cue)) == 2

    def first_weights(self) -> Floats:
        """One feature, either way round."""
        weights = np.zeros(self.scenario.channels)
        weights[self.rng.integers(len(weights))] = self.rng.choice([-1, 1])
        return weights

    def read(self, felt: Floats) -> int | None:
        """The cue that the lamp stands for, or None while they cannot say."""
        return int(self.weights @ felt > self.criterion)

    def mend(self, felt: Floats, cue: int) -> None:
        """After a trial, with how the lamp looked on average and what the car did."""

    def act(self, state: Floats, signal: Floats) -> Floats:
        if self._shown is not None:
            self._until_plain -= 1
        elif self.reads_braking and self._last:
            fitting = task.fitting_cues(self.scenario, *self._last, state)
            self._shown = None if fitting.all() else int(fitting.argmax())
        self._lit = signal.any()  # a dark lamp is all zeros
        self._last = state, super().act(state, signal)
        return self._last[1]

    def decide(self, state: Floats, felt: Floats) -> Floats:
        by_lamp = self.read(felt) if self._lit else None
        self._judged.append(self._shown if self._until_plain <= 0 else by_lamp)
        cue = self._judged.popleft()
        if cue is None:
            return self.scenario.neutral(state)
        return np.asarray(self.scenario.informed(task.members(self.scenario.cue)[cue], state, np))

    def review(self, truth: Floats, states: Floats, felt: Floats) -> None:
        self._start_trial()
        self.mend(felt.mean(axis=0), int(truth[0]))

    def _start_trial(self) -> None:
        self._judged: deque[int | None] = deque([None] * self.lag)
        self._last, self._shown, self._until_plain = None, None, self._noticing


class OneFeature(Pedestrian):
    kind = "one-feature"


class LampOnly(Pedestrian):
    kind, reads_braking = "lamp-only", False


class Ignoring(Pedestrian):
    """Waits until the car's movement is plain."""

    kind = "ignoring"

    def read(self, felt: Floats) -> None:
        return None


class Usual(Pedestrian):
    kind, holding_share, sign = "usual", 0.0, 1

    def first_weights(self) -> Floats:
        scenario = self.scenario
        one, other = scenario.fixed(
            task.members(scenario.cue), np.tile(scenario.state.middle, (2, 1)), np
        )
        return np.asarray(self.sign * (other - one) / (2 * scenario.channels))


class Backwards(Usual):
    kind, sign = "backwards", -1


class Convention(Pedestrian):
    """Weighs all the features, each either way round."""

    kind = "convention"

    def first_weights(self) -> Floats:
        size = self.scenario.channels
        return np.asarray(self.rng.dirichlet(np.ones(size)) * self.rng.choice([-1, 1], size))


class Quick(Convention):
    """Shifts their weights after each trial, by a delta rule."""

    kind = "quick"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._rate = traits.SHARE_MENDED.draw(rng)

    def mend(self, felt: Floats, cue: int) -> None:
        error = 2 * cue - 1 - self.weights @ felt
        self.weights = self.weights + self._rate * error * felt / max(float(felt @ felt), 1)


class Wavering(Pedestrian):
    """Has a reading of each feature, and heeds their favourite in only some trials."""

    kind = "wavering"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._keeps, self._favourite = traits.KEEP_MATCHING.draw(rng), self.weights
        signs = np.where(self.weights, self.weights, rng.choice([-1, 1], scenario.channels))
        self._readings = np.diag(signs)

    def mend(self, felt: Floats, cue: int) -> None:
        other = self._readings[self.rng.integers(len(self._readings))]
        self.weights = self._favourite if self.rng.random() < self._keeps else other


class RuleTesting(Pedestrian):
    """Heeds one feature until it misleads them, and then one that would have been right."""

    kind = "rule-testing"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._shifts = traits.SHIFT_AFTER_ERROR.draw(rng)

    def mend(self, felt: Floats, cue: int) -> None:
        other = self.first_weights()
        if self.rng.random() < self._shifts and self.read(felt) != cue:
            self.weights = other if (other @ felt > 0) == cue else -other


class Cautious(Convention):
    """Waits unless every feature that they heed says the same."""

    kind = "cautious"

    def read(self, felt: Floats) -> int | None:
        heeded = np.abs(self.weights).argsort()[-2:]
        cues = (np.sign(self.weights) * felt)[heeded] > self.criterion
        return int(cues[0]) if cues[0] == cues[-1] else None


class Accumulating(Convention):
    """Adds up evidence until it reaches a bound, so a faint signal is answered late."""

    kind = "accumulating"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._bound, self._evidence = rng.uniform(0.4, 1.5), 0.0

    def read(self, felt: Floats) -> int | None:
        if abs(self._evidence) < self._bound:
            self._evidence += float(self.weights @ felt) - self.criterion
        return int(self._evidence > 0) if abs(self._evidence) >= self._bound else None

    def mend(self, felt: Floats, cue: int) -> None:
        self._evidence = 0.0


class Exemplar(Pedestrian):
    """Starts with no reading, and recalls what cars with lamps like this one went on to do."""

    kind = "exemplar"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._memory = memories.Exemplars(2, scenario.channels, rng)
        self._sure = rng.uniform(0.6, 0.9)

    def read(self, felt: Floats) -> int | None:
        chances = self._memory.chances(felt)
        return int(chances.argmax()) if chances.max() > self._sure else None

    def mend(self, felt: Floats, cue: int) -> None:
        self._memory.learn(felt, cue, good=True)


class Contrast(Convention):
    """Judges each feature against the lamps of the last few cars, so a repeated one seems faint."""

    kind = "contrast"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._strength, self._rate = rng.uniform(0.15, 0.45), rng.uniform(0.2, 0.7)
        self._used_to: Floats = np.zeros(scenario.channels)

    def read(self, felt: Floats) -> int | None:
        return super().read(felt - self._strength * self._used_to)

    def mend(self, felt: Floats, cue: int) -> None:
        self._used_to = self._used_to + self._rate * (felt - self._used_to)
