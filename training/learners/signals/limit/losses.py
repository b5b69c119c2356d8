"""The paper's losses, under its equation numbers. Sums over samples are taken as means."""

from collections.abc import Callable
from functools import partial

import torch
from array_api_compat import torch as standard_torch
from torch import Tensor, nn

from rooflight.device.core.scenarios import Floats, Scenario
from rooflight.training.learners.signals.limit.networks import apply, tensor


def mean_square(rows: Tensor) -> Tensor:
    """The mean of ‖row‖²."""
    return (rows * rows).sum() / len(rows)


def imitation(phi: nn.Module, state: Tensor, signal: Tensor, action: Tensor) -> Tensor:
    """Equation 9, which moves φ:  ‖a - H(s, x)‖².

    The paper has the present R(s, θ) for x. The person reacted to the signal that was shown.
    """
    return mean_square(action - apply(phi, state, signal))


class Dynamics:
    """The scenario's own f(s, a), between the networks' scaled values and its own units."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        state, action = scenario.state, scenario.action
        self.scaled = _affine(1 / state.radius, -state.middle / state.radius)
        self._unscaled_action = _affine(action.radius, action.middle)

    def step(self, truth: Tensor, state: Tensor, action: Tensor) -> Tensor:
        action = self._unscaled_action(action)
        # Scenarios are written to the array API standard, parts of which torch itself lacks.
        after: Tensor = self._scenario.step(truth, state, action, standard_torch).float()
        return after


def _affine(gain: Floats, shift: Floats) -> Callable[[Tensor], Tensor]:
    """In as few operations as it can be, since a rollout's time goes on their number."""
    gains, shifts = tensor(gain), tensor(shift)
    if shift.any():
        return partial(torch.addcmul, shifts, gains)
    return partial(torch.mul, gains) if (gain != 1).any() else torch.as_tensor


def rollout(
    psi: nn.Module,
    phi: nn.Module,
    dynamics: Dynamics,
    truth: Tensor,
    start: Tensor,
    theta: Tensor,
    horizon: int,
) -> list[Tensor]:
    """τ of equation 10: the states and actions of the modelled person, who is not to be moved."""
    state = start
    trajectory: list[Tensor] = []
    phi.requires_grad_(False)
    for _ in range(horizon):
        if trajectory:
            state = dynamics.step(truth, state, trajectory[-1])
        seen = dynamics.scaled(state)
        trajectory += seen, apply(phi, seen, apply(psi, seen, theta))
    phi.requires_grad_(True)
    return trajectory


def decoding(sigma: nn.Module, trajectory: list[Tensor], theta: Tensor) -> Tensor:
    """Equation 10, which moves ψ and σ:  ‖θ - Δ(τ)‖²."""
    return mean_square(theta - apply(sigma, *trajectory))


# The prior losses take the interface's signals, and so move ψ alone.


def matching(signal: Tensor, expected: Tensor) -> Tensor:
    """Equation 11:  ‖x̂ - R(s, θ)‖², where x̂ is drawn from a prior."""
    return mean_square(expected - signal)


def proportionality(signal_gap: Tensor, theta_gap: Tensor, gamma: float) -> Tensor:
    """Equation 13:  exp(γ‖θ1 - θ2‖²) ‖R(s, θ1) - R(s, θ2)‖², where γ < 0."""
    closeness = torch.exp(gamma * (theta_gap * theta_gap).sum(1, keepdim=True))
    return (closeness * signal_gap * signal_gap).sum() / len(closeness)


def convexity(signal: Tensor, opposite: Tensor) -> Tensor:
    """Equation 14:  ‖R(s, θ) + R(s, -θ)‖²."""
    return mean_square(signal + opposite)


def narrowness(signal_gap: Tensor, wanted_gap: Tensor) -> Tensor:
    """Not in the paper, where a constant signal would satisfy equations 13 and 14 perfectly.

    The squared shortfall of the signals' spread, in every direction in which it is under the
    wanted one. Gaps are taken within one state, so varying with the state alone earns nothing.
    """
    shortfall = (wanted_gap.T @ wanted_gap - signal_gap.T @ signal_gap) / len(signal_gap)
    loss: Tensor = torch.linalg.eigvalsh(shortfall).relu().square().sum()
    return loss
