"""`rooflight rig`"""

import functools
import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rooflight.device.core.errors import RooflightError
from rooflight.training.cli.options import with_settings
from rooflight.training.settings import DEFAULT_FILE, Settings, read_settings

if TYPE_CHECKING:
    from rooflight.training.provision.lab import Lab

_RELOAD = "If Mosquitto is running, restart it, so that it reads the changes."


def with_lab(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --settings and --folder. The settings file need not exist yet."""

    @click.option(
        "--settings",
        "file",
        type=click.Path(dir_okay=False, path_type=Path),
        default=DEFAULT_FILE,
        show_default=True,
        help="The workstation's settings file.",
    )
    @click.option(
        "--folder",
        type=click.Path(file_okay=False, path_type=Path),
        help="Holds the lab's secrets.  [default: rooflight-lab, beside the settings file]",
    )
    @functools.wraps(command)
    def wrapped(file: Path, folder: Path | None, **others: Any) -> None:
        from rooflight.training.provision.lab import FOLDER_NAME, Lab

        command(lab=Lab(folder or file.parent / FOLDER_NAME), file=file, **others)

    return wrapped


@click.group()
def rig() -> None:
    """Set up a Mosquitto broker with TLS and accounts, and make a folder for each Pi."""


@rig.command()
@with_lab
@click.option(
    "--host",
    "hosts",
    multiple=True,
    help="This machine's name or address on the Pis' network. Repeat it for others that "
    "dashboards use; the Pis use the first.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8883]")
@click.option("--listen", metavar="ADDRESS", help="Listen only there and on loopback.")
def init(
    lab: "Lab", file: Path, hosts: tuple[str, ...], port: int | None, listen: str | None
) -> None:
    """Write the broker's configuration. Running it again keeps the CA and every password."""
    from rooflight.training.provision.plan import revised
    from rooflight.training.provision.start import how_to_start
    from rooflight.training.provision.workstation import broker_keys, connect_workstation

    settings = read_settings(file) if file.exists() else Settings()
    before = lab.plan() if lab.exists else None
    plan = revised(before, settings.broker.lab, hosts, port, listen)
    lab.set_up(plan)
    if connect_workstation(lab, file):
        click.echo(f"{file} now uses this broker.")
    else:
        click.echo(f"{file} names another broker and is unchanged. To switch, set under [broker]:")
        for key, text in broker_keys(lab, file).items():
            click.echo(f"  {key} = {json.dumps(text, ensure_ascii=False)}")
    click.echo(f"The passwords are in {lab.password_file('dashboard').parent}.")
    click.echo("\n".join(how_to_start(lab.configuration)))
    if before is None:
        click.echo("Then make a folder for each Pi:\n  rooflight rig add NAME")
    elif plan.rigs and (before.url(before.hosts[0]), before.lab) != (
        plan.url(plan.hosts[0]),
        plan.lab,
    ):
        click.echo(f"Run `rooflight rig add` and the installer again for: {', '.join(plan.rigs)}")


@rig.command()
@with_lab
@click.argument("name")
@click.option("--new-passwords", is_flag=True, help="Replace this rig's two passwords.")
def add(lab: "Lab", file: Path, name: str, new_passwords: bool) -> None:
    """Make the accounts and the Pi's folder for rig NAME, or bring that folder up to date."""
    from rooflight.training.provision.pi import add_rig

    plan, settings = lab.plan(), read_settings(file)
    if plan.lab != settings.broker.lab:
        raise RooflightError(f"`lab` has changed in {file}; run `rooflight rig init` again first")
    folder = add_rig(lab, name, settings.scenarios, new_passwords)
    click.echo("Copy the folder to the Pi, and install it there:")
    click.echo(f"  scp -rp {shlex.quote(str(folder))} USER@PI:")
    click.echo(f"  ssh -t USER@PI sudo bash {name}/install.sh")
    if new_passwords or name not in plan.rigs:
        click.echo(_RELOAD)


@rig.command()
@with_lab
@click.argument("name")
def remove(lab: "Lab", file: Path, name: str) -> None:
    """Close the accounts of rig NAME, as when its Pi is lost. Its stored data stays."""
    from rooflight.training.data.store import FILE_NAME, Store

    lab.remove(name)
    if file.exists() and ((data := read_settings(file).data) / FILE_NAME).exists():
        with Store(data) as store:
            store.cards.forget(name)
    click.echo("Erasure can no longer reach its card, so wipe that if you have it.")
    click.echo(f"Closed the accounts of {name}. {_RELOAD}")


@rig.command()
@with_settings
@click.argument("name")
def forget(settings: Settings, name: str) -> None:
    """Stop erasures from waiting for rig NAME's cards, as when one was wiped or destroyed."""
    from rooflight.training.data.store import Store

    with Store(settings.data) as store:
        if name not in store.cards.rigs():
            raise RooflightError(f"{settings.data} knows no rig {name!r}")
        store.cards.forget(name)
    click.echo(f"Forgot the cards of {name}. Each counts again once the trainer hears from it.")
