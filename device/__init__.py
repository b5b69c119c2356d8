"""What runs on the Raspberry Pi. Nothing here imports torch, `export` or `training`."""

import os

# Official onnxruntime builds send telemetry unless this is set before their first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
