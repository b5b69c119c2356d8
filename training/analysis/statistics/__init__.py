"""Statistics with the person as the unit: every function takes one score for each person.

A missing score is NaN. What the data cannot support comes back as None or NaN, never as an error.
scipy and statsmodels are imported where they are used: they are slow to load, and one person's
learning curve needs neither.
"""

from rooflight.training.analysis.statistics.between import welch_anova, welch_tests
from rooflight.training.analysis.statistics.formatting import (
    format_interval,
    format_number,
    format_p,
)
from rooflight.training.analysis.statistics.intervals import (
    SHARE,
    UNLIMITED,
    Interval,
    Limits,
    limits_of,
    mean_curve,
    mean_interval,
)
from rooflight.training.analysis.statistics.mixed import interaction_tests, mixed_anova
from rooflight.training.analysis.statistics.results import Anova, PairTest
from rooflight.training.analysis.statistics.within import paired_tests, repeated_anova

__all__ = [
    "SHARE",
    "UNLIMITED",
    "Anova",
    "Interval",
    "Limits",
    "PairTest",
    "format_interval",
    "format_number",
    "format_p",
    "interaction_tests",
    "limits_of",
    "mean_curve",
    "mean_interval",
    "mixed_anova",
    "paired_tests",
    "repeated_anova",
    "welch_anova",
    "welch_tests",
]
