"""A policy's ONNX graph. Tracing is slow, so it is done once and only the weights change."""

import contextlib
import dataclasses
import threading
from collections.abc import Iterator
from typing import Protocol, runtime_checkable

import ndonnx
import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import numpy_helper
from spox._future import ValuePropBackend, value_prop_backend
from spox.opset.ai.onnx import v17 as operators

from rooflight.device.core.attempt import policy_contract
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.scenarios import Array, Scenario
from rooflight.export.policy import Policy, SignalFunction, Weights
from rooflight.export.simplify import simplified

# The oldest onnxruntime that the Pi may have runs these.
OPSET, IR_VERSION = 21, 10
_WEIGHT = "weight/"
_MAX_TEMPLATES = 64

_templates: dict[tuple[object, ...], onnx.ModelProto] = {}
_tracing = threading.Lock()


@runtime_checkable
class Convertible(Protocol):
    """A signal that cannot be traced as it is, such as a torch module."""

    def convert(self, scenario: Scenario) -> tuple[SignalFunction, Weights]:
        """One that can, and the further weights that it reads. They may be of any type."""


def build_model(policy: Policy) -> onnx.ModelProto:
    weights = policy.weights
    if isinstance(policy.signal, Convertible):
        signal, its_own = policy.signal.convert(policy.scenario)
        policy, weights = dataclasses.replace(policy, signal=signal), {**weights, **its_own}
    model = onnx.ModelProto()
    model.CopyFrom(_template(policy, weights))
    model.graph.initializer.extend(
        numpy_helper.from_array(value, _WEIGHT + name) for name, value in weights.items()
    )
    return model


def _template(policy: Policy, weights: Weights) -> onnx.ModelProto:
    shapes = tuple((name, value.shape) for name, value in weights.items())
    key = (policy.scenario, policy.signal, policy.advice, policy.memory, shapes)
    if (template := _templates.get(key)) is None:
        with _tracing:
            if (template := _templates.get(key)) is None:
                if len(_templates) >= _MAX_TEMPLATES:
                    del _templates[next(iter(_templates))]
                template = _templates[key] = _trace(policy, weights)
    return template


def _trace(policy: Policy, values: Weights) -> onnx.ModelProto:
    input_widths, output_widths = policy_contract(policy.scenario, policy.memory_size)
    inputs = {name: _argument((1, width)) for name, width in input_widths.items()}
    weights = {name: _argument(value.shape, value.dtype) for name, value in values.items()}
    try:
        # With its usual backend, ndonnx starts onnxruntime and its threads for every constant.
        with _plain_matmul(), value_prop_backend(ValuePropBackend.REFERENCE):
            results = policy.forward(ndonnx, weights, inputs)
    except Exception as error:
        raise RooflightError(
            f"the policy for {policy.scenario.name!r} cannot be written as ONNX "
            f"({type(error).__name__}: {error!s:.200}); a scenario's centre(), fixed() and "
            "informed() may use only arithmetic and functions of `xp`, with no `if` on a value"
        ) from error
    outputs = {name: _output(results[name], width) for name, width in output_widths.items()}
    model = ndonnx.build(inputs | {_WEIGHT + name: w for name, w in weights.items()}, outputs)
    # Folding while the weights are still inputs makes a graph that loads several times faster,
    # and cannot drop or merge a weight because of its present value.
    model = simplified(model)
    del model.graph.input[len(inputs) :]  # the weights come back as initializers
    model.producer_name, model.ir_version = "rooflight", IR_VERSION
    if any(opset.domain or opset.version > OPSET for opset in model.opset_import):
        raise RooflightError(f"the policy needs operators beyond ONNX opset {OPSET}")
    return model


@contextlib.contextmanager
def _plain_matmul() -> Iterator[None]:
    """ndonnx's own `@` takes 0.2 s to trace, to allow for empty arrays, which no policy multiplies.

    It has no switch for that. This holds for one thread and one trace, and others get its own.
    """
    usual, thread = ndonnx.Array.__matmul__, threading.get_ident()

    def matmul(left: ndonnx.Array, right: Array) -> Array:
        if threading.get_ident() != thread:
            return usual(left, right)
        right = ndonnx.asarray(right, dtype=left.dtype)
        if right.ndim == 1:  # onnxruntime's MatMul is five times slower by a vector
            return ndonnx.sum(left * right, axis=-1)
        return ndonnx.asarray(operators.matmul(left.unwrap_spox(), right.unwrap_spox()))

    ndonnx.Array.__matmul__ = matmul
    try:
        yield
    finally:
        ndonnx.Array.__matmul__ = usual


def _argument(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> ndonnx.Array:
    return ndonnx.argument(shape=shape, dtype=ndonnx.from_numpy_dtype(np.dtype(dtype)))


def _output(result: ndonnx.Array, width: int) -> ndonnx.Array:
    if result.shape == (1, 0):  # the signal of a dark lamp
        return result
    return ndonnx.reshape(ndonnx.astype(result, ndonnx.float32), (1, width))
