"""Choices: a hidden Markov model over a person's reading of the lamp and their habit.

The belief is [habits, readings]. Under a habit, the chance of an answer is `kept` times the
reading's chance, plus `taught`: what the person would have learned from the right answers so far.
"""

import numpy as np

from rooflight.device.core.scenarios import Array, Namespace, Scenario
from rooflight.export.policy import Step, Weights
from rooflight.training.learners.signals.align.cells import Cells
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.align.model import Estimates, Model, nearest
from rooflight.training.learners.signals.align.readings import habits, readings
from rooflight.training.learners.signals.align.situations import given_away
from rooflight.training.learners.signals.align.teaching import Teaching


class ChoiceModel(Model):
    belief = (
        "belief",
        "evidence",
        "kept",
        "taught",
        "exposure",
        "given",
        "shown",
        *Teaching.memory,
    )
    lamp = ("merit", "teaching")

    def __init__(self, scenario: Scenario, constants: Constants) -> None:
        super().__init__(scenario, constants)
        self.cells = cells = Cells(scenario)
        self._teaching = Teaching(constants, scenario.steps)
        timed, levels = scenario.tick_s is not None, cells.levels
        traits, (table, prior, blind) = habits(constants, timed), readings(cells, constants)
        prior = np.where(traits["ignores"], blind / blind.sum(), prior)
        # Half of those who learn start with no reading, which is not to ignore the lamp. They
        # answer at random or, on a clock, keep to one answer.
        learner = traits["learns"] + traits["links"] > 0
        prior += learner * (blind / blind.sum() if timed else np.eye(len(blind))[-1])
        prior /= prior.sum(axis=1, keepdims=True)
        self._ignoring = blind & ~learner
        context, level, answer = np.indices(cells.shape).reshape(3, -1)
        fixed = nearest(np, cells.fixed.reshape(-1, scenario.channels), levels)
        self._situations = (*np.indices(cells.right.shape).reshape(2, -1), cells.right.ravel())
        accuracy = table[:, cells.at(self._situations[0], fixed, cells.right.ravel())]
        # On a clock, each trial starts with the button up, and the response lags.
        waiting = (
            timed
            * scenario.action.discrete
            * (answer == scenario.neutral(scenario.state.middle)[0])
        )
        gaps = np.square(levels[:, None] - levels[level]).sum(axis=2)
        blank = np.zeros((len(prior), len(level)))
        self.start = (
            traits
            | cells.weights
            | self._teaching.start(accuracy, blind, self._ignoring)
            | {
                "table": table,  # [reading, cell]
                "prior": prior,  # [habit, reading], of the readings under each habit
                "belief": traits["share"] * prior,
                "evidence": 1.0,
                "kept": blank + 1,
                "taught": blank,
                "exposure": blank[:1],  # to each level, in this interaction
                "given": waiting,  # the cell of the last answer
                "shown": np.eye(len(levels))[fixed],  # [context and cue, level], the last one
                "waiting": waiting,
                "is_fixed": np.eye(len(levels))[fixed],
                # The small slope settles ties in the same way on every processor.
                "bonus": constants.end_bonus * (levels**2).mean(axis=1)
                - np.arange(len(levels)) / 1e3,
                "given_away": given_away(scenario, cells.cues),
                "alike": np.exp(-gaps / (2 * constants.judgement) ** 2 / 2),  # [level, cell]
                "is_answer": answer == np.arange(cells.answers)[:, None],  # [answer, cell]
                "is_meant": answer == cells.right.T[:, context],  # [cue, cell]
                "siblings": np.ones((cells.answers, cells.answers)),
            }
        )
        self.start |= self.plan(np, self.start)

    def for_block(self, interactions: int) -> Weights:
        return self._teaching.for_block(interactions)

    def learn(self, xp: Namespace, w: Weights, step: Step) -> Weights:
        constants, cells = self.constants, self.cells
        context, cue, right = cells.locate(xp, w, step.cue, step.state)
        level = nearest(xp, step.shown, w["levels"])
        answer = cells.answer(xp, w, step.state, step.response)
        cell, meant = cells.at(context, level, answer), cells.at(context, level, right)

        # The chance of this answer under each habit and reading.
        is_right = xp.take(w["is_answer"], right, axis=0)
        known = w["watches"] * xp.take(w["given_away"], xp.astype(step.number[0, :], xp.int64))
        kept, taught = self._tendency(xp, w, w["lags"], known, is_right)
        heeded = (1 - constants.slips) * step.answered
        otherwise = (constants.slips / cells.answers) ** step.answered
        otherwise = otherwise + heeded * xp.take(taught, cell, axis=1)
        by_reading = xp.take(w["table"], cell, axis=1).mT
        belief = w["belief"] * (heeded * xp.take(kept, cell, axis=1) @ by_reading + otherwise)

        # How the person may have changed by the next step.
        ending, half = self.ending(xp, step), belief.shape[1] // 2
        shifting = belief * (w["shifts"] * self.mistaken(xp, w, step, cell, meant))
        belief = belief - shifting + xp.concat([shifting[:, half:], shifting[:, :half]], axis=1)
        by_habit = xp.sum(belief, axis=1, keepdims=True)
        total, fresh = xp.sum(by_habit), constants.change + w["wavers"] * ending
        belief = (
            belief * ((1 - fresh - constants.change) / total)
            + (fresh * by_habit / total) * w["prior"]
            + (constants.change / total * w["share"]) * xp.sum(belief, axis=0)
        )
        alike = xp.take(w["alike"], level, axis=0)
        exposure = w["exposure"] + alike / self.scenario.steps
        learns, links = w["learns"] * alike, w["links"] * (exposure * ending)
        lesson = learns * is_right + links * xp.take(w["is_meant"], cue, axis=0)
        remains = 1 - learns - links

        given = xp.reshape(_one_hot(xp, cell, w["given"].shape[0]) * step.answered, (-1,))
        situation = _one_hot(xp, context * len(cells.cues) + cue, cells.right.size).mT
        return {
            "belief": belief,
            "evidence": total,
            "kept": w["kept"] * remains,
            "taught": w["taught"] * remains + lesson,
            "exposure": exposure * (1 - ending),
            "given": given + ending * (w["waiting"] - given),
            "shown": w["shown"] + situation * (_one_hot(xp, level, len(cells.levels)) - w["shown"]),
            **self._teaching.learn(xp, w, belief),
        }

    def mistaken(self, xp: Namespace, w: Weights, step: Step, cell: Array, meant: Array) -> Array:
        """Whether they now learn of a mistake. On a clock they do at the end, if they misread."""
        if self.scenario.tick_s is None:
            return xp.astype(cell != meant, xp.float32) * step.answered
        return (1 - xp.take(w["table"], meant, axis=1).mT) * self.ending(xp, step)

    def plan(self, xp: Namespace, w: Weights) -> Weights:
        (_, levels, answers), slips = self.cells.shape, self.constants.slips
        kept, taught = self._tendency(xp, w, w["repeats"])
        by_habit = xp.sum(w["belief"], axis=1, keepdims=True)
        chance = xp.sum(kept * (w["belief"] @ w["table"]) + taught * by_habit, axis=0)
        chance = (1 - slips) * chance + slips / answers
        by_answer = xp.reshape(chance, (-1, levels, answers)).mT
        return {
            "merit": w["bonus"] - xp.log(1.0001 - xp.reshape(by_answer, (-1, levels))),
            "teaching": self._teaching.bonus(xp, w),
        }

    def signal(self, xp: Namespace, _: Scenario, w: Weights, cue: Array, state: Array) -> Array:
        level = self._choose(xp, w, *self.cells.locate(xp, w, cue, state))
        return xp.take(w["levels"], level, axis=0)

    def estimates(self, w: Weights) -> Estimates:
        (context, _, right), slips = self._situations, self.constants.slips
        used = self.cells.at(context, self._choose(np, w, *self._situations), right)
        kept, taught = (each[:, used, None] for each in self._tendency(np, w, w["repeats"]))
        chance = kept * w["table"].T[used] + taught  # [habit, situation, reading]
        belief = w["belief"][:, None] / len(used)
        drawn = (1 - slips) * np.sum(belief * chance) + slips / self.cells.answers
        understood = np.sum(belief * (chance > 0.5) * ~self._ignoring[:, None])
        return Estimates(understood, np.sum(w["belief"] * self._ignoring), 1 - drawn)

    def _choose(self, xp: Namespace, w: Weights, context: Array, cue: Array, right: Array) -> Array:
        merit = xp.take(w["merit"], context * self.cells.answers + right, axis=0)
        bonus = w["teaching"] * w["is_fixed"] + self.constants.stay_bonus * w["shown"]
        bonus = xp.take(bonus, context * len(self.cells.cues) + cue, axis=0)
        return xp.argmax(merit + bonus, axis=1)

    def _tendency(
        self, xp: Namespace, w: Weights, repeats: Array, known: Array = 0.0, right: Array = 0.0
    ) -> tuple[Array, Array]:
        """`kept` and `taught` once repeats and a `known` answer are allowed for."""
        last = xp.reshape(w["given"], (-1, self.cells.answers))
        fresh = 1 - repeats * xp.reshape(last @ w["siblings"], (-1,))
        read = fresh * (1 - known)
        return w["kept"] * read, w["taught"] * read + (fresh - read) * right + repeats * w["given"]


def _one_hot(xp: Namespace, index: Array, size: int) -> Array:
    return xp.astype(index == xp.asarray(np.arange(size)[None]), xp.float32)
