"""Groups of different people, who all met the same conditions."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rooflight.device.core.scenarios import Floats
from rooflight.training.analysis.statistics.between import pooled_f, welch_f, welch_tests
from rooflight.training.analysis.statistics.intervals import UNLIMITED, Limits
from rooflight.training.analysis.statistics.results import (
    Anova,
    PairTest,
    Scores,
    complete,
    flat,
    partial_eta_squared,
)
from rooflight.training.analysis.statistics.within import greenhouse_geisser


class MixedAnova(NamedTuple):
    group: Anova | None = None
    condition: Anova | None = None
    interaction: Anova | None = None


def mixed_anova(groups: Mapping[str, Scores]) -> MixedAnova:
    """With type III sums of squares, on the people who have a score in every condition."""
    tables = [complete(*scores.values()) for scores in groups.values()]
    if min(map(len, tables)) < 2:
        return MixedAnova()
    return MixedAnova(_between([table.mean(axis=1) for table in tables]), *_within(tables))


def interaction_tests(
    groups: Mapping[str, Scores], limits: Limits = UNLIMITED
) -> dict[tuple[str, str], list[PairTest]]:
    """For each pair of conditions, whether the difference between them differs by group."""
    pairs, tests = list(itertools.combinations(next(iter(groups.values())), 2)), {}
    for first, second in pairs:
        # Rounded, or differences that are all alike but for floating point would seem to vary.
        differences = {
            name: np.subtract(scores[first], scores[second]).round(12)
            for name, scores in groups.items()
        }
        tests[first, second] = [
            test._replace(family=test.family * len(pairs))
            for test in welch_tests(differences, limits.of_differences())
        ]
    return tests


def _between(means: list[Floats]) -> Anova | None:
    from scipy import stats

    if not (welch := welch_f(means)):
        return None
    (*_, p), pooled = welch, pooled_f(means)
    eta, people = partial_eta_squared(*pooled), sum(map(len, means))
    return Anova(*pooled, p, eta, people, p_pooled=float(stats.f.sf(*pooled)))


def _within(tables: list[Floats]) -> list[Anova]:
    """The effect of condition, and the interaction."""
    from scipy import linalg, stats
    from statsmodels.regression.linear_model import OLS

    # A person's orthonormal contrasts between conditions carry all that is within people.
    df = tables[0].shape[1] - 1
    contrasts = [table @ linalg.helmert(df + 1).T for table in tables]
    residual = np.vstack([each - each.mean(axis=0) for each in contrasts])
    if flat(residual, np.vstack(tables)):
        return []
    epsilon = greenhouse_geisser(residual, df)
    membership = np.eye(len(tables)).repeat([len(table) for table in tables], axis=0)
    fit = OLS(np.vstack(contrasts).ravel(), np.kron(membership, np.eye(df))).fit()
    effects = []
    for weights in np.split(linalg.helmert(len(tables), full=True), [1]):
        test = fit.f_test(np.kron(weights, np.eye(df)))
        f, dfs = float(test.fvalue), (float(test.df_num), float(test.df_denom))
        pooled = float(stats.f.sf(f, epsilon * dfs[0], epsilon * dfs[1]))
        p, eta = _unpooled_p(contrasts, weights.T @ weights), partial_eta_squared(f, *dfs)
        effects.append(Anova(f, *dfs, p, eta, len(residual), epsilon, pooled))
    return effects


def _unpooled_p(contrasts: list[Floats], projection: Floats) -> float:
    """Box's approximation with each group's own covariance, known as the ANOVA-type statistic.

    The usual F finds far too many effects when the smaller group varies more. This one equals it
    in groups of one size, and is Welch's test for two groups and two conditions.
    """
    from scipy import stats

    sizes = np.array([len(each) for each in contrasts])
    means = np.array([each.mean(axis=0) for each in contrasts])
    covariances = np.array([np.atleast_2d(np.cov(each.T)) / len(each) for each in contrasts])
    expected = np.einsum("ii,iaa->", projection, covariances)
    squares = projection**2 * np.einsum("iab,jab->ij", covariances, covariances)
    df, df_error = (
        expected**2 / squares.sum(),
        expected**2 / (squares.diagonal() / (sizes - 1)).sum(),
    )
    return float(stats.f.sf(np.trace(means.T @ projection @ means) / expected, df, df_error))
