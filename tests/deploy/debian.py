"""Debian root file systems, which is what Raspberry Pi OS is built from."""

import shutil
import subprocess

from tests.support.programs import ROOT

CACHE = ROOT / "build" / "roots"
PYTHONS = {"bookworm": "3.11", "trixie": "3.13"}


def unpack_root(name, suite, options, folder):
    """mmdebstrap builds it the first time. It is kept in build/roots."""
    archive = CACHE / f"{name}.tar"
    if not archive.exists():
        if shutil.which("mmdebstrap") is None:
            raise SystemExit("install mmdebstrap with apt")
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = CACHE / f"{name}.partial.tar"
        subprocess.run(["mmdebstrap", "--quiet", *options, suite, partial], check=True)
        partial.rename(archive)
    folder.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", folder, "--exclude=./dev/*"], check=True)
    return folder
