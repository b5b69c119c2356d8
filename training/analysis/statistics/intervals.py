"""95% confidence intervals, of means and of effect sizes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rooflight.device.core.scenarios import Floats

ALPHA = 0.05
_LARGEST_T = 1000  # beyond it, the noncentral t distribution is slow and fails to converge


class Limits(NamedTuple):
    """What a measure can be."""

    low: float
    high: float

    def times(self, count: float) -> "Limits":
        """Of a sum of up to `count` values."""
        return Limits(self.low * count, self.high * count)

    def of_differences(self) -> "Limits":
        return Limits(self.low - self.high, self.high - self.low)


UNLIMITED, SHARE = Limits(-math.inf, math.inf), Limits(0.0, 1.0)


class Interval(NamedTuple):
    mean: float
    low: float  # NaN with fewer than two people
    high: float
    people: int

    def within(self, limits: Limits) -> "Interval":
        """The true mean is within its limits, so an interval cut there covers it just as often."""
        low, high = np.clip([self.low, self.high], *limits).tolist()
        return self._replace(low=low, high=high)


def limits_of(*columns: ArrayLike) -> Limits:
    """A measure is a share if it was from 0 to 1 in every interaction. No scenario need say so."""
    values = (np.asarray(column, float) for column in columns)
    return UNLIMITED if any(((each < 0) | (each > 1)).any() for each in values) else SHARE


def mean_interval(scores: ArrayLike, limits: Limits = UNLIMITED) -> Interval:
    """The mean, with Student's confidence interval."""
    values = np.asarray(scores, float)
    values = values[np.isfinite(values)]
    people = len(values)
    mean = float(values.mean()) if people else math.nan
    if people < 2:
        return Interval(mean, math.nan, math.nan, people)
    from scipy.special import stdtrit

    half = float(stdtrit(people - 1, 1 - ALPHA / 2) * values.std(ddof=1)) / math.sqrt(people)
    return Interval(mean, mean - half, mean + half, people).within(limits)


def mean_curve(values: ArrayLike, limits: Limits = UNLIMITED) -> tuple[Floats, Floats, Floats]:
    """The mean and its interval's two ends at each interaction, from people by interactions."""
    columns = np.atleast_2d(np.asarray(values, float)).T
    mean, low, high, _ = np.reshape([mean_interval(c, limits) for c in columns], (-1, 4)).T
    return mean, low, high


def effect_interval(t: float, df: float, scale: float, people: int) -> Interval:
    """For the effect size `t * scale`, by inverting the noncentral t distribution."""
    from scipy.special import nctdtrinc

    held = float(np.clip(t, -_LARGEST_T, _LARGEST_T))
    # So far out, the ends grow in proportion to t.
    ends = nctdtrinc(df, [1 - ALPHA / 2, ALPHA / 2], held) * (t / held if held else 1)
    low, high = (ends * scale).tolist()
    return Interval(t * scale, low, high, people)
