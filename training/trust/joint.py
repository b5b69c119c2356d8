"""`joint`: the advice, and with `align` the signal too, chosen from one belief."""

import math

import numpy as np

from device.protocol.records import Interaction
from device.scenarios import Array, Floats, Namespace, Scenario
from device.scenarios.overtake import HOLD_BACK, PASS, Overtake
from export.policy import Policy, Weights
from training.learning.learner import Learner
from training.trust.advice import Mission, Terms
from training.trust.behaviour import TRUTHS, Site, costs, own_choice
from training.trust.belief import GRID, JointBelief
from training.trust.planner import Outlook
from training.trust.population import Population

_TURN = 0.6
_SHARPNESS = 6.0
_FULL = 1.0


def turned_signal(
    xp: Namespace, scenario: Scenario, weights: Weights, cue: Array, state: Array
) -> Array:
    """The fixed lamp, with its two signals swapped if `turned` is 1."""
    return scenario.fixed(xp.abs(cue - weights["turned"]), state, xp)


def usual_reading(road: Overtake, signal: Floats, state: Floats) -> float:
    """The chance that someone who expects the fixed lamp takes `signal` to mean holding back."""
    passing, holding = (road.fixed(np.array([float(a)]), state, np) for a in (PASS, HOLD_BACK))
    half = (holding - passing) / 2
    lean = float((signal - passing - half) @ half) / max(float(half @ half), 1e-9)
    return 0.5 + 0.5 * math.tanh(_SHARPNESS * lean)


class JointAdviser(Learner):
    """With no `lamp` learner, it chooses the signal itself."""

    def __init__(
        self, road: Overtake, population: Population, mission: Mission, lamp: Learner | None
    ) -> None:
        self._road, self._mission, self._lamp = road, mission, lamp
        self._belief = JointBelief(road, population)
        self._turned = population.backwards > 0.5
        level = road.scan_right / (road.scan_right + road.scan_wrong)
        self._scans = np.array([1 - level, level])
        self._shares = np.array([1 - road.hazard_prior, road.hazard_prior])
        self._cost = costs(road, GRID[:, None], TRUTHS)
        cost = costs(road, GRID[:, None], self._scans)
        alone = own_choice(cost, self._belief.rationalities[..., None])
        self._saving = (alone * cost).sum(-1, keepdims=True) - cost

    def observe(self, interaction: Interaction) -> None:
        self._turned = self._should_be_turned()
        signal, state = np.array(interaction.signals[0]), np.array(interaction.states[0])
        self._belief.observe(Site.of(interaction), usual_reading(self._road, signal, state))
        self._mission.advance()
        if self._lamp:
            self._lamp.observe(interaction)

    def rate(self, trust: float) -> None:
        self._belief.rate(trust)
        if self._lamp:
            self._lamp.rate(trust)

    def policy(self) -> Policy:
        belief = self._belief
        following = (belief.chances * belief.following()).sum((1, 2))
        weight = belief.chances.sum((1, 2))
        if self._lamp:
            signs = np.ones(2)
        else:
            signs = np.array([-_FULL, 1]) if self._should_be_turned() else np.array([1, -_FULL])
        counter = belief.trackers[belief.accounts.argmax()].as_beta()
        share = signs @ following / counter.mean
        good = np.tensordot(np.abs(signs) @ weight / (np.abs(signs) @ weight).sum(), belief.good, 1)
        terms = Terms(np.tensordot(share, self._cost, 1), good)
        saving = np.tensordot(belief.chances.sum((0, 1)), self._saving, 2)
        outlook = Outlook(self._shares, saving.T, good.T)
        return self._mission.policy(self._lamp_policy(), counter, terms, outlook)

    def estimates(self) -> dict[str, float]:
        belief = self._belief
        trusts = [(tracker.trust, *tracker.interval()) for tracker in belief.trackers]
        trust, low, high = (belief.accounts @ np.array(trusts)).tolist()
        return {
            "trust": trust,
            "trust_low": low,
            "trust_high": high,
            "health_weight": float(belief.weight @ GRID),
            "misread_chance": abs(self._should_be_turned() - belief.backwards),
            "reading_confidence": max(belief.backwards, 1 - belief.backwards),
            "ignoring_chance": belief.ignoring,
        }

    def _should_be_turned(self) -> bool:
        return self._belief.backwards > (1 - _TURN if self._turned else _TURN)

    def _lamp_policy(self) -> Policy:
        if self._lamp:
            return self._lamp.policy()
        return Policy(self._road, turned_signal, {"turned": self._should_be_turned()})
