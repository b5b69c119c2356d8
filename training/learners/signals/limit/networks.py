"""The paper's three networks. Each takes and gives rows of values scaled to about [-1, 1]."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from rooflight.device.core.scenarios import Array, Namespace, Scenario
from rooflight.export.policy import Policy, Weights

# More threads are slower at this size, and would make results depend on the machine's cores.
torch.set_num_threads(1)


def tensor(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.array(values, np.float32, order="C"))


def linear(inputs: int, outputs: int, rng: np.random.Generator) -> nn.Linear:
    """With torch's usual spread of weights, but not from its global generator."""
    layer = nn.Linear(inputs, outputs, device="meta")
    weight, bias = (
        tensor(rng.uniform(-1, 1, shape) / np.sqrt(inputs))
        for shape in ((outputs, inputs), outputs)
    )
    if outputs > inputs:  # torch multiplies faster if the longer side is contiguous
        weight = weight.T.contiguous().T
    layer.weight, layer.bias = nn.Parameter(weight), nn.Parameter(bias)
    return layer


def mlp(sizes: Sequence[int], rng: np.random.Generator, squash: bool = True) -> nn.Sequential:
    """Hidden layers are rectified, and with `squash` the last goes through a tanh."""
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        layers += linear(inputs, outputs, rng), nn.ReLU(inplace=True)
    return nn.Sequential(*layers[:-1], *[nn.Tanh()] * squash)


def apply(network: nn.Module, *parts: Tensor) -> Tensor:
    output: Tensor = network(torch.cat(parts, dim=1))
    return output


def new_networks(
    scenario: Scenario, hidden: Sequence[int], horizon: int, rng: np.random.Generator
) -> tuple[nn.Sequential, nn.Sequential, nn.Sequential]:
    """The interface R_ψ(s, θ) -> x, the person model H_φ(s, x) -> a, and the decoder Δ_σ(τ) -> θ.

    A discrete action comes out soft, as the mean of the likely choices.
    """
    s, a, x = scenario.state.size, scenario.action.size, scenario.channels
    theta = theta_size(scenario)
    return (
        mlp([s + theta, *hidden, x], rng),
        mlp([s + x, *hidden, a], rng),
        mlp([horizon * (s + a), *hidden, theta], rng, squash=False),
    )


def theta_size(scenario: Scenario) -> int:
    return int(scenario.centre(scenario.cue.low[None], np).shape[-1])


def interface_policy(scenario: Scenario, psi: nn.Sequential) -> Policy:
    """Its weights go into a graph that is traced once, which is far quicker than an export."""
    weights = {}
    for index, layer in enumerate(each for each in psi if isinstance(each, nn.Linear)):
        weights[f"matrix{index}"] = layer.weight.detach().numpy().T
        weights[f"bias{index}"] = layer.bias.detach().numpy()
    return Policy(scenario, limit_signal, weights)


def limit_signal(
    xp: Namespace, scenario: Scenario, weights: Weights, cue: Array, state: Array
) -> Array:
    """`weights` may hold others too, such as an adviser's."""
    theta = xp.asarray(scenario.centre(cue, xp), dtype=xp.float32)
    rows = xp.concat([scenario.state.scaled(state, xp), theta], axis=-1)
    for index in range(sum(name.startswith("matrix") for name in weights)):
        rows = xp.maximum(rows, 0.0) if index else rows
        rows = rows @ weights[f"matrix{index}"] + weights[f"bias{index}"]
    return xp.tanh(rows)
