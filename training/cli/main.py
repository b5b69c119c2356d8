"""The table of `rooflight`'s commands."""

import atexit
import gc
import importlib.util

import click

from rooflight.device.core.commandline import LazyGroup

_COMMANDS = {
    "demo": ("demo.command:demo", "Run the whole loop on this machine, with no hardware."),
    "train": ("train:train", "Run the trainer, for any number of rigs."),
    "block": ("block:block", "Start, pause, stop or correct a block."),
    "status": ("status:status", "Show the trainer and each rig."),
    "console": ("console:console", "Serve the operator's console and the participant's screen."),
    "study": ("study:study", "Check, rehearse and run a study."),
    "participant": (
        "participant:participant",
        "List participants, or drop out, reinstate or erase one.",
    ),
    "data": ("data:data", "Export or back up the stored data, or import a device's journal."),
    "report": ("report:report", "Write a study's figures and statistics as one HTML file."),
    "retrain": ("retrain:retrain", "Rebuild a person's policy from the stored log."),
    "bundle": ("bundle:bundle", "Write a lamp as one file, for a Pi to play by itself."),
    "explain": ("explain:explain", "Draw what the lamp came to mean for one person."),
    "simulate": ("simulate:simulate", "Run one method on simulated people."),
    "compare": ("compare:compare", "Compare methods on paired simulated people."),
    "reproduce": ("reproduce:reproduce", "Rerun the interface paper's simulation study."),
    "trust": ("trust:trust", "Forecast trust reports from a spreadsheet."),
    "prior": ("prior:prior", "Learn a prior from earlier participants."),
    "rig": ("rig:rig", "Set up the broker, and make a folder for each Pi."),
    "broker": ("broker:broker", "Run the embedded broker on loopback, for trying things out."),
    "settings": ("settings:settings", "Print every setting with its default."),
    "examples": ("examples:examples", "Copy the example files to a folder."),
}


@click.group(
    cls=LazyGroup,
    lazy={
        name: (f"rooflight.training.cli.{path}", text) for name, (path, text) in _COMMANDS.items()
    },
)
@click.version_option(package_name="rooflight")
def main() -> None:
    """A roof lamp that learns how each person reads it, and what to advise them."""
    # The libraries make a million objects that all stay alive. Searching them for garbage again
    # and again as they load, and once more on the way out, would take half a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if importlib.util.find_spec("ndonnx") is None:
        raise click.ClickException(
            "this is the Pi's install, which has only rooflight-device; "
            'on a workstation, install with the extra: pip install ".[workstation]"'
        )
