import os
import shutil

import pytest
from msgspec.structs import replace

from rooflight.device.core.protocol.records import Paused, Started
from rooflight.device.runtime.journal import Journal
from rooflight.training.data.intake import take_in
from rooflight.training.data.store import Store
from rooflight.training.study import mending
from tests.support.logs import block_spec, entry, records, simulated_log
from tests.support.programs import ROOT, read_csv
from tests.training.study.studies import finish_block, finish_study, log, open_session, say, site

DRIVER = f"{ROOT}/tests/support/mirror_driver.py:MirrorDriver"


def write_card(folder, entries):
    journal = Journal(folder)
    for each in entries:
        journal.append(each)
    journal.database.close()
    return folder


def card_of(session, folder):
    store = session.store
    return write_card(folder, [e for b in store.blocks() for e in store.entries(b.spec.block)])


def restore(folder):
    shutil.rmtree(folder / "data")
    (folder / "backup").rename(folder / "data")


@pytest.mark.slow
def test_copies_of_a_running_lab_are_whole_and_its_emptied_store_is_rebuilt(lab):
    data = lab.folder / "rooflight-data"
    trainer = lab.trainer()
    lab.device("rig1", "--person", DRIVER, "--fast")
    lab.say("block", "start", "--participant", "P01", "--method", "fixed", "--interactions", 4)
    lab.until("rig1", phase="ended", backlog=0)
    assert "Backed up 1 block(s)" in lab.say("data", "backup", "--out", "backup")
    trainer.kill()
    trainer.wait()
    (lab.folder / "bare").mkdir()
    shutil.copy(data / "store.sqlite", lab.folder / "bare")
    for copy in ("backup", "bare"):
        with Store(lab.folder / copy) as store:
            assert store.is_whole(store.find_block("P01").spec.block)

    os.truncate(data / "store.sqlite", 0)
    assert "is damaged (it is empty)" in lab.say("train", ok=False)
    lab.say("data", "import", "rig1/rooflight-device-data")
    with Store(data) as rebuilt, Store(lab.folder / "backup") as backup:
        block = backup.find_block("P01").spec.block
        assert rebuilt.entries(block) == backup.entries(block)
        assert rebuilt.database.identity == backup.database.identity


def test_a_backup_replaces_nothing_and_stays_outside_the_data_folder(tmp_path):
    Store(tmp_path / "data", create=True).close()
    say(tmp_path, "data", "backup")
    (made,) = tmp_path.glob("data-backup-*")
    assert "not empty" in say(tmp_path, "data", "backup", "--out", made, ok=False)
    assert "within the data" in say(
        tmp_path, "data", "backup", "--out", tmp_path / "data/b", ok=False
    )


def test_a_backup_can_be_copied_over_the_folder_of_a_trainer_that_was_killed(tmp_path):
    with open_session(tmp_path) as session:
        finish_block(session, session.enrol(True).code)
        say(tmp_path, "data", "backup", "--out", tmp_path / "backup")
        finish_study(session, session.enrol(True).code)
        killed = shutil.copytree(tmp_path / "data", tmp_path / "killed")
    with Store(shutil.copytree(tmp_path / "backup", killed, dirs_exist_ok=True)) as store:
        store.verify()
        assert len(store.blocks()) == 1


def test_a_new_store_does_not_replace_the_export_of_a_lost_one(tmp_path):
    with open_session(tmp_path) as session:
        finish_study(session, session.enrol(True).code)
    export = (tmp_path, "data", "export", "--out", tmp_path / "out")
    say(*export)
    shutil.rmtree(tmp_path / "data")
    Store(tmp_path / "data", create=True).close()
    assert "left as it is" in say(*export, ok=False)
    assert len(read_csv(tmp_path / "out/interactions.csv")) == 6


