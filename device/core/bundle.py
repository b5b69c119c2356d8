"""Opens a policy bundle, trusting nothing in it until it has been checked.

A bundle is one ordinary ONNX file. Its manifest is a metadata entry, and its last field is
another that holds the SHA-256 of every byte before it, so damage shows before anything parses it.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import Annotated

import numpy as np
import onnxruntime
from msgspec import Meta, field
from numpy.typing import NDArray

from rooflight.device.core.attempt import policy_contract
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.memory import PolicyCall, Tensors
from rooflight.device.core.protocol.codec import BadMessage, Lasting, decode
from rooflight.device.core.protocol.plan import Plan
from rooflight.device.core.protocol.records import BlockSpec, Count, Name, ScenarioSpec
from rooflight.device.core.scenarios import Scenario

MAX_BUNDLE_BYTES = 1024 * 1024
MAX_MEMORY = 65_536  # values
MANIFEST_KEY = "rooflight.manifest"
ANYONE = "anyone"  # the participant and the block of a bundle that was made for no block
# ModelProto.metadata_props (field 14) with the key "rooflight.sha256" and a 64-byte value.
_SEAL = b"\x72\x54\x0a\x10rooflight.sha256\x12\x40"
_SEAL_BYTES = len(_SEAL) + 64
# Float32 differs a little between processors. This is well under one step of the lamp.
_TOLERANCE = 1e-3
# A policy with a memory may choose among signals, and rounding can settle a near tie either way.
_NEAR_TIES = 2

Examples = dict[str, Annotated[list[list[float]], Meta(min_length=1, max_length=64)]]


class BadBundle(RooflightError):
    """A bundle that must not run, and why."""


class StrayBundle(BadBundle):
    """A bundle for someone else, as may come just after a block has changed."""


class Manifest(Lasting, frozen=True):
    participant: Name
    block: Name
    scenario: ScenarioSpec
    through: Count  # the `seq` of the last log entry that it has learned from
    inputs: dict[str, int]
    outputs: dict[str, int]
    # With a memory these are consecutive steps from a blank one, which is not listed, and each
    # `next_memory` is given as its `memory_summary`.
    known_inputs: Examples
    known_outputs: Examples  # computed by the source policy, not by this graph
    plan: Plan = field(default_factory=Plan)  # format 1 has none


def seal(model: bytes) -> bytes:
    return model + _SEAL + hashlib.sha256(model).hexdigest().encode()


def bundle_hash(payload: bytes) -> str:
    """The hash that a sealed bundle claims."""
    return payload[-64:].decode("ascii", "replace")


def memory_summary(memory: NDArray[np.float32]) -> NDArray[np.float32]:
    """One number that moves if a share of the memory does, whatever the scale of its parts."""
    return np.asarray(np.tanh(memory).sum(axis=1, keepdims=True) / np.sqrt(memory.size))


def run_sequence(policy: PolicyCall, given: Tensors) -> dict[str, NDArray[np.float32]]:
    """The outputs for each row of `given` in turn, handing any memory on from row to row."""
    memory = {"memory": np.zeros((1, policy.memory_size), np.float32)} if policy.memory_size else {}
    answers = []
    for index in range(len(given["state"])):
        answer = dict(
            policy({name: rows[index : index + 1] for name, rows in given.items()} | memory)
        )
        if memory:
            memory = {"memory": answer["next_memory"]}
            answer["next_memory"] = memory_summary(answer["next_memory"])
        answers.append(answer)
    return {name: np.concatenate([answer[name] for answer in answers]) for name in answers[0]}


class Bundle:
    """A checked policy for one block. Raises BadBundle if `payload` is anything else."""

    def __init__(self, payload: bytes, spec: BlockSpec, scenario: Scenario) -> None:
        self._load(payload)
        self._check_owner(spec)
        self.through = self.manifest.through  # in the log of the block that it runs in
        self._check_use(scenario)

    def __call__(self, inputs: Tensors) -> Tensors:
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))

    def _load(self, payload: bytes) -> None:
        if len(payload) > MAX_BUNDLE_BYTES:
            raise BadBundle(f"{len(payload)} bytes is over the limit of {MAX_BUNDLE_BYTES}")
        if seal(payload[:-_SEAL_BYTES]) != payload:
            raise BadBundle("its bytes do not match its hash")
        self.payload, self.hash = payload, bundle_hash(payload)
        self._session = load_session(payload)
        self.manifest = self._read_manifest()
        self.memory_size = self.manifest.inputs.get("memory", 0)

    def _check_use(self, scenario: Scenario) -> None:
        self._outputs = self._check_contract(scenario)
        self._check_known_answers()

    def _read_manifest(self) -> Manifest:
        text = self._session.get_modelmeta().custom_metadata_map.get(MANIFEST_KEY, "")
        try:
            return decode(text.encode(), Manifest)
        except BadMessage as error:
            raise BadBundle(f"its manifest cannot be used: {error}") from error

    def _check_owner(self, spec: BlockSpec) -> None:
        if self.manifest.participant != spec.participant:
            raise StrayBundle("it was made for another participant")
        if self.manifest.block != spec.block:
            raise StrayBundle("it was made for another block")
        if self.manifest.scenario != spec.scenario:
            raise BadBundle("it was made for another scenario, or another version of it")

    def _check_contract(self, scenario: Scenario) -> list[str]:
        if not 0 <= self.memory_size <= MAX_MEMORY:
            raise BadBundle(f"its memory is over the limit of {MAX_MEMORY} values")
        dark = self.manifest.outputs.get("signal") == 0
        inputs, outputs = policy_contract(scenario, self.memory_size, dark)
        for side, wanted, declared, ports in (
            ("inputs", inputs, self.manifest.inputs, self._session.get_inputs()),
            ("outputs", outputs, self.manifest.outputs, self._session.get_outputs()),
        ):
            real = {port.name: (port.type, port.shape) for port in ports}
            typed = {name: ("tensor(float)", [1, width]) for name, width in wanted.items()}
            if declared != wanted or real != typed:
                raise BadBundle(f"its {side} are not the float32 {wanted} that the scenario needs")
        return list(outputs)

    def _check_known_answers(self) -> None:
        manifest = self.manifest
        try:
            given = {
                name: np.array(manifest.known_inputs[name], np.float32)
                for name in manifest.inputs
                if name != "memory"
            }
            wrong = {
                name: ~(np.abs(rows - manifest.known_outputs[name]) <= _TOLERANCE).all(axis=1)
                for name, rows in run_sequence(self, given).items()
            }
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise BadBundle(f"its known answers cannot be run: {error!s:.200}") from error
        allowed = {"signal": _NEAR_TIES if self.memory_size else 0}
        if any(rows.sum() > allowed.get(name, 0) for name, rows in wrong.items()):
            raise BadBundle("it does not give its source policy's known answers")


def load_session(payload: bytes, simplify_to: Path | None = None) -> onnxruntime.InferenceSession:
    """A graph is run as it stands, unless the workstation asks to save a simpler one."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # more would spin
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if simplify_to:  # the basic level keeps to standard operators, and suits any processor
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(simplify_to)
    options.log_severity_level = 4
    # Weights outside the file would otherwise be looked for in the working directory.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    try:
        return onnxruntime.InferenceSession(payload, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise BadBundle(f"{_load_problem(str(error))}: {error!s:.200}") from error


def _load_problem(complaint: str) -> str:
    if re.search(r"IR version|official support|NOT_IMPLEMENTED|No Op registered", complaint):
        return (
            f"it is too new for onnxruntime {onnxruntime.__version__} here; "
            "install the workstation's release on the device"
        )
    if re.search(r"external", complaint, re.IGNORECASE):
        return "it is not self-contained, as its weights are in another file"
    return "it is not a valid ONNX model"
