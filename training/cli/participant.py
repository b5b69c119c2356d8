"""`rooflight participant`"""

from collections.abc import Sequence

import click

from rooflight.training.cli.mend import reason_option
from rooflight.training.cli.options import with_settings
from rooflight.training.settings import Settings


@click.group()
def participant() -> None:
    """List participants, or drop out, reinstate or erase one."""


@participant.command("list")
@with_settings
def list_(settings: Settings) -> None:
    """Show each participant's code and where they stand."""
    from rooflight.training.data.store import Store
    from rooflight.training.study.listing import HEADINGS, everyone

    with Store(settings.data) as store:
        rows, erased = [HEADINGS, *everyone(store)], len(store.erased())
        behind = sorted(rig for rig, obeyed in store.cards.rigs().items() if not obeyed)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    if erased:
        rigs = f"Rigs yet to confirm it: {', '.join(behind)}" if behind else "No rig is behind."
        click.echo(f"\n{erased} erased. {rigs}")


@participant.command()
@with_settings
@click.argument("code")
@reason_option
def drop(settings: Settings, code: str, reason: str) -> None:
    """Record that CODE has left their study. Their data is kept, and their place passes on."""
    from rooflight.training.data.store import Store
    from rooflight.training.study import mending

    with Store(settings.data) as store:
        click.echo(mending.drop_out(store, code, reason))


@participant.command()
@with_settings
@click.argument("code")
@reason_option
def reinstate(settings: Settings, code: str, reason: str) -> None:
    """Take CODE back into the study that they dropped out of."""
    from rooflight.training.data.store import Store
    from rooflight.training.study import mending

    with Store(settings.data) as store:
        click.echo(mending.reinstate(store, code, reason))


@participant.command()
@with_settings
@click.argument("code")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--unknown", is_flag=True, help="Accept a code that the store has never seen.")
def erase(settings: Settings, code: str, yes: bool, unknown: bool) -> None:
    """Remove CODE for good from the store, bundles, priors, the broker and every rig."""
    from rooflight.training.data.rebuild import set_aside
    from rooflight.training.data.store import Store
    from rooflight.training.service.erasure import erase as erasure

    with Store(settings.data) as store:
        click.echo(f"{code} {erasure.describe(store, code, unknown)}.")
    for aside in set_aside(settings.data):
        click.echo(f"The damaged store in {aside} cannot be edited, and will be deleted whole.")
    if not yes:
        click.confirm(f"Erase {code} for good? This cannot be undone", abort=True)
    outcome = erasure.erase(settings, code)
    _section("Erased from:", outcome.done)
    _section("Not yet reached. Each erases them when it next meets the trainer:", outcome.waiting)
    _section("Out of Rooflight's reach, so see to these yourself:", erasure.NEVER_REACHED)
    _section(
        "The same word is left in a study, a rig's name or a file of yours that blocks need:",
        outcome.mentions,
    )
    _section("NOT erased from:", outcome.failed)
    if outcome.failed:
        raise click.ClickException("the erasure is not complete; mend the above, and run it again")


def _section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        click.echo("\n".join([f"\n{heading}", *(f"  - {line}" for line in lines)]))
