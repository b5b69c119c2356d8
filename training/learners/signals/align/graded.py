"""Graded responses: interacting Kalman filters, each a regression of the response on the signal.

The filters come in pairs, for a steady reading and a changing one. Each code has a pair for any
reading at all. In a third, each light means what the designer meant, either way round. The last
two ignore the lamp: one responds at random, and one wanders. Each filter holds a mean
[action, channels + 1], whose last column is a bias, and a covariance for each row of it.
"""

import math

import numpy as np

from rooflight.device.core.scenarios import Array, Namespace, Scenario
from rooflight.export.policy import Step, Weights
from rooflight.training.learners.signals.align.codes import Codes
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.align.model import Estimates, Model, limited
from rooflight.training.learners.signals.align.situations import situations


class GradedModel(Model):
    belief = ("belief", "evidence", "mean", "covariance", "noise")
    lamp = ("reading", "inverse", "second_code")

    def __init__(self, scenario: Scenario, constants: Constants) -> None:
        super().__init__(scenario, constants)
        self._codes = codes = Codes(scenario)
        channels, c = scenario.channels, constants
        second = np.repeat([0.0, 1.0, not codes.shows_response, 0.0], 2)
        heeds = np.repeat([1.0, 1.0, 1.0, 0.0], 2)
        gain = np.where(second[:, None], codes.weights["gain"], 1.0)  # [filter, action]
        expected = np.pad(codes.expected, ((0, 0), (0, 1)))
        # The other code goes against the designer's in every light.
        prior = np.where(second == second[4], 1, c.backwards**channels) * heeds
        prior = np.where(heeds, (1 - c.ignoring) * prior / prior.sum(), c.ignoring / 2)
        # Only the filters of one pair hand their estimates on to each other.
        flows = [[-c.change, c.change], [c.change, -c.change]]
        variance = np.zeros((*gain.shape, channels + 1))
        # A reading may be turned any way, and a step may be longer than the designer meant.
        variance[:4, :, :-1] = (2 - second[:4, None, None]) / channels
        # A mean of zero would leave the lamp dark in the directions that it has yet to try.
        mean, sign = heeds[:, None, None] * expected * c.usual, 1 - 2 * c.backwards
        mean[4:6], variance[4:6] = sign * expected, (1 - sign**2) * expected**2
        variance[:6, :, -1], variance[7, :, -1] = c.judgement**2 / gain[:6] / 4, 1
        # With much to learn, too low a guess would take scatter for a new reading.
        noise = np.repeat([c.noise, c.noise, c.judgement, c.noise], 2)[:, None] ** 2
        noise *= gain.mean(axis=1, keepdims=True)
        noise[6] = 1 / 3  # the variance of a uniform response
        covariance = variance[..., None] * np.eye(channels + 1)
        self._strength = float(np.linalg.svd(expected, compute_uv=False).mean()) + 1e-6
        self.start = codes.weights | {
            "prior": prior,
            "prior_covariance": covariance,
            "belief": prior,
            "evidence": 1.0,
            "mean": mean,
            "covariance": covariance,
            "noise": noise,
            "curve": 0.0,
            "gains": gain,
            "second": second,
            "heeds": heeds,
            "expected": expected,
            "switches": np.eye(8) + np.kron(np.diag(heeds[::2]), flows),
            "drift": np.array([*[0, c.wavering] * 3, 0, c.wavering / 4])[:, None, None],
            "wanders": np.eye(8)[7, :, None, None],  # afresh in each interaction
        }
        self.start |= self.plan(np, self.start | {"mean": heeds[:, None, None] * expected})

    def learn(self, xp: Namespace, w: Weights, step: Step) -> Weights:
        c, size = self.constants, self.scenario.action.size
        felt, offset = self.regressors(xp, w, step)
        felt = xp.reshape(felt, (-1,))
        shared = (w["covariance"] @ felt) * w["gains"][..., None]  # with the predicted response
        variance = (shared @ felt) * w["gains"] + w["noise"]
        spread = xp.sqrt(variance)

        # A response near its limit may be one that was meant for beyond it, and so is censored.
        response = self.scenario.action.scaled(step.response, xp)
        predicted = (w["mean"] @ felt) * w["gains"] + w["second"][:, None] * offset
        side, error = xp.sign(response), (response - predicted) / spread
        # Logistic stand-ins for the normal's tail and its moments, as ONNX has no quick exact ones.
        odds = xp.exp(1.6 * limited(xp, (1 - side * predicted) / spread, 20.0))
        tail = 1 + 2.6 * odds
        beyond = c.margin / (1 + c.margin - side * response) ** 2 / (1 + odds)
        density = beyond + xp.exp(error * error / -2) / (math.sqrt(2 * math.pi) * spread)
        censored = beyond / density
        pull = error + censored * (side * xp.log(tail) / 1.6 - error)
        grip = 1 - censored * (0.1 + 0.9 / tail)
        meant = xp.exp(xp.sum(xp.log(density), axis=1, keepdims=True)) * (1 - c.slips)
        chance = meant + c.slips / 2**size
        counts = meant / chance * step.answered

        mean = w["mean"] + shared * (counts * pull / spread)[..., None]
        narrowing = shared * (counts * grip / variance)[..., None]
        covariance = w["covariance"] - narrowing[..., None] * shared[..., None, :]
        excess = xp.sum((pull * pull - grip) / variance, axis=1, keepdims=True) * w["noise"] / size
        noise = w["noise"] * (1 + c.noise_rate * xp.minimum(counts * excess, 3.0))
        noise = xp.maximum(noise, 1e-3)

        # How the person may have changed by the next step.
        belief = w["belief"] * xp.reshape(chance**step.answered, (-1,))
        evidence = xp.sum(belief)
        belief = belief / evidence * (1 - c.change) + c.change * w["prior"]
        flows, belief = w["switches"] * belief, belief @ w["switches"]
        mixing = flows / belief[:, None]

        def mixed(values: Array) -> Array:
            return xp.reshape(mixing @ xp.reshape(values, (8, -1)), values.shape)

        lost, covariance = (
            xp.maximum(w["drift"], w["wanders"] * self.ending(xp, step)),
            mixed(covariance),
        )
        return {
            "belief": belief,
            "evidence": evidence,
            "mean": mixed(mean) * xp.sqrt(1 - lost),
            "covariance": covariance + lost[..., None] * (w["prior_covariance"] - covariance),
            "noise": mixing @ noise,
        }

    def plan(self, xp: Namespace, w: Weights) -> Weights:
        heeding, shape = w["belief"] * w["heeds"], w["expected"].shape
        reading = xp.reshape(heeding @ xp.reshape(w["mean"], (8, -1)), shape)
        # Someone who ignores the lamp can only learn a plain one.
        reading = reading + (1 - xp.sum(heeding)) * w["expected"]
        matrix = reading[:, :-1]
        turn = _nearest_rotation(xp, matrix)
        strength = xp.sum(turn * matrix) / (xp.sum(turn * turn) + 1e-6)
        second = heeding @ w["second"] + (1 - xp.sum(heeding)) * (not self._codes.shows_response)
        return {
            "reading": reading,
            # Making up for a weak reading would only weaken that of someone who is learning.
            "inverse": turn / xp.maximum(strength, self._strength),
            # Nearly a switch, but with no jump at which processors could disagree.
            "second_code": limited(xp, 4 * second - 2, 0.5) + 0.5,
        }

    def signal(self, xp: Namespace, _: Scenario, w: Weights, cue: Array, state: Array) -> Array:
        overdrive = self.constants.overdrive
        demand, message = self._codes(xp, w, cue, state)
        right = limited(xp, demand, 1.0)
        # Under either code, aiming past a limit keeps a noisy response at it.
        aim = right + w["second_code"] * (message - right) + limited(xp, demand - right, overdrive)
        matrix, bias = w["reading"][:, :-1].mT, w["reading"][:, -1]
        # Where the lamp cannot draw it all, the part that has furthest to go comes first.
        urgency = xp.maximum(demand * demand, 1.0)
        urgency = urgency / xp.max(urgency, axis=1, keepdims=True)
        felt = limited(xp, (aim - bias) @ w["inverse"], 1.0)
        for _step in range(2):  # of projected gradient descent
            short = aim - limited(xp, felt @ matrix + bias, 1 + overdrive)
            felt = limited(xp, felt + (urgency * short) @ w["inverse"], 1.0)
        return _bent(felt, -w["curve"])

    def refit(self, w: Weights, recent: Step) -> Weights:
        """One Gauss-Newton step for the brightness curve, with the reading free to follow it."""
        best = int(np.argmax(w["belief"] * w["heeds"]))
        mean, gain, noise = w["mean"][best], w["gains"][best], w["noise"][best]
        felt, offset = self.regressors(np, w, recent)
        response = self.scenario.action.scaled(recent.response)
        predicted = felt @ mean.T * gain + w["second"][best] * offset
        error = response - predicted
        usable = (np.abs(response) < 0.85) & (error**2 < 9 * noise)  # not censored, and no slip
        precision = (usable * recent.answered / noise).T  # [action, step]
        effect = ((1 - felt**2) / (1 - w["curve"] ** 2) @ mean.T * gain).T
        weighted = felt.T * precision[:, None]
        gram = weighted @ felt + np.eye(felt.shape[1])
        absorbed = np.linalg.solve(gram, weighted @ effect[..., None])[..., 0]
        effect, prior = effect - absorbed @ felt.T, self.constants.curve**-2
        slope = np.sum(precision * effect * error.T) - prior * w["curve"]
        curve = np.clip(w["curve"] + slope / (np.sum(precision * effect**2) + prior), -0.6, 0.6)
        following = (w["heeds"] * (w["second"] == w["second"][best]))[:, None, None]
        shift = (curve - w["curve"]) * absorbed / gain[:, None]
        return {"curve": curve, "mean": w["mean"] - following * shift}

    def estimates(self, w: Weights) -> Estimates:
        cue, state = situations(self.scenario)
        shown = self.signal(np, self.scenario, w, cue, state)
        felt, offset = self.regressors(np, w, Step(cue, state, shown, None, None, None))
        gain = w["gains"][..., None]
        predicted = w["mean"] @ felt.T * gain + w["second"][:, None, None] * offset.T
        doubt = ((felt @ w["covariance"]) * felt).sum(axis=-1) * gain**2

        def chance_near(target: Array, variance: Array) -> Array:
            """By filter: the chance that no part is off by over a quarter of its range."""
            spread, target = np.sqrt(np.maximum(variance, 1e-9)), target.clip(-1, 1)
            ends = (
                np.where(target > -0.5, target - 0.5, -99),
                np.where(target < 0.5, target + 0.5, 99),
            )
            low, high = (np.tanh(0.85 * (end - predicted) / spread) / 2 for end in ends)
            return w["belief"] * (high - low).prod(axis=1).mean(axis=1)

        right = chance_near(self._codes(np, w, cue, state)[0].T, doubt + w["noise"][..., None])
        return Estimates(
            chance_near(np.tensordot(w["belief"], predicted, 1), doubt) @ w["heeds"],
            1 - w["belief"] @ w["heeds"],
            1 - (1 - self.constants.slips) * right.sum(),
        )

    def regressors(self, xp: Namespace, w: Weights, step: Step) -> tuple[Array, Array]:
        """How bright each light seemed, with a 1 for the bias, and the second code's offset."""
        demand, message = self._codes(xp, w, step.cue, step.state)
        felt = _bent(step.shown, w["curve"])
        return xp.concat([felt, felt[:, :1] * 0 + 1], axis=1), demand - message * w["gain"]


def _bent(signal: Array, curve: Array) -> Array:
    """A saturating curve that keeps both ends in place. The negative of `curve` undoes it."""
    return (signal + curve) / (1 + signal * curve)


def _nearest_rotation(xp: Namespace, matrix: Array) -> Array:
    """The orthogonal polar factor, by scaled Newton-Schulz steps, since ONNX has no SVD."""
    turn, least = matrix / xp.sqrt(xp.sum(matrix * matrix) + 1e-9), 0.05
    while least < 0.99:  # what a singular value of 0.05 has grown to
        scale = math.sqrt(3 / (1 + least + least**2))
        turn = 1.5 * scale * turn - scale**3 / 2 * (turn @ turn.mT @ turn)
        least = 1.5 * scale * least - (scale * least) ** 3 / 2
    return turn
