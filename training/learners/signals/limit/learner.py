"""Equation 12, minimised for a few steps after each interaction."""

import numpy as np
import torch
from torch import Tensor, nn

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.records import Interaction
from rooflight.device.core.scenarios import Scenario
from rooflight.export.policy import Policy
from rooflight.training.learners.learner import Learner
from rooflight.training.learners.settings import LearnerSettings
from rooflight.training.learners.signals.inputs import learner_rng
from rooflight.training.learners.signals.limit import losses
from rooflight.training.learners.signals.limit.descent import Descent
from rooflight.training.learners.signals.limit.log import StepLog
from rooflight.training.learners.signals.limit.networks import (
    apply,
    interface_policy,
    new_networks,
    tensor,
)
from rooflight.training.learners.signals.limit.priors import (
    Convexity,
    OwnPrior,
    Prior,
    Proportionality,
)
from rooflight.training.learners.signals.limit.situations import Batch, Situations

# The start on the prior, as (steps, step size).
_START = ((150, 0.01), (50, 0.002))
# A short log is used whole: its last fifth would be a handful of steps.
_LEAST_SPREAD = 100


class LimitLearner(Learner):
    def __init__(self, scenario: Scenario, settings: LearnerSettings, seed: int) -> None:
        self._scenario, self._settings = scenario, settings.limit
        self._rng = rng = learner_rng(seed)
        self._horizon = min(scenario.steps, self._settings.rollout)
        self.psi, self.phi, self.sigma = new_networks(
            scenario, [self._settings.width] * self._settings.layers, self._horizon, rng
        )
        self._adapts = settings.method.startswith("limit")
        self._prior = _prior_of(scenario, settings, rng)
        self._dynamics = losses.Dynamics(scenario)
        self._situations = Situations(scenario, rng)
        self._log = StepLog(scenario.state.size, scenario.channels, scenario.action.size)
        if self._adapts:
            self._check_dynamics()
        if self._prior:
            self._start_on(self._prior)
        trained = [self.psi, self.phi, self.sigma] if self._adapts else [self.psi]
        self._descent = Descent(nn.ModuleList(trained), self._settings.learning_rate)

    def observe(self, interaction: Interaction) -> None:
        chosen = ~np.array(interaction.timed_out)
        if not chosen.any():
            return
        self._log.add(
            np.array(interaction.states[:-1])[chosen],
            np.array(interaction.signals)[chosen],
            self._scenario.action.scaled(np.array(interaction.actions))[chosen],
        )
        for _ in range(self._settings.steps):
            first, *others = self.losses().values()
            self._descent.step(sum(others, first))

    def policy(self) -> Policy:
        return interface_policy(self._scenario, self.psi)

    def losses(self) -> dict[str, Tensor]:
        """This method's terms of  λ1 L_P(ψ) + λ2 L_π(φ) + λ3 L_Δ(ψ, σ),  on a fresh batch."""
        settings, terms = self._settings, {}
        spread = max(settings.recency * len(self._log), _LEAST_SPREAD)
        state, signal, action = self._log.sample(self._rng, settings.batch, spread)
        batch = self._situations.sample(settings.batch, state.numpy()[: settings.batch // 2])
        if self._prior:
            terms["prior"] = settings.prior_weight * self._prior.loss(self.psi, batch)
        if self._adapts:
            imitation = losses.imitation(self.phi, self._dynamics.scaled(state), signal, action)
            terms["imitation"] = settings.imitation_weight * imitation
            terms["decoding"] = settings.decoding_weight * self._decoding(batch)
        return terms

    def _decoding(self, batch: Batch) -> Tensor:
        truth, start = tensor(batch.truth), tensor(batch.state)
        trajectory = losses.rollout(
            self.psi, self.phi, self._dynamics, truth, start, batch.theta, self._horizon
        )
        return losses.decoding(self.sigma, trajectory, batch.theta)

    def _start_on(self, prior: Prior) -> None:
        count = self._settings.batch
        for steps, rate in _START:
            descent = Descent(self.psi, rate)
            for _ in range(steps):
                anywhere = self._scenario.state.sample(self._rng, count // 2)
                batch = self._situations.sample(count, anywhere)
                signal = apply(self.psi, batch.seen, batch.theta)
                descent.step(losses.matching(signal, prior.example(batch)))

    def _check_dynamics(self) -> None:
        """So that a scenario that torch cannot run fails now, and not with a person in the seat."""
        try:
            loss = self._decoding(self._situations.sample(self._settings.batch))
            slopes = torch.autograd.grad(loss, list(self.psi.parameters()))
            if not all(slope.isfinite().all() for slope in slopes):
                raise ValueError("its gradient is not finite")
        except Exception as error:
            raise RooflightError(
                f"scenario {self._scenario.name!r} cannot be rolled out in torch "
                f"({type(error).__name__}: {error!s:.200}); its step() may use only arithmetic on "
                "the last axis and functions of `xp`, with no `if` on a value"
            ) from error


def _prior_of(
    scenario: Scenario, settings: LearnerSettings, rng: np.random.Generator
) -> Prior | None:
    if settings.signal_prior:
        return OwnPrior(settings.signal_prior, scenario, rng)
    if settings.method in ("prop", "limit-p"):
        return Proportionality(scenario, settings.limit.gamma)
    return Convexity(scenario) if settings.method in ("conv", "limit-c") else None