def test_after_a_restore_the_card_gives_back_enrolments_and_the_study_goes_on(tmp_path):
    with open_session(tmp_path) as session:
        early = session.enrol(True).code
        finish_block(session, early)
        say(tmp_path, "data", "backup", "--out", tmp_path / "backup")
        finish_study(session, early)
        session.enrol(True)  # who never began, so that no card knows of them
        late = session.enrol(True).code
        log(session, spec := session.plan(late), [Started(spec)])
        mending.set_aside(session.store, session.next_step(late).block, "the rig is lost")
        finish_block(session, late)
        before = {
            p.code: (p.order, [bool(run.fault) for run in p.runs])
            for p in session.participants()
            if p.runs
        }
        card = card_of(session, tmp_path / "card")
    restore(tmp_path)
    said = say(tmp_path, "data", "import", card)
    assert f"the answers of {early}" in said and f"the consent, answers of {late}" in said
    assert "done; missing: answers" in say(tmp_path, "participant", "list")
    with open_session(tmp_path) as session:
        people = session.participants()
        assert {p.code: (p.order, [bool(run.fault) for run in p.runs]) for p in people} == before
        assert session.questionnaire_due("rig1") is None
        finish_study(session, late)
        assert [session.enrol(True).place for _ in range(2)] == [1, 3]


@pytest.mark.slow
def test_a_restored_folder_says_that_it_lacks_later_corrections(tmp_path):
    with open_session(tmp_path) as session:
        block = finish_block(session, session.enrol(True).code).block
        say(tmp_path, "data", "backup", "--out", tmp_path / "backup")
        mending.set_aside(session.store, block, "the lamp was covered")
    export = (tmp_path, "data", "export", "--out", tmp_path / "out")
    assert "from a backup" not in say(*export)
    restore(tmp_path)
    (mark,) = (tmp_path / "data").glob("backed-up-*")
    say(tmp_path, "report", "--out", tmp_path / "report.html")
    for said in say(*export), (tmp_path / "report.html").read_text():
        assert "lacks any void, set-aside or drop-out" in said and mark.name in said
    mark.unlink()
    assert "from a backup" not in say(*export)


def test_blocks_that_a_rig_sends_again_bring_their_enrolment_with_them(tmp_path):
    with open_session(tmp_path) as session:
        say(tmp_path, "data", "backup", "--out", tmp_path / "backup")
        finish_study(session, code := session.enrol(True).code)
        sent = [e for b in session.store.blocks() for e in session.store.entries(b.spec.block)]
    restore(tmp_path)
    with open_session(tmp_path) as session:
        take_in(session.store, records(sent))
        assert session.enrol(True).place == 1
        person = session.participant(code)
        assert (person.place, person.standing, person.missing) == (
            0,
            "done",
            ["consent", "answers"],
        )


def test_import_keeps_two_folders_people_apart(tmp_path):
    def block(folder):
        spec = block_spec(block=f"b-{folder}", participant="P01", store=folder)
        return [replace(each, store=folder) for each in simulated_log(spec)]

    with Store(tmp_path / "data", create=True) as store:
        ours = store.database.identity
    card = write_card(tmp_path / "card", block("pilot") + block(ours))
    assert "--folder: pilot (P01)" in say(tmp_path, "data", "import", card)
    new = tmp_path / "new"
    assert "may be two people" in say(new, "data", "import", card, ok=False)
    say(new, "data", "import", card, "--folder", "pilot")
    for folder, name in (tmp_path, ours), (new, "pilot"):
        with Store(folder / "data") as store:
            assert [each.spec.store for each in store.blocks()] == [name]


def test_only_a_second_account_of_a_response_keeps_a_block_from_being_whole(tmp_path):
    with open_session(tmp_path) as session:
        store, spec = session.store, finish_block(session, session.enrol(True).code)
        take_in(store, records([entry(spec, 3, Paused("the device restarted"))]))
        assert store.is_whole(spec.block)
        take_in(store, records([entry(spec, 3, site(2, loss=0.0))]))
        assert "contradict" in store.flaw(spec.block)
