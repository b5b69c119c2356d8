"""A population of people who choose: the share who begin with each habit and each reading."""

from collections.abc import Sequence

import numpy as np

from rooflight.device.core.scenarios import Array, Floats, Namespace, Scenario
from rooflight.export.policy import Policy, Step, Weights
from rooflight.training.learners.signals.align.choices import ChoiceModel
from rooflight.training.learners.signals.align.model import nearest
from rooflight.training.learners.signals.align.situations import situations
from rooflight.training.learners.signals.population.readers import (
    DEFAULT_PEOPLE,
    ROUNDS,
    Readers,
    Respond,
    each_step,
)


class ChoiceReaders(Readers[ChoiceModel, Floats]):
    """A reading is the likelihood of the person's steps for each first [habit, reading]."""

    def __init__(self, model: ChoiceModel) -> None:
        super().__init__(model)
        self._unchanging = ChoiceModel(self.scenario, model.constants._replace(change=0.0))

    def reading(self, steps: Step) -> Floats:
        """The backward pass of the hidden Markov model, whose forward pass is `learn`."""
        w, change = self.default, self.model.constants.change
        cells, likelihood = self.model.cells, np.ones(w["belief"].shape)
        context, _, right = cells.locate(np, w, steps.cue, steps.state)
        level = nearest(np, steps.shown, w["levels"])
        answers = cells.answer(np, w, steps.state, steps.response), right
        given, meant = (cells.at(context, level, each)[:, None] for each in answers)
        history = zip(each_step(steps), self._chances(steps), given, meant, strict=True)
        for step, chance, *where in reversed(list(history)):
            mistaken = self.model.mistaken(np, w, step, *where)
            fresh = change + w["wavers"] * self.model.ending(np, step)
            likelihood = (
                (1 - fresh - change) * likelihood
                + fresh * (w["prior"] * likelihood).sum(axis=1, keepdims=True)
                + change * (w["share"] * likelihood).sum(axis=0)
            )
            opposite = np.roll(likelihood, likelihood.shape[1] // 2, axis=1)
            likelihood = chance * (likelihood + w["shifts"] * mistaken * (opposite - likelihood))
            likelihood /= likelihood.max()
        return likelihood

    def _chances(self, steps: Step) -> list[Array]:
        """Of each response: what is left of an even belief, if nobody's reading ever changes."""
        w = {**self.default, "shifts": 0.0, "wavers": 0.0}
        even, chances = np.ones_like(w["belief"]), []
        for step in each_step(steps):
            w |= self._unchanging.learn(np, w | {"belief": even}, step)
            chances.append(w["belief"])
        return chances

    def start(self, people: Sequence[Floats]) -> Weights:
        """A reading is made likelier by one factor under all habits: few people show no more."""
        default, heeds = self.default["belief"], self.default["ignores"] == 0
        belief, likelihoods = default, np.reshape(people, (-1, default.size))
        readings = self.default["prior"]
        caution = _default_people(likelihoods, default.ravel())
        for _ in range(ROUNDS):
            counts = belief * (1 / (likelihoods @ belief.ravel()) @ likelihoods).reshape(
                belief.shape
            )
            counts += caution * default
            habits = counts.sum(axis=1, keepdims=True)
            expected = (habits * readings * heeds).sum(axis=0)  # 0 where nobody begins
            tilt = (counts * heeds).sum(axis=0) / np.where(expected, expected, 1)
            readings = np.where(heeds, readings * tilt, readings)
            readings /= readings.sum(axis=1, keepdims=True)
            belief = habits / habits.sum() * readings
        return {"belief": belief}

    def gain(self, person: Floats, start: Weights) -> float:
        return float(
            np.log(np.sum(person * start["belief"]) / np.sum(person * self.default["belief"]))
        )

    def lamp(self, people: Sequence[Floats]) -> Policy:
        start, cells = self.start(people), self.model.cells
        # The default is there for whoever comes next, and should not outvote a small group.
        belief = sum((_posterior(each, start) for each in people), 0.1 * start["belief"])
        chance = (belief.sum(axis=0) @ self.default["table"]).reshape(cells.shape) / belief.sum()
        # Of levels that do equally well, those near the ends are the easiest to tell apart.
        merit = chance + 0.01 * (cells.levels**2).mean(axis=1, keepdims=True)
        best = cells.levels[merit.argmax(axis=1).ravel()]  # [context and answer, channel]
        return Policy(self.scenario, self._signal, cells.weights | {"best": best})

    def _signal(self, xp: Namespace, _: Scenario, w: Weights, cue: Array, state: Array) -> Array:
        context, _cue, right = self.model.cells.locate(xp, w, cue, state)
        return xp.take(w["best"], context * self.model.cells.answers + right, axis=0)

    def misreading(self, person: Floats, start: Weights, lamp: Policy) -> float:
        cells, (cues, states) = self.model.cells, situations(self.scenario)
        context, _, right = cells.locate(np, self.default, cues, states)
        level = np.square(lamp.signals(cues, states)[:, None] - cells.levels).sum(2).argmin(1)
        drawn = self.default["table"][:, cells.at(context, level, right)].mean(axis=1)
        return float(1 - _posterior(person, start).sum(axis=0) @ drawn)

    def double(self, person: Floats, start: Weights, rng: np.random.Generator) -> Respond:
        """They have their likeliest habit, and change in no other way.

        The model expects anyone to change now and then, which alone would make personalising pay.
        """
        belief, cells = _posterior(person, start), self.model.cells
        belief[np.arange(len(belief)) != belief.sum(axis=1).argmax()] = 0
        w = {**self.default, "belief": belief / belief.sum()}

        def respond(step: Step) -> Floats:
            responses = np.arange(cells.answers, dtype=float)[:, None]
            if not self.scenario.action.discrete:
                states = step.state.repeat(cells.answers, axis=0)
                responses = np.asarray(self.scenario.informed(cells.cues, states, np))
            # The right answer comes first, so that under any lamp the same draws are the slips.
            right, left = cells.locate(np, w, step.cue, step.state)[2], rng.random()
            for response in np.roll(responses, -right, axis=0):
                after = self._unchanging.learn(np, w, step._replace(response=response[None]))
                if (left := left - after["evidence"]) < 0:
                    break
            w.update(after)
            return np.asarray(response)

        return respond


def _default_people(likelihoods: Floats, default: Floats) -> float:
    """The less that people predict each other, the more of them the default counts as."""
    relative = likelihoods / (likelihoods @ default)[:, None]
    foretold = (relative * default) @ relative.T
    by_others, counts = (
        foretold.sum(axis=1) - foretold.diagonal(),
        DEFAULT_PEOPLE * 2.0 ** np.arange(6),
    )
    scores = np.log((by_others[:, None] + counts) / (len(relative) - 1 + counts)).sum(axis=0)
    return float(counts[scores.argmax()])


def _posterior(likelihood: Floats, start: Weights) -> Floats:
    joint = likelihood * start["belief"]
    return np.asarray(joint / joint.sum())
