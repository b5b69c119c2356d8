"""One card that serves several data folders, some of which have lost what they once had."""

import re
import shutil
import zlib

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from rooflight.device.core.protocol.codec import encode
from rooflight.device.core.protocol.messages import NO_ERASURES, Annotate, Hello, Stop
from rooflight.device.core.protocol.records import Ended, Entry, Note, Paused
from rooflight.device.runtime.holdings import HoldingsCheck
from rooflight.training.cli.main import main
from rooflight.training.data.journals import import_journal
from tests.released.conftest import released  # noqa: F401
from tests.support.scripted import POWER_CUT, scripted


def on_disk(rig):
    return b"".join(file.read_bytes() for file in rig.settings.data.glob("journal*"))


def short_block(rig, block, code, note="fine"):
    yield from rig.start("overtake", block=block, participant=code, interactions=1)
    yield from rig.step()
    yield rig.phase("ended")
    yield from rig.order(Annotate(note), block)


def erase(rig, code):
    rig.store.erase(code)
    rig.trainer.receiver.refresh()
    yield lambda: all(rig.store.cards.rigs().values())


@scripted
def test_an_erasure_reaches_its_own_folders_records_and_no_others(rig):
    yield from short_block(rig, "pilot-1", "P01")
    yield from short_block(rig, "pilot-2", "P02", "sat in after P01-again")
    rig.new_trainer("main")
    yield from rig.start("overtake", block="main-1", participant="P01", interactions=2)
    rig.trainer_stores = False
    yield from rig.step()
    yield from rig.order(Annotate("P01 is tall"), "main-1")

    rig.new_trainer()
    rig.trainer_stores = True
    yield from erase(rig, "P01")
    assert b"pilot-1" not in on_disk(rig) and b"P01-again" not in on_disk(rig)
    assert rig.events(Note) == [Note("sat in after [erased]-again"), Note("P01 is tall")]

    yield from rig.step()
    rig.new_trainer("main")
    yield lambda: rig.store.is_whole("main-1")
    assert len(rig.store.history("main-1").counted) == 2


@scripted
def test_an_erasure_ends_the_persons_block_and_reaches_later_notes(rig):
    yield from rig.start(participant="P-ERASED")
    yield rig.phase("step")
    yield from erase(rig, "P-ERASED")
    assert (rig.status.participant, rig.device.io.lamp.shown) == (None, None)
    yield POWER_CUT
    yield from short_block(rig, "b2", "P-KEPT", "a friend of P-ERASED")
    assert b"P-KEPT" in on_disk(rig) and b"P-ERASED" not in on_disk(rig)


@scripted
def test_an_imported_block_is_erased_on_the_card_too(rig):
    yield from short_block(rig, "b1", "P-ERASED")
    rig.new_trainer("heir")
    import_journal(rig.store, rig.settings.data)
    yield 2
    yield from erase(rig, "P-ERASED")
    assert b"P-ERASED" not in on_disk(rig)


@scripted
def test_a_backup_from_before_an_erasure_does_not_clash_with_the_redacted_card(rig):
    yield from short_block(rig, "b1", "P02", "after P01")
    yield lambda: rig.status.backlog == 0
    shutil.copytree(rig.store.folder, rig.store.folder.with_name("backup"))
    yield from erase(rig, "P01")
    rig.new_trainer("backup")
    assert import_journal(rig.store, rig.settings.data).duplicates == 4


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("lost", ["seq >= 2", "seq = 1", "TRUE"])
@scripted
def test_what_the_store_loses_is_sent_again(rig, lost, restarted):
    yield from short_block(rig, "b1", "P01")
    yield lambda: rig.status.backlog == 0
    whole = rig.store.entries("b1")
    with rig.store.database.write() as sql:
        sql.execute(f"DELETE FROM entries WHERE {lost}")
        sql.execute("UPDATE sqlite_sequence SET seq = seq - 1")  # as in any older copy
    if restarted:
        rig.new_trainer()
    rig.trainer.receiver.refresh()
    yield 5
    assert rig.store.entries("b1") == whole


@scripted
def test_a_card_with_many_blocks_is_checked_once_for_each_trainer(rig, monkeypatch):
    monkeypatch.setattr("rooflight.device.runtime.holdings.MAX_HOLDINGS", page := 4)
    rig.trainer_teaches = False
    for number in range(blocks := 2 * page + 1):
        yield from rig.start(block=f"b{number}")
        yield from rig.order(Stop(), f"b{number}")
    yield lambda: rig.status.backlog == 0
    rig.sent.clear()
    rig.new_trainer()
    yield 60
    pages = [len(hello.holdings) for hello in rig.messages("hello", Hello) if hello.holdings]
    assert (sum(pages), max(pages)) == (blocks, page)
    assert rig.messages("record", Entry) == []


@scripted
def test_an_answer_from_before_the_last_confirmations_does_not_end_the_check(rig):
    """A trainer on a copy may confirm records, and be replaced before it answers the hello."""

    def answer():
        hello = Hello(run="r", card=rig.journal.card, holdings=check.page)
        return rig.trainer.receiver.greet("rig1", hello)

    check = HoldingsCheck(rig.journal)
    yield from short_block(rig, "b1", "P01")
    yield 2
    check.start_over()
    stale = answer()
    yield from rig.order(Annotate("late"), "b1")
    yield 2
    check.start_over()
    assert not check.take_answer(stale)
    assert check.take_answer(answer())


def test_a_card_of_the_first_release_sends_its_backlog_and_what_the_store_lost(rig, released):  # noqa: F811
    rig.close()
    rig.settings = replace(rig.settings, data=released / "card")
    rig.trainer_teaches = False
    rig.new_trainer("data")
    rig.boot()
    query = "SELECT payload FROM entries"
    on_card = set(rig.journal.database.sql.execute(query))
    assert rig.journal.backlog and all(b'"format":1' in payload for (payload,) in on_card)
    with rig.store.database.write() as sql:
        assert sql.execute("DELETE FROM entries WHERE seq = 1").rowcount
    rig.play(iter([10]))
    assert on_card <= set(rig.store.database.sql.execute(query))


@scripted
def test_erasure_waits_for_every_card_of_a_name_until_it_is_forgotten(rig):
    rig.store.cards.note("rig1", NO_ERASURES, card="wiped")
    rig.store.erase("P01")
    rig.trainer.receiver.refresh()
    yield 5
    assert rig.store.cards.rigs() == {"rig1": False}
    forget = ["rig", "forget", "rig1", "--data", str(rig.store.folder)]
    assert CliRunner().invoke(main, forget).exit_code == 0
    yield 5
    assert rig.store.cards.rigs() == {"rig1": True}


@scripted
def test_a_clones_contradiction_does_not_end_the_block_on_the_real_card(rig):
    yield from rig.start("overtake", interactions=2)
    yield from rig.step()
    yield rig.phase("step")
    clones = replace(rig.store.entries("b1")[1], event=Paused("the device restarted"))
    (answer,) = rig.trainer.receiver.take([("rig1", encode(clones))]).values()
    assert answer.diverged
    rig.deliver("stored", answer)
    yield from rig.step()
    yield rig.phase("ended")
    assert rig.events(Ended) == [Ended(finished=True)]


def test_the_reserve_cannot_spell_a_code_by_chance(rig):
    rig.journal.make_ready()
    reserve = (rig.settings.data / "reserve").read_bytes()
    assert not re.search(rb"[A-Za-z0-9]", reserve)
    assert len(zlib.compress(reserve)) >= 2**20  # or some file systems would keep less room
