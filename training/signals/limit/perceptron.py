"""Small ReLU networks as plain dictionaries of weights, and their training.

Samples are columns here: torch multiplies and joins narrow batches several times faster so.
"""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.optim.adam import adam

from device.scenarios import Array, Namespace
from export.policy import Weights

# More threads are slower at this size, and would make results depend on the machine's cores.
torch.set_num_threads(1)

Network = dict[str, Tensor]


def tensor(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.array(values, np.float32, order="C"))


def new_network(sizes: Sequence[int], rng: np.random.Generator) -> Network:
    """Weights distributed as `torch.nn.Linear`'s, which would draw on the global generator."""
    network = {}
    for layer, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
        for name, columns in (("matrix", inputs), ("bias", 1)):
            values = rng.uniform(-1, 1, (outputs, columns)) / np.sqrt(inputs)
            network[f"{name}{layer}"] = tensor(values).requires_grad_()
    return network


def frozen(network: Network) -> Network:
    """The same weights, which no loss can move."""
    return {name: weight.detach() for name, weight in network.items()}


def as_numpy(network: Network) -> Weights:
    """The same weights, sharing their memory."""
    return {name: weight.detach().numpy() for name, weight in network.items()}


def perceptron(xp: Namespace, weights: Weights, columns: Array, linear: bool = False) -> Array:
    for layer in range(len(weights) // 2):
        if layer and not linear:
            columns = columns.relu_() if xp is torch else xp.maximum(columns, 0.0)
        matrix, bias = weights[f"matrix{layer}"], weights[f"bias{layer}"]
        columns = torch.addmm(bias, matrix, columns) if xp is torch else matrix @ columns + bias
    return columns


class Adam:
    """torch's fused Adam. `torch.optim.Adam` would import torch's compiler, which takes seconds."""

    def __init__(self, networks: Iterable[Network], rate: float) -> None:
        self._rate = rate
        self._weights = [weight for network in networks for weight in network.values()]
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._counts = [torch.zeros(()) for _ in self._weights]

    def descend(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self._weights, materialize_grads=True)
        with torch.no_grad():
            adam(
                self._weights,
                [gradient.contiguous() for gradient in gradients],
                self._means,
                self._squares,
                [],
                self._counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self._rate,
                weight_decay=0.0,
                eps=1e-8,
                maximize=False,
            )
