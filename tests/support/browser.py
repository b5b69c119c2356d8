"""The system's own Chromium, driven by Playwright."""

import contextlib

from playwright.sync_api import expect, sync_playwright

from tests.support.programs import require

PATIENCE_MS = 60_000  # only stops a hang
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"), args=_FLAGS)
        yield browser
        browser.close()
