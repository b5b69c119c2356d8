"""What runs on the workstation: learners, the trainer service, studies and the console."""

import device  # noqa: F401  (turns onnxruntime's telemetry off before anything imports it)
