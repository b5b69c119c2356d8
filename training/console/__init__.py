"""The operator's console and the participant's screen, served to a browser."""

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
