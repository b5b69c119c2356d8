"""A population whose responses are graded: one group around a shared reading, and everyone else.

The group's reading goes in the steady filter, and the filter for a reading that has just changed
keeps `align`'s own wide prior. So a person unlike the group is noticed in a step or two.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rooflight.device.core.scenarios import Array, Floats
from rooflight.export.policy import Policy, Step, Weights
from rooflight.training.learners.signals.align.graded import GradedModel
from rooflight.training.learners.signals.align.situations import situations
from rooflight.training.learners.signals.population.readers import (
    DEFAULT_PEOPLE,
    ROUNDS,
    Readers,
    Respond,
    each_step,
)

_FILTERS = 2  # for each code: steady and changing
_FIRST_STEPS = 30  # later ones say more about what a person has learned than about where they began
_SPREAD = 0.15**2  # the variance expected within a group, in each part of a reading


class Regression(NamedTuple):
    """A normal approximation to one person's likelihood."""

    code: int
    heeds: float  # the chance that the lamp makes a difference to them
    mean: Floats  # [action, channels + 1]
    variance: Floats
    noise: float
    steps: Step


class _Group(NamedTuple):
    code: int
    mean: Floats
    variance: Floats  # of a new member's reading
    members: Floats  # each person's chance of being one


class GradedReaders(Readers[GradedModel, Regression]):
    def reading(self, steps: Step) -> Regression:
        count = max(_FIRST_STEPS, self.scenario.steps * self.scenario.channels)
        steps = Step(*(column[:count] for column in steps))
        w = self._follow({}, steps)[1]
        attending = w["belief"] * w["heeds"]
        best = int(attending[: 2 * _FILTERS].argmax())  # only these can follow any reading
        variance = np.diagonal(w["covariance"][best], axis1=1, axis2=2)
        noise = w["noise"][best].item()
        return Regression(
            best // _FILTERS, attending.sum(), w["mean"][best], variance, noise, steps
        )

    def start(self, people: Sequence[Regression]) -> Weights:
        if not people:
            return {}
        group = self._largest_group(people)
        steady, size = _FILTERS * group.code, group.members.sum()
        w = {name: self.default[name].copy() for name in ("belief", "mean", "covariance", "noise")}
        # Everyone outside the group is expected to be like the default, in the code that they use.
        counts, blind = DEFAULT_PEOPLE * w["belief"], 1 - self.default["heeds"]
        for person, member in zip(people, group.members, strict=True):
            counts[_FILTERS * person.code] += person.heeds - member
            counts += (1 - person.heeds) * blind / blind.sum()
        counts[steady + 1] += counts[steady]
        counts[steady] = size
        w["belief"], w["mean"][steady] = counts / counts.sum(), group.mean
        w["covariance"][steady] = group.variance[..., None] * np.eye(group.mean.shape[1])
        noise = group.members @ [person.noise for person in people]
        w["noise"][steady] = (noise + w["noise"][steady]) / (size + 1)
        return w

    def _largest_group(self, people: Sequence[Regression]) -> _Group:
        """Expectation-maximisation, from the person who has most others near them."""
        from scipy.special import expit  # slow to load, and `align` with no prior needs none of it

        code, heeds, mean, variance = (
            np.array(each) for each in list(zip(*people, strict=True))[:4]
        )
        wide = np.diagonal(self.default["covariance"], axis1=2, axis2=3)[_FILTERS * code]
        apart = _log_density(mean - self.default["mean"][_FILTERS * code], variance + wide)

        def members(of: int, centre: Array, spread: Array, share: float) -> Array:
            odds = _log_density(mean - centre, variance + spread) - apart
            return expit(odds + np.log(share / (1 - share))) * heeds * (code == of)

        seeds = [members(code[n], mean[n], variance[n] + _SPREAD, 0.5) for n in range(len(people))]
        first = int(np.argmax(np.sum(seeds, axis=1)))
        inside, spread, usual = seeds[first], _SPREAD, self.default["mean"][_FILTERS * code[first]]
        for _ in range(ROUNDS):
            precision = inside[:, None, None] / (variance + spread)
            doubt = 1 / (precision.sum(axis=0) + 1 / wide[first])
            centre = doubt * ((precision * mean).sum(axis=0) + usual / wide[first])
            pull = spread / (variance + spread)
            scatter = ((pull * (mean - centre)) ** 2 + pull * variance + doubt).mean(axis=(1, 2))
            spread = (inside @ scatter + _SPREAD) / (inside.sum() + 1)
            share = (inside.sum() + 0.5) / (len(people) + DEFAULT_PEOPLE)
            inside = members(code[first], centre, spread, share)
        return _Group(int(code[first]), centre, np.minimum(spread + doubt, wide[first]), inside)

    def gain(self, person: Regression, start: Weights) -> float:
        return self._follow(start, person.steps)[0] - self._follow({}, person.steps)[0]

    def lamp(self, people: Sequence[Regression]) -> Policy:
        """The best of the designer's lamp, the largest group's, and the average reader's."""
        lamps = [self._lamp_for(self.default["expected"], self.default["belief"])]
        if not people:
            return lamps[0]
        group = self._largest_group(people)
        alike = [person.heeds * (person.code == group.code) + 1e-9 for person in people]
        average = np.average([person.mean for person in people], axis=0, weights=alike)
        only = np.eye(len(self.default["belief"]))[_FILTERS * group.code]
        lamps += [self._lamp_for(mean, only) for mean in (group.mean, average)]
        return min(lamps, key=lambda lamp: self._misreadings(people, lamp).sum())

    def _lamp_for(self, reading: Floats, belief: Floats) -> Policy:
        w = {
            **self.default,
            "belief": belief,
            "mean": self.default["heeds"][:, None, None] * reading,
        }
        return Policy(self.scenario, self.model.signal, {**w, **self.model.plan(np, w)})

    def misreading(self, person: Regression, start: Weights, lamp: Policy) -> float:
        return float(self._misreadings([person], lamp)[0])

    def _misreadings(self, people: Sequence[Regression], lamp: Policy) -> Floats:
        cues, states = situations(self.scenario)
        step = Step(cues, states, lamp.signals(cues, states), None, None, None)
        right = self.scenario.action.scaled(self.scenario.informed(cues, states, np))
        given = np.clip(
            self._intents([(_FILTERS * each.code, each.mean) for each in people], step), -1, 1
        )
        miss = np.abs(given - right).mean(axis=(1, 2)) / (2 * np.abs(right).mean() + 1e-9)
        heeds = np.array([person.heeds for person in people])
        return np.asarray(heeds * miss + (1 - heeds) / 2)

    def double(self, person: Regression, start: Weights, rng: np.random.Generator) -> Respond:
        # Followed from the population's start, or errors of estimation would pass for differences.
        w, action = self._follow(start, person.steps)[1], self.scenario.action
        best = int(w["belief"].argmax())

        def respond(step: Step) -> Floats:
            intent = self._intents([(best, w["mean"][best])], step)[0, 0]
            scaled = rng.normal(intent, np.sqrt(w["noise"][best]))
            return action.nearest(action.middle + action.radius * scaled)

        return respond

    def _follow(self, start: Weights, steps: Step) -> tuple[float, Weights]:
        """The log-likelihood of the responses, each foretold, and the belief after them."""
        w, evidence = {**self.default, **start}, 0.0
        for step in each_step(steps):
            w |= self.model.learn(np, w, step)
            evidence += np.log(w["evidence"])
        return evidence, w

    def _intents(self, readings: Sequence[tuple[int, Floats]], step: Step) -> Floats:
        """[readings, rows, action], from -1 to 1. A reading is a filter's number and a mean."""
        felt, offset = self.model.regressors(np, self.default, step)
        gains, second = self.default["gains"], self.default["second"]
        return np.array([felt @ mean.T * gains[n] + second[n] * offset for n, mean in readings])


def _log_density(gap: Array, variance: Array) -> Array:
    """Student's, with four degrees of freedom: a filter can be too sure of one number."""
    return -(np.log(variance) / 2 + 2.5 * np.log1p(gap**2 / variance / 4)).sum(axis=(1, 2))
