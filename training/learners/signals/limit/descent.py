"""Steps of torch's Adam, with its default settings."""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Descent:
    """It calls Adam as a function. The class would import torch's compiler, which takes 0.7 s."""

    def __init__(self, network: nn.Module, rate: float) -> None:
        self._weights: list[Tensor] = list(network.parameters())
        self._rate = rate
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._counts = [torch.zeros(()) for _ in self._weights]

    def step(self, loss: Tensor) -> None:
        for weight in self._weights:
            weight.grad = None
        torch.autograd.backward(loss)
        slopes = [cast(Tensor, weight.grad) for weight in self._weights]
        # A user's dynamics can overflow in a rollout, and one such step would ruin every weight.
        if not math.isfinite(torch.cat([slope.ravel() for slope in slopes]).square().sum()):
            return
        adam(
            self._weights,
            slopes,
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
