"""A rig that plays a bundle by itself, to a new person at each press of confirm."""

import pytest
from msgspec.structs import replace

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.look import parse_look
from rooflight.device.core.protocol.messages import Annotate, Pause, Resume, Start, Welcome
from rooflight.device.core.protocol.records import Ended, Note, Rating, Started
from rooflight.device.core.settings import InputSettings, LampSettings
from rooflight.device.hardware.inputs import Press
from rooflight.device.runtime.bundle_file import BundleFile
from rooflight.device.runtime.player import Player
from rooflight.export.bundle import export_bundle
from rooflight.training.data.journals import import_journal
from rooflight.training.learners.factory import make_learner
from rooflight.training.learners.settings import LearnerSettings
from tests.support.logs import CATALOGUE, block_spec
from tests.support.scripted import POWER_CUT, scripted


def offer(rig, scenario="highway", method="align", **changes):
    """As `retrain` would write it: for someone else, well into their log."""
    spec = block_spec(scenario, **{"participant": "P-EARLIER", "interactions": 2} | changes)
    rig.scenario = CATALOGUE.open(spec.scenario)
    policy = make_learner(rig.scenario, LearnerSettings(method=method), 0, 2).policy()
    (file := rig.settings.data.parent / "lamp.onnx").write_bytes(
        export_bundle(policy, spec, through=40).payload
    )
    bundle = BundleFile(file, [])
    Player(rig.device, bundle, seed=3).start_at_each_confirm()
    rig.trainer_teaches = False
    return bundle


def confirm(rig):
    yield 0.3
    rig.controls.press(rig.settings.inputs.confirm_pin)
    yield 0.3


def rewire(rig, **changes):
    rig.settings = replace(rig.settings, **changes)
    yield POWER_CUT


@pytest.mark.slow
@scripted
def test_each_press_starts_a_new_person_from_a_clean_memory(rig):
    rig.connected = False
    bundle = offer(rig, store=rig.store.database.identity)
    yield 30
    assert not rig.events(Started) and rig.device.io.lamp.shown is None
    for _ in range(2):
        yield from confirm(rig)
        yield from rig.interaction()
        yield from confirm(rig)  # within a block, it starts nobody
        yield from rig.interaction()
        yield rig.phase("ended")

    one, other = (started.spec for started in rig.events(Started))
    assert len({one.participant, other.participant, "P-EARLIER"}) == 3
    assert one.offline.bundle == bundle.hash and one.offline.trained
    done = rig.events()
    assert [each.signals for each in done[:2]] == [each.signals for each in done[2:]]
    assert not any(each.stale for each in done)
    assert not any(b"P-EARLIER" in file.read_bytes() for file in rig.settings.data.iterdir())

    rig.new_trainer("another")
    rig.connected = True
    yield 5
    assert rig.store.blocks() == []
    rig.new_trainer()
    yield lambda: not rig.journal.backlog
    assert [block.spec for block in rig.store.blocks()] == [one, other]
    assert rig.store.is_whole(one.block) and rig.store.is_whole(other.block)


@scripted
def test_the_memory_and_the_tally_go_on_from_one_interaction_to_the_next(rig):
    bundle = offer(rig)
    yield from confirm(rig)
    yield from rig.interaction()
    block = rig.device.commands.block
    assert block._recall.memory(bundle, block.log.counted)["memory"].any()
    yield POWER_CUT

    bundle = offer(rig, "overtake")
    yield from confirm(rig)
    yield from rig.interaction()
    assert sum(rig.device.commands.block.log.tally(after=bundle.through)) == 1


@scripted
def test_a_stop_a_walk_away_and_a_power_cut_each_end_that_person(rig):
    offer(rig, method="fixed")
    yield from confirm(rig)
    yield from rig.step()
    rig.controls.press(rig.settings.inputs.stop_pin)
    yield 0.03
    assert rig.device.io.lamp.shown is None
    yield from confirm(rig)
    yield rig.phase("ended")
    yield from confirm(rig)
    yield from rig.step()
    yield POWER_CUT
    assert [(ended.finished, ended.reason) for ended in rig.events(Ended)] == [
        (False, "the stop button was pressed"),
        (False, "no response to 3 steps in a row"),
        (False, "the device restarted"),
    ]
    assert [each.status for each in rig.events()] == ["aborted"] * 3
    assert len({started.spec.participant for started in rig.events(Started)}) == 3


@scripted
def test_an_operator_may_pause_it_but_start_nothing_and_no_policy_replaces_it(rig):
    bundle = offer(rig, method="fixed")
    reply = yield from rig.order(Start(block_spec()))
    assert not reply.ok and "playing a bundle" in reply.reason
    yield from confirm(rig)
    spec = rig.device.commands.block.spec
    rig.deliver("policy", rig.bundle(0, spec).payload)
    yield from rig.order(Pause(), spec.block)
    yield 60
    yield from rig.order(Resume(), spec.block)
    yield from rig.interaction()
    assert [each.policy for each in rig.events()] == [bundle.hash]


