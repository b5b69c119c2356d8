"""The mistakes that labs make with data folders and cards, on real processes."""

import resource
import shutil

import pytest

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.messages import Annotate, Pause, Resume, Stop
from rooflight.training.data.store import Store
from rooflight.training.service.erasure.broker import tell_rigs
from tests.support.lab import RIG
from tests.support.programs import DEVICE, ROOFLIGHT, ROOT, eventually

pytestmark = pytest.mark.slow
SIMULATED = ("--person", f"{ROOT}/training/examples/person.py:Hesitant", "--fast")


def on_disk(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("journal.sqlite*"))


def test_a_copy_of_the_folder_is_refused_and_a_backup_is_brought_up_to_date(lab):
    data = lab.settings.data
    Store(data, create=True).close()
    copy = shutil.copytree(data, lab.folder / "copy")
    trainer = lab.trainer()
    lab.device(RIG, *SIMULATED)
    first = lab.begin("P01")
    lab.trials(first.block)

    # It starts while the broker is down, so it cannot see the real one at first.
    lab.broker.kill()
    rival = lab.launch(ROOFLIGHT, "train", "--data", copy)
    eventually(lambda: "copy" in lab_log(lab))
    lab.broker.start()
    assert rival.wait(60) == 1
    assert "a copy of this data folder" in lab_log(lab)
    assert trainer.poll() is None

    # The copy is as a backup from before the block. Restored, it gets the block from the card.
    lab.kill(trainer)
    trainer = lab.trainer("--data", copy)
    with pytest.raises(RooflightError, match="a copy of this data folder"):
        lab.begin("P02")
    with Store(copy) as restored:
        eventually(lambda: restored.is_whole(first.block))
        assert restored.entries(first.block) == lab.store.entries(first.block)
    copy.rename(lab.folder / "moved")
    assert trainer.wait(60) == 1
    assert "was moved or replaced" in lab_log(lab)


def lab_log(lab):
    return (lab.folder / "output.log").read_text()


def test_no_mistake_with_a_card_loses_or_falsifies_a_record(lab):
    trainer = lab.trainer()
    device, home = lab.device(), lab.folder / RIG
    spec = lab.begin("P-REAL")
    lab.until(lamp_on=True)
    lab.operator.command(RIG, Pause())
    lab.until(backlog=0)
    lab.kill(device)
    image = shutil.copytree(home, lab.folder / "image")

    device = lab.device(RIG, *SIMULATED)
    with pytest.raises(RooflightError, match="real participant"):
        lab.operator.command(RIG, Resume())
    lab.operator.command(RIG, Annotate("came with p-gone"))
    lab.operator.command(RIG, Stop())
    with pytest.raises(RooflightError, match="real participant"):
        lab.begin("P-REAL")
    lab.trials(lab.begin("P-GONE").block)
    assert lab.status.simulated
    true_log = lab.store.entries(spec.block)

    clone = lab.launch(DEVICE, "run", "--mock", cwd=image)
    eventually(lambda: "two devices" in lab.operator.trainer.problem and lab.status.problem)
    for _ in range(3):
        with pytest.raises(RooflightError, match="two devices are both called rig1"):
            lab.begin("P-NEXT")
    assert lab.store.blocks("P-NEXT") == []

    # With the real one off, the clone cannot go on with the finished block, nor speak for it.
    lab.kill(device)
    lab.until(block=spec.block, phase="paused", problem="")
    lab.operator.command(RIG, Resume())
    lab.until(phase="ended", backlog=0)
    assert "restored, cloned" in lab.status.reason
    assert lab.store.entries(spec.block) == true_log
    lab.store.erase("P-GONE")
    assert tell_rigs(lab.store, lab.settings.broker) == set()
    assert lab.store.cards.rigs() == {RIG: False}

    lab.kill(clone)
    lab.until(online=False)
    assert b"P-GONE" in on_disk(home) and b"p-gone" in on_disk(home)
    device = lab.device()
    eventually(lambda: lab.store.cards.rigs() == {RIG: True})
    assert b"p-gone" not in on_disk(home).lower()
    assert b"came with [erased]" in on_disk(home)

    # The card stops taking writes. What the trainer saves is confirmed, and nothing else.
    last = lab.begin("P-LAST")
    lab.until(lamp_on=True, backlog=0)
    limits = resource.prlimit(device.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(device.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    lab.operator.command(RIG, Stop())
    assert lab.store.is_whole(last.block)
    lab.kill(trainer)
    with pytest.raises(RooflightError, match="saved nowhere"):
        lab.operator.command(RIG, Annotate("lost?"))
    resource.prlimit(device.pid, resource.RLIMIT_FSIZE, limits)

    with Store(lab.folder / "pilot", create=True) as pilot:
        pilot.erase("P-LAST")
        lab.trainer("--data", pilot.folder)
        eventually(lambda: pilot.cards.rigs() == {RIG: True})
    assert b"P-LAST" in on_disk(home) and b"lost?" in on_disk(home)
