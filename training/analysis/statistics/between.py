"""Groups of different people. Welch's tests do not assume that the groups vary alike."""

import itertools
import math
import warnings

import numpy as np

from rooflight.device.core.scenarios import Floats
from rooflight.training.analysis.statistics.intervals import (
    ALPHA,
    UNLIMITED,
    Interval,
    Limits,
    effect_interval,
    mean_interval,
)
from rooflight.training.analysis.statistics.results import (
    Anova,
    PairTest,
    Scores,
    complete,
    flat,
    partial_eta_squared,
)


def welch_anova(groups: Scores) -> Anova | None:
    samples = [complete(scores)[:, 0] for scores in groups.values()]
    if not (welch := welch_f(samples)):
        return None
    (f, df_error, p), eta = welch, partial_eta_squared(*pooled_f(samples))
    return Anova(f, len(samples) - 1, df_error, p, eta, sum(map(len, samples)))


def welch_f(samples: list[Floats]) -> tuple[float, float, float] | None:
    """F, its error degrees of freedom, and p. For two groups, F is the square of Welch's t."""
    if len(samples) < 2 or min(map(len, samples)) < 2:
        return None
    if len(samples) == 2:  # the t-test can also bear one group that does not vary
        test = _welch("", "", samples[0], samples[1], UNLIMITED)
        if test.t is None or test.df is None or test.p is None:
            return None
        return test.t**2, test.df, test.p
    if not all(map(_varies, samples)):
        return None
    from statsmodels.stats.oneway import anova_oneway

    welch = anova_oneway(samples, use_var="unequal")
    return float(welch.statistic), float(welch.df[1]), float(welch.pvalue)


def pooled_f(samples: list[Floats]) -> tuple[float, int, int]:
    """Fisher's F, with its degrees of freedom."""
    from scipy import stats

    f = max(0.0, float(stats.f_oneway(*samples).statistic))
    return f, len(samples) - 1, sum(map(len, samples)) - len(samples)


def welch_tests(groups: Scores, limits: Limits = UNLIMITED) -> list[PairTest]:
    """A two-sided Welch's t-test for each pair of groups."""
    samples = {name: complete(scores)[:, 0] for name, scores in groups.items()}
    pairs = list(itertools.combinations(samples, 2))
    return [
        _welch(first, second, samples[first], samples[second], limits)._replace(family=len(pairs))
        for first, second in pairs
    ]


def _welch(first: str, second: str, one: Floats, other: Floats, limits: Limits) -> PairTest:
    from scipy import stats

    people, means = len(one) + len(other), [mean_interval(each).mean for each in (one, other)]
    difference = Interval(means[0] - means[1], math.nan, math.nan, people)
    if min(len(one), len(other)) < 2 or not (_varies(one) or _varies(other)):
        return PairTest(first, second, difference)
    with warnings.catch_warnings():  # of lost precision, in a group that does not vary
        warnings.simplefilter("ignore", RuntimeWarning)
        welch = stats.ttest_ind(one, other, equal_var=False)
    low, high = map(float, welch.confidence_interval(1 - ALPHA))
    difference = difference._replace(low=low, high=high).within(limits.of_differences())
    t, df = float(welch.statistic), float(welch.df)
    # This d is in the root of the two variances' mean, whatever the sizes of the groups.
    variances = np.array([one.var(ddof=1), other.var(ddof=1)])
    scale = math.sqrt((variances / [len(one), len(other)]).sum() / variances.mean())
    effect = effect_interval(t, df, scale, people)
    return PairTest(first, second, difference, t, df, float(welch.pvalue), effect)


def _varies(sample: Floats) -> bool:
    return not flat(sample - sample.mean(), sample)
