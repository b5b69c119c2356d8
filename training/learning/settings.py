"""Which learner a block uses. Importing this loads no learner."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta, field

from device.protocol.codec import Part
from training.signals.limit_settings import LimitSettings
from training.trust.settings import TrustSettings

Method = Literal["align", "fixed", "bayes", "prop", "conv", "limit", "limit-p", "limit-c"]
Strategy = Literal["joint", "adaptive", "non-adaptive", "non-learner"]
METHODS: tuple[Method, ...] = get_args(Method)
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)


class LearnerSettings(Part, frozen=True, kw_only=True):
    """What is learned about each person."""

    method: Annotated[Method, Meta(description="How the lamp signals.")] = "align"
    strategy: Annotated[
        Strategy, Meta(description="What is advised, in a scenario that gives advice.")
    ] = "joint"
    signal_prior: Annotated[
        Path | None,
        Meta(description="Your own prior for the LIMIT family.", examples=["prior.py"]),
    ] = None
    population_prior: Annotated[
        Path | None,
        Meta(description="A prior from `rooflight prior fit`.", examples=["prior.json"]),
    ] = None
    limit: LimitSettings = field(default_factory=LimitSettings)
    trust: TrustSettings = field(default_factory=TrustSettings)
