"""What is expected of a person before their first interaction."""

from dataclasses import dataclass, field

import numpy as np

from device.scenarios import Floats
from training.trust.dynamics.prior import TrustPrior
from training.trust.weight import WEIGHTS


def _leaning_to_health() -> Floats:
    # Beta(3, 2), with a floor so that nobody's weight is ruled out.
    density = 0.1 + 0.9 * 12 * WEIGHTS**2 * (1 - WEIGHTS)
    return np.asarray(density / density.sum())


@dataclass(frozen=True)
class Population:
    weight: Floats = field(default_factory=_leaning_to_health)  # the chance of each of WEIGHTS
    backwards: float = 0.25  # the share who read the fixed lamp backwards
    trust: TrustPrior = field(default_factory=TrustPrior)
