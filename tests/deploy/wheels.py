"""Rooflight as a user gets it: built as a wheel, and installed away from the checkout."""

import sys

from tests.support.programs import ROOT, run


def install_wheel_of_checkout(folder):
    """Returns the folder that it is installed in, without its dependencies."""
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder / "dist", cwd=ROOT)
    (wheel,) = (folder / "dist").glob("*.whl")
    options = "--no-index", "--no-deps", "--no-compile", "--target", folder / "site"
    run(sys.executable, "-m", "pip", "install", *options, wheel)
    return folder / "site"
