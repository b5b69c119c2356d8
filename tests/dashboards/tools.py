"""Where the checks that are not part of the suite install other people's programs."""

import os
from pathlib import Path

TOOLS = Path(os.environ.get("ROOFLIGHT_TOOLS") or Path.home() / ".cache/rooflight")