@scripted
def test_it_leaves_an_operators_open_block_alone(rig):
    yield from rig.start()
    yield POWER_CUT
    offer(rig, method="fixed")
    yield from confirm(rig)
    assert len(rig.events(Started)) == 1 and not rig.events(Ended)
    assert "b1 is not over" in rig.status.problem


@scripted
def test_a_rig_must_suit_the_bundle_but_needs_no_slider(rig):
    yield from rewire(rig, inputs=InputSettings(), lamp=LampSettings())
    with pytest.raises(RooflightError, match="amber"):
        offer(rig, method="fixed", look=parse_look("hue"))
    with pytest.raises(RooflightError, match="too few joystick axes"):
        offer(rig, "treasure", "fixed", options={"dims": 1})
    offer(rig, "overtake", ratings=True)
    yield from confirm(rig)
    yield from rig.interaction()
    yield from rig.interaction()
    yield rig.phase("ended")
    assert rig.events(Ended) == [Ended(True)] and not rig.events(Rating)


@scripted
def test_a_block_of_no_folder_goes_whole_to_the_first_that_takes_any_of_it(rig):
    offer(rig, "overtake", store=None)
    yield from confirm(rig)
    yield from rig.step()
    yield lambda: not rig.journal.backlog
    block = rig.device.commands.block.spec.block
    rig.new_trainer("another")
    yield from rig.step()
    yield rig.phase("ended")
    yield 3
    assert rig.store.entries(block) == []
    rig.new_trainer()
    yield lambda: rig.store.is_whole(block)


@scripted
def test_what_was_logged_before_a_folder_took_the_block_goes_to_no_other(rig):
    rig.connected = False
    offer(rig, "overtake", store=None)
    yield from confirm(rig)
    yield from rig.step()
    yield from rig.step()
    yield rig.phase("ended")
    block = rig.device.commands.block.spec.block

    # The first trainer stores three entries, but confirms only one before it is swapped.
    rig.connected, rig.trainer_stores = True, False
    yield 0.5
    sent = [("rig1", payload) for topic, payload in rig.sent if topic.endswith("/record")]
    rig.deliver("stored", rig.trainer.receiver.take(sent[:1])["rig1"])
    rig.trainer.receiver.take(sent[1:3])
    yield lambda: rig.journal.backlog == len(sent) - 1 > 2
    rig.new_trainer("another")
    rig.trainer_stores = True
    yield 5
    assert rig.store.entries(block) == []
    rig.new_trainer()
    yield lambda: not rig.journal.backlog
    assert rig.store.is_whole(block) and not rig.store.rejected()
    again = import_journal(rig.store, rig.settings.data)
    assert (again.duplicates, again.rejected) == (len(sent), 0)


@pytest.mark.parametrize("taken", [False, True])
@scripted
def test_a_note_on_a_block_of_no_folder_is_redacted_on_the_card(rig, taken):
    rig.store.erase("P01")
    rig.trainer.receiver.refresh()
    yield 3
    rig.trainer_stores = taken
    offer(rig, "overtake", store=None)
    yield from confirm(rig)
    yield from rig.order(Annotate("came with P01"), rig.device.commands.block.spec.block)
    assert rig.events(Note) == [Note("came with [erased]")]


@scripted
def test_a_press_just_after_an_erasure_writes_nothing_more_of_that_person(rig):
    offer(rig, "overtake")
    yield from confirm(rig)
    spec = rig.device.commands.block.spec
    rig.store.erase(spec.participant)
    rig.deliver("welcome", Welcome(run=rig.device.commands.run, erase=rig.store.erasures()))
    rig.device.loop.post(Press("confirm", rig.clock.now()))
    rig.connected = False
    yield 1
    assert len(rig.events(Started)) == 1 and not rig.journal.has_block(spec.block)


@scripted
def test_an_import_leaves_a_block_to_the_folder_that_took_it_unless_asked(rig):
    rig.connected, first = False, rig.store.database.identity
    offer(rig, "overtake", store=None, interactions=1)
    yield from confirm(rig)
    yield from rig.step()
    yield rig.phase("ended")
    spec, rig.connected = rig.device.commands.block.spec, True
    yield lambda: not rig.journal.backlog
    yield POWER_CUT
    rig.new_trainer("another")
    yield from rig.start("overtake")
    assert import_journal(rig.store, rig.settings.data).left == {first: {spec.participant}}
    import_journal(rig.store, rig.settings.data, [first])
    assert rig.store.is_whole(spec.block)
    rig.store.erase(spec.participant)
    rig.trainer.receiver.refresh()
    yield lambda: not rig.journal.has_block(spec.block)
