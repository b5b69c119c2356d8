"""Robust Bayesian regression of responses on what the lamp showed, for a pool of hypotheses."""

from typing import NamedTuple

import numpy as np

from device.scenarios import Array, Floats, Scenario
from training.signals.align import noise, perception
from training.signals.align.belief import Pool
from training.signals.align.evidence import Steps, scaled
from training.signals.align.situations import state_features

_LOG_ODDS_OF_MEANING_IT = np.log((1 - noise.SLIP) / noise.SLIP)
_LEAST_NOISE = 0.05**2


class Rows(NamedTuple):
    features: Floats  # the signal, the scaled state, and 1
    bends: Floats
    responses: Floats


class Forecast(NamedTuple):
    features: Floats  # [hypotheses, rows, width], with the signal as it is seen
    aims: Floats  # [hypotheses, rows, action], before noise and limits
    doubt: Floats  # the variance of that, from not knowing the reading


class Regression:
    """`habits` [action, state + 1] is how the aim is expected to depend on the state and on 1,
    and `reach` [action] is how far the lamp is expected to move it."""

    def __init__(self, scenario: Scenario, habits: Floats, reach: Floats) -> None:
        self._scenario, self._channels, self.reach = scenario, scenario.channels, reach
        # Gains, habits and the bias each have a spread of their own, which is learned.
        counts = np.array([scenario.channels, scenario.state.size, 1])
        self.width = int(counts.sum())
        self._groups = np.repeat(np.eye(3), counts, axis=1)
        self._sizes = counts * len(reach)
        self.mean = np.concatenate([np.zeros((len(reach), self._channels)), habits], axis=1)
        spreads = (np.array([1.0, 0.05**2, 0.15**2]) / counts) @ self._groups
        self._variance = reach[:, None] ** 2 * spreads + (0.3 * self.mean) ** 2
        self._usual_noise = 0.15**2 + (0.03 * reach) ** 2

    def start(self) -> dict[str, Array]:
        return {
            "curve": np.zeros((1, perception.BENDS)),
            "spreads": np.ones((1, 3)),
            "coefficients": self.mean[None],
            "covariance": self._variance[None, ..., None] * np.eye(self.width),
            # Starting high keeps a first, poor fit from calling every response a slip.
            "noise": (0.3**2 + (0.2 * self.reach) ** 2)[None],
        }

    def rows(self, steps: Steps) -> Rows:
        states = state_features(self._scenario, steps.states)
        features = np.concatenate([steps.signals, states, np.ones((len(states), 1))], axis=1)
        responses = scaled(steps.actions, self._scenario.action)
        return Rows(features, perception.bends(steps.signals), responses)

    def aims(self, pool: Pool, rows: Rows) -> Floats:
        aims: Floats = self._seen(pool["curve"], rows) @ pool["coefficients"].mT
        return aims

    def forecast(self, pool: Pool, rows: Rows) -> Forecast:
        features = self._seen(pool["curve"], rows)
        doubt = np.einsum("hkrf,hrf->hrk", features[:, None] @ pool["covariance"], features)
        return Forecast(features, features @ pool["coefficients"].mT, doubt)

    def refit(self, pool: Pool, rows: Rows, recall: Floats) -> dict[str, Array]:
        """One Newton step with slips weighed out, then the noise and the spreads."""
        features, aims, doubt = self.forecast(pool, rows)
        variance = pool["noise"][:, None]
        # A response that is new to the fit is judged with all the doubt that there is about it.
        seen = noise.scatter(rows.responses, aims, np.sqrt(variance + doubt))
        odds = np.exp(seen.log_ratio(rows.responses) + _LOG_ODDS_OF_MEANING_IT)
        counted = (recall * odds / (1 + odds))[..., None]
        bearing = noise.influence(rows.responses, seen)
        pull = counted * bearing.pull * np.sqrt(variance + doubt) / variance
        stiffness = counted * bearing.stiffness / variance
        prior = 1 / ((pool["spreads"] @ self._groups)[:, None] * self._variance)
        fit = self._solve(pool, rows, features, prior, pull.mT, stiffness.mT)

        seen = noise.scatter(rows.responses, self.aims(fit, rows), np.sqrt(variance))
        bearing = noise.influence(rows.responses, seen)
        unknown = fit["covariance"].diagonal(axis1=2, axis2=3)
        wider = (counted * bearing.widening).sum(axis=1) * pool["noise"] / self._usual_noise
        free = (counted * bearing.narrowing).sum(axis=1) - (1 - unknown * prior).sum(axis=-1)
        free = np.maximum(free, 0)
        pooled = (wider.sum(axis=1, keepdims=True) + 3) / (free.sum(axis=1, keepdims=True) + 3)
        fit["noise"] = np.maximum(
            (wider + 15 * pooled) / (free + 15) * self._usual_noise, _LEAST_NOISE
        )
        moments = ((fit["coefficients"] - self.mean) ** 2 + unknown) / self._variance
        fit["spreads"] = (moments.sum(axis=1) @ self._groups.T + 2) / (self._sizes + 2)
        return {**pool, **fit}

    def _solve(
        self,
        pool: Pool,
        rows: Rows,
        features: Floats,
        prior: Floats,
        pull: Floats,
        stiffness: Floats,
    ) -> dict[str, Array]:
        """Each part of the response has its own coefficients, and all share the curve."""
        coefficients, curve, width = pool["coefficients"], pool["curve"], self.width
        design = np.empty((*pull.shape, width + perception.BENDS))
        design[..., :width] = features[:, None]
        bends = rows.bends.transpose(1, 0, 2).reshape(self._channels, -1)
        bent = coefficients[..., : self._channels] @ bends
        design[..., width:] = bent.reshape(*pull.shape, -1)
        gram = (design * stiffness[..., None]).mT @ design
        gradient = design.mT @ pull[..., None]
        gradient[..., :width, 0] -= prior * (coefficients - self.mean)
        covariance = np.linalg.inv(gram[..., :width, :width] + prior[..., None] * np.eye(width))
        step = covariance @ gradient[..., :width, :]
        cross = gram[..., width:, :width]
        coupling = covariance @ cross.mT
        curve_prior = perception.BEND_SD**-2
        curve_step = np.linalg.solve(
            (gram[..., width:, width:] - cross @ coupling).sum(axis=1)
            + curve_prior * np.eye(perception.BENDS),
            (gradient[..., width:, :] - cross @ step).sum(axis=1) - curve_prior * curve[..., None],
        )
        return {
            "coefficients": coefficients + (step - coupling @ curve_step[:, None])[..., 0],
            "covariance": covariance,
            "curve": curve + curve_step[..., 0],
        }

    def _seen(self, curve: Floats, rows: Rows) -> Floats:
        features = rows.features[None].repeat(len(curve), axis=0)
        bent = curve @ rows.bends.reshape(-1, perception.BENDS).T
        features[..., : self._channels] += bent.reshape(len(curve), -1, self._channels)
        return features
