"""One belief over how a person reads the lamp, what they value, and how their trust moves.

A person judges the advice that they read, by their own weight. So their history of good and bad
advice depends on their reading, and on whether they would rather be delayed than harmed. Each of
those four *accounts* has a trust tracker of its own, and a report favours the accounts whose
trackers expected it. A choice is weighed on a grid of reading, reliance, rationality and weight.
"""

import numpy as np

from device.scenarios import Floats
from device.scenarios.overtake import HOLD_BACK, Overtake
from training.trust.behaviour import TRUTHS, Site, choice_chance, costs, is_good, own_choice
from training.trust.dynamics.tracker import TrustTracker
from training.trust.population import Population
from training.trust.weight import WEIGHTS

USUAL, BACKWARDS = 0, 1
# The middles of equal cells, so that no weight sits on the tie between harm and delay.
GRID = (np.arange(40) + 0.5) / 40
# κ, for costs of 10.
_RATIONALITIES = np.array([0.2, 0.5, 1.0, 2.5])
_RATIONALITY_PRIOR = np.array([0.15, 0.25, 0.4, 0.2])
# Reliance multiplies the odds of following that trust alone would give. At 0 the lamp is ignored.
_RELIANCES = np.array([0.0, 0.25, 1.0, 4.0])
_RELIANCE_PRIOR = np.array([0.05, 0.1, 0.7, 0.15])
# Chances, in each interaction.
_NEW_READING = 0.01
_NEW_RELIANCE = 0.01
_NEW_VALUES = 0.002
_SLIP = 0.01
_REPORT_POWER = 1.0
_STRAY = 0.01


class JointBelief:
    def __init__(self, road: Overtake, population: Population) -> None:
        self._road = road
        self.rationalities = _RATIONALITIES[:, None] * 20 / (road.harm + road.delay)
        self.good = is_good(road, GRID[:, None], TRUTHS) * 1.0  # [weight, truth, advice]
        self._cautious = self.good[:, 1, HOLD_BACK].astype(int)  # [weight]
        self._sides = np.eye(2)[self._cautious]  # [weight, cautious]
        weight = np.interp(GRID, WEIGHTS, population.weight)
        self._values = np.outer(_RATIONALITY_PRIOR, weight / weight.sum())
        reading = np.array([1 - population.backwards, population.backwards])
        # [reading, reliance, rationality, weight]
        self.chances: Floats = np.multiply.outer(np.outer(reading, _RELIANCE_PRIOR), self._values)
        first = TrustTracker(population.trust)
        self.trackers = [first.copy() for _ in range(4)]  # by 2 * reading + cautious

    def observe(self, site: Site, holding_back: float) -> float:
        """`holding_back` is the chance that a usual reader took the lamp to say so.

        Returns the chance that the choice had been given.
        """
        self._drift()
        read = np.array([[1 - holding_back, holding_back], [holding_back, 1 - holding_back]])
        evidence = 1.0
        if site.choice is not None:
            alone = own_choice(costs(self._road, GRID, site.scan), self.rationalities)
            advised = read[:, site.choice, None, None, None]
            chance = choice_chance(self.following(), advised, alone[..., site.choice])
            evidence = self._weigh(_SLIP / 2 + (1 - _SLIP) * chance)
        success = read @ self.good[[0, -1], site.hazard].T
        for tracker, good in zip(self.trackers, success.ravel().tolist(), strict=True):
            tracker.take_outcome(good)
        return evidence

    def rate(self, trust: float) -> float:
        """Returns the density that the report had been given."""
        density = np.exp([tracker.log_density(trust) for tracker in self.trackers])
        for tracker in self.trackers:
            tracker.take_report(trust)
        return self._weigh(self._spread((_STRAY + (1 - _STRAY) * density) ** _REPORT_POWER))

    def following(self) -> Floats:
        """The chance that the advice as read is followed, at each point of the grid."""
        trust = self._spread(np.clip([tracker.trust for tracker in self.trackers], 0.02, 0.98))
        odds = trust / (1 - trust) * _RELIANCES[:, None, None]
        return odds / (1 + odds)

    @property
    def accounts(self) -> Floats:
        """The chance of each tracker's account."""
        return np.asarray(self.chances.sum((1, 2)) @ self._sides).ravel()

    @property
    def backwards(self) -> float:
        return float(self.chances[BACKWARDS].sum())

    @property
    def ignoring(self) -> float:
        return float(self.chances[:, 0].sum())

    @property
    def weight(self) -> Floats:
        """The chance of each weight in GRID."""
        return np.asarray(self.chances.sum((0, 1, 2)))

    def _spread(self, by_account: Floats) -> Floats:
        return by_account.reshape(2, 1, 1, 2)[..., self._cautious]

    def _weigh(self, likelihood: Floats) -> float:
        chances = self.chances * likelihood
        evidence = float(chances.sum())
        self.chances = chances / evidence
        return evidence

    def _drift(self) -> None:
        """People change. Each account carries on the trust of the likeliest one to lead to it."""
        readings = np.array([[1 - _NEW_READING, _NEW_READING], [_NEW_READING, 1 - _NEW_READING]])
        sides = (1 - _NEW_VALUES) * np.eye(2) + _NEW_VALUES * (self._values.sum(0) @ self._sides)
        sources = (self.accounts[:, None] * np.kron(readings, sides)).argmax(0)
        self.trackers = [
            self.trackers[source] if source == account else self.trackers[source].copy()
            for account, source in enumerate(sources)
        ]
        chances = self.chances + _NEW_READING * (self.chances[::-1] - self.chances)
        relying = chances.sum(1, keepdims=True) * _RELIANCE_PRIOR[:, None, None]
        chances += _NEW_RELIANCE * (relying - chances)
        chances += _NEW_VALUES * (chances.sum((2, 3), keepdims=True) * self._values - chances)
        self.chances = chances
