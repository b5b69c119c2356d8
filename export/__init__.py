"""Turns a learned policy into one checked, self-contained ONNX bundle."""

import device  # noqa: F401  (turns onnxruntime's telemetry off before ndonnx imports it)
