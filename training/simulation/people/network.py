"""The slowly learning people of Christie, Nemlekar and Losey's simulations.

Each is a small network that starts from random weights and is told the truth after every
interaction. Until it has seen over 256 steps it learns nothing.
"""

from dataclasses import replace

import numpy as np
from torch import Tensor, nn

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.scenarios import Floats
from rooflight.export.policy import Policy
from rooflight.training.learners.signals.fixed import Unchanging
from rooflight.training.learners.signals.limit.descent import Descent
from rooflight.training.learners.signals.limit.log import StepLog
from rooflight.training.learners.signals.limit.networks import linear, mlp, tensor
from rooflight.training.simulation.session import run_session

_BATCH, _STEPS, _RATE = 256, 16, 1e-3


class _Walker:
    """Treasure: a ReLU network with two hidden layers of width 2n, fitted to tanh(θ - s)."""

    recency = 1 / 5

    def __init__(self, dims: int, rng: np.random.Generator) -> None:
        self.network = mlp([2 * dims, 2 * dims, 2 * dims, dims], rng)
        self.log = StepLog(2 * dims, dims)

    def act(self, seen: Floats) -> Floats:
        action: Floats = self.network(tensor(seen)).detach().double().numpy()
        return action

    def target(self, truth: Floats, states: Floats) -> Floats:
        return np.tanh(truth - states)

    def loss(self, seen: Tensor, target: Tensor) -> Tensor:
        return nn.functional.mse_loss(self.network(seen), target)


class _Driver:
    """Highway: a linear softmax over the styles, through a width of 2. It dodges a sampled one."""

    recency = 1 / 3

    def __init__(self, dims: int, rng: np.random.Generator) -> None:
        self.network = nn.Sequential(linear(2 + dims, 2, rng), linear(2, 4, rng))
        self.log = StepLog(2 + dims, 1)
        self._rng = rng

    def act(self, seen: Floats) -> Floats:
        scores = self.network(tensor(seen)).detach().numpy()
        style = np.argmax(scores + self._rng.gumbel(size=4))  # a draw from the softmax
        return np.array([1.0 - (0, 1, seen[0], 1 - seen[0])[style]])

    def target(self, truth: Floats, states: Floats) -> Floats:
        return np.tile(truth, (len(states), 1))

    def loss(self, seen: Tensor, target: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self.network(seen), target[:, 0].long())


_MINDS: dict[str, type[_Walker | _Driver]] = {"treasure": _Walker, "highway": _Driver}


class NetworkPerson:
    def __init__(self, scenario: str, dims: int, rng: np.random.Generator) -> None:
        if scenario not in _MINDS:
            raise RooflightError(
                f"network people know only {' and '.join(_MINDS)}, not {scenario!r}; "
                "choose another person"
            )
        self._mind, self.rng = _MINDS[scenario](dims, rng), rng
        self._descent = Descent(self._mind.network, _RATE)

    def act(self, state: Floats, signal: Floats) -> Floats:
        return self._mind.act(np.concatenate([state, signal]))

    def reflect(self, truth: Floats, states: Floats, signals: Floats, actions: Floats) -> None:
        mind = self._mind
        mind.log.add(np.hstack([states, signals]), mind.target(truth, states))
        if len(mind.log) > _BATCH:
            for _ in range(_STEPS):
                batch = mind.log.sample(self.rng, _BATCH, mind.recency * len(mind.log))
                self._descent.step(mind.loss(*batch))

    def pretrain(self, policy: Policy, interactions: int) -> None:
        """Practise with an unchanging interface, which leaves a bias towards others like it."""
        seed = int(self.rng.integers(2**53))
        for _ in run_session(
            policy.scenario, Unchanging(replace(policy, memory=None)), self, seed, interactions
        ):
            pass
