"""One person's trust, followed trial by trial."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from training.trust.dynamics.beta import BetaTrust
from training.trust.dynamics.prior import TrustPrior

_HYPOTHESES = 512


class TrustTracker:
    """Weighted Beta counters that forget, each with a residual that carries over."""

    def __init__(self, prior: TrustPrior) -> None:
        rng = np.random.default_rng(0)
        drawn = np.exp(rng.multivariate_normal(prior.mean, prior.covariance, _HYPOTHESES)).T
        self._start, self._steps = drawn[:2], drawn[2:]
        self._keep = 1 - rng.uniform(size=_HYPOTHESES) ** 4
        self._carry = rng.uniform(size=_HYPOTHESES)
        self._noise = np.exp(rng.uniform(np.log(0.02), np.log(0.3), _HYPOTHESES))
        self._counts = self._start
        self._residual = np.zeros(_HYPOTHESES)
        self._weights = np.full(_HYPOTHESES, 1 / _HYPOTHESES)

    def _means(self) -> NDArray[Any]:
        return np.clip(self._counts[0] / self._counts.sum(0) + self._residual, 0, 1)

    def _densities(self, report: float) -> NDArray[Any]:
        z = (report - self._means()) / self._noise
        return np.asarray(0.375 / self._noise * (1 + z * z / 4) ** -2.5)

    def take_outcome(self, success: float) -> None:
        gained = self._steps * np.array([[success], [1 - success]])
        self._counts = self._start + self._keep * (self._counts - self._start) + gained

    def take_report(self, report: float) -> None:
        weights = self._weights * self._densities(report)
        self._weights = weights / weights.sum() + 1e-9
        self._residual = self._carry * (report - self._counts[0] / self._counts.sum(0))

    @property
    def trust(self) -> float:
        return float(self._weights @ self._means())

    def interval(self) -> tuple[float, float]:
        half = 2.13 * float(self._weights @ self._noise)
        return max(self.trust - half, 0.0), min(self.trust + half, 1.0)

    def log_density(self, report: float) -> float:
        return float(np.log(self._weights @ self._densities(report)))

    def log_density_by_outcome(self, report: float) -> tuple[float, float]:
        bad, good = self.copy(), self.copy()
        bad.take_outcome(0)
        good.take_outcome(1)
        return bad.log_density(report), good.log_density(report)

    def copy(self) -> "TrustTracker":
        return copy.copy(self)

    def as_beta(self) -> BetaTrust:
        total = float(self._counts.sum(0) @ self._weights)
        trust = min(max(self.trust, 0.01), 0.99)
        ws, wf = (self._steps @ self._weights).tolist()
        return BetaTrust(total * trust, total * (1 - trust), ws, wf)
