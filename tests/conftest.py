import os

# Before anything imports onnxruntime, and inherited by every process that a test starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
