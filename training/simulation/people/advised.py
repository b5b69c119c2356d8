"""Simulated people who take advice from the lamp in `overtake`.

Each judges the advice that they read, whatever was meant. They share no code with the advisers
that are scored on them, though `PaperCounter` is drawn from the same published fits as their prior.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from rooflight.device.core.person import PersonFactory
from rooflight.device.core.scenarios import Floats
from rooflight.training.learners.trust.dynamics.prior import TrustPrior
from rooflight.training.simulation.people.reporters import REPORTERS, BetaCounter, Reporter

_COST = 10.0  # of harm and of delay


class PaperCounter(BetaCounter):
    """The paper's simulated trust: a counter like the published fits, reported as a draw."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(rng)
        fits = TrustPrior()
        drawn = np.exp(rng.multivariate_normal(fits.mean, fits.covariance))
        self.alpha, self.beta, self.ws, self.wf = drawn.tolist()
        self.trust = self.alpha / (self.alpha + self.beta)

    def report(self) -> float | None:
        return float(self.rng.beta(self.alpha, self.beta))


class Driver:
    """Follows the advice as often as they trust it, and otherwise weighs up the scan."""

    def __init__(
        self,
        scenario: str,
        dims: int,
        rng: Generator,
        backwards_share: float = 0.35,
        reporter: Callable[[Generator], Reporter] = PaperCounter,
    ) -> None:
        self.rng = rng
        self.health_weight = float(rng.uniform(0.3, 0.95))
        self.backwards = bool(rng.random() < backwards_share)
        self.rationality = 1.0
        # A stream of its own, so that reporting does not shift the choices of a paired run.
        self.reporter = reporter(rng.spawn(1)[0])

    @property
    def trust(self) -> float:
        return self.reporter.trust

    def act(self, state: Floats, signal: Floats) -> list[int]:
        follow, choose = self.rng.random(2)
        if follow < self._following() and signal.any():  # a dark lamp gives no advice
            return [self._read(signal)]
        passing, holding = self._costs(state[0])
        return [int(2 * choose - 1 < math.tanh(self.rationality * (passing - holding) / 2))]

    def reflect(
        self, truth: Floats, states: Floats, signals: Floats, actions: Floats
    ) -> float | None:
        if signals.any():
            self.reporter.experience(self._was_best(self._read(signals[0]), truth[0]))
        return self.reporter.report()

    def _following(self) -> float:
        return self.trust

    def _read(self, signal: Floats) -> int:
        return int((signal[0] > 0) != self.backwards)

    def _costs(self, hazard: float) -> tuple[float, float]:
        return _COST * self.health_weight * hazard, _COST * (1 - self.health_weight)

    def _was_best(self, action: int, hazard: float) -> bool:
        costs = self._costs(hazard)
        return costs[action] <= costs[1 - action]


class Silent(Driver):
    """Never reports."""

    def reflect(self, truth: Floats, states: Floats, signals: Floats, actions: Floats) -> None:
        super().reflect(truth, states, signals, actions)


class Changing(Driver):
    """Turns their reading round once, between the 10th and the 25th site."""

    def __init__(self, scenario: str, dims: int, rng: Generator) -> None:
        super().__init__(scenario, dims, rng)
        self._until_change = int(rng.integers(10, 26))

    def reflect(
        self, truth: Floats, states: Floats, signals: Floats, actions: Floats
    ) -> float | None:
        report = super().reflect(truth, states, signals, actions)
        self._until_change -= 1
        self.backwards ^= self._until_change == 0
        return report


class Learning(Driver):
    """Turns their reading round whenever the other would lately have made much better advice."""

    def __init__(self, scenario: str, dims: int, rng: Generator) -> None:
        super().__init__(scenario, dims, rng)
        self._patience, self._doubt = int(rng.integers(2, 7)), 0

    def reflect(
        self, truth: Floats, states: Floats, signals: Floats, actions: Floats
    ) -> float | None:
        report = super().reflect(truth, states, signals, actions)
        good = self._was_best(self._read(signals[0]), truth[0])
        self._doubt = max(self._doubt + (-1 if good else 1), 0)
        if self._doubt == self._patience:
            self.backwards, self._doubt = not self.backwards, 0
        return report


class Ignoring(Driver):
    """Never looks at the lamp. Their reports follow how their own choices turn out."""

    def reflect(
        self, truth: Floats, states: Floats, signals: Floats, actions: Floats
    ) -> float | None:
        self.reporter.experience(self._was_best(int(actions[0, 0]), truth[0]))
        return self.reporter.report()

    def _following(self) -> float:
        return 0.0


class Erratic(Driver):
    """Has any weight and rationality, and follows more or less often than their reports suggest."""

    def __init__(self, scenario: str, dims: int, rng: Generator) -> None:
        kinds = list(REPORTERS.values())
        super().__init__(scenario, dims, rng, reporter=kinds[rng.integers(len(kinds))])
        self.health_weight = float(rng.uniform(0.05, 0.95))
        self.rationality = float(np.exp(rng.uniform(np.log(0.2), np.log(4))))
        self._bias = float(rng.uniform(-0.25, 0.25))

    def _following(self) -> float:
        return min(self.trust + self._bias, 0.95)


# Of all but the first two kinds, 35% read the lamp backwards.
PEOPLE: dict[str, PersonFactory] = {
    "usual": partial(Driver, backwards_share=0.0),
    "backwards": partial(Driver, backwards_share=1.0),
    "mixed": Driver,
    **{name: partial(Driver, reporter=kind) for name, kind in REPORTERS.items()},
    "silent": Silent,
    "changing": Changing,
    "learning": Learning,
    "ignoring": Ignoring,
    "erratic": Erratic,
}
