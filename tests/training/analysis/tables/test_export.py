from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from rooflight import read_tables
from rooflight.device.core.protocol.records import Ended, Note, Rating, Started, Void
from rooflight.training.analysis.tables.table import iso_time
from rooflight.training.data.intake import take_in
from rooflight.training.data.store import Store
from tests.support.logs import block_spec, records, simulated_log
from tests.support.programs import read_csv
from tests.training.study.studies import SHORT, finish_study, log, open_session, say, site


def export(folder):
    say(folder, "data", "export", "--out", folder / "out")
    return {file.stem: read_csv(file) for file in (folder / "out").glob("*.csv")}


def column(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_consent_orders_and_scored_answers_are_exported_and_all_in_the_codebook(tmp_path):
    with open_session(tmp_path) as session:
        done, left, _ = (session.enrol(True).code for _ in range(3))
        finish_study(session, done, answers=(None, 2))
        session.drop_out(left, "late")
    tables = export(tmp_path)
    assert column(tables["participants"], "condition_order", "standing", "dropout_reason") == [
        ("a b c", "done", ""),
        ("b c a", "dropped", "late"),
        ("c a b", "unfinished", ""),
    ]
    assert set(column(tables["participants"], "consent_form", "simulated")) == {("form 1", "0")}
    assert column(tables["questionnaires"], "condition", "item", "answer", "score")[2:4] == [
        ("b", "clear_1", "", ""),
        ("b", "clear_2", "2", "6"),
    ]
    assert column(tables["blocks"], "condition", "stage") == [("a", "1"), ("b", "2"), ("c", "3")]
    explained = set(column(tables.pop("codebook"), "file", "column"))
    for name in tables:
        heading = (tmp_path / "out" / f"{name}.csv").read_text("utf-8-sig").splitlines()[0]
        assert {(f"{name}.csv", key) for key in heading.split(",")} <= explained


def test_each_status_is_told_and_text_stays_text(tmp_path):
    text = SHORT.replace("It was clear.", "=1+1").replace("form 1", "@form")
    with open_session(tmp_path, text) as session:
        code = session.enrol(True).code
        spec = session.plan(code)
        events = [
            Started(spec),
            site(1, status="aborted", reason="-cut"),
            site(1),
            Void(2, "+oops"),
        ]
        note = Note('=HYPERLINK("x"),\nnaïve')
        log(
            session,
            spec,
            [*events, site(1, action=0.0), Rating(4, 0.25), note, Ended(False, "stop")],
        )
        finish_study(session, code)
        session.drop_out(code, "=A1")
    tables = export(tmp_path)
    assert column(tables["interactions"][:3], "status", "reason", "agreed", "trust") == [
        ("aborted", "'-cut", "1", ""),
        ("void", "'+oops", "1", ""),
        ("complete", "", "0", "0.25"),
    ]
    assert tables["notes"][0]["text"] == f"'{note.text}"
    assert tables["questionnaires"][0]["text"] == "'=1+1"
    assert column(tables["participants"], "consent_form", "dropout_reason") == [("'@form", "'=A1")]
    assert column(tables["blocks"][:2], "set_aside") == [("it was stopped early (stop)",), ("",)]


def test_simulated_people_never_share_a_table_with_real_ones(tmp_path):
    for simulated in (True, False):
        with open_session(tmp_path, simulated=simulated) as session:
            finish_study(session, session.enrol(True).code)
    export(tmp_path)
    for folder, prefix in (tmp_path / "out", "P"), (tmp_path / "out" / "simulated", "sim"):
        for name in ("interactions", "steps", "ratings", "participants", "questionnaires"):
            codes = {row["participant"] for row in read_csv(folder / f"{name}.csv")}
            assert [code.split("-")[0] for code in codes] == [prefix]


def test_scenarios_of_different_sizes_share_the_tables_and_every_value_survives(tmp_path):
    logs = [
        simulated_log(block_spec("highway")),
        simulated_log(block_spec("treasure", {"dims": 3}, block="b2")),
    ]
    with Store(tmp_path / "data", create=True) as store:
        take_in(store, records(logs[0] + logs[1]))
    tables = export(tmp_path)
    done = [entry.event for each in logs for entry in each[1:]]
    assert [float(row["loss"]) for row in tables["interactions"]] == [d.loss for d in done]
    for name in ("state", "signal", "action"):
        cells = column(tables["steps"], *(f"{name}_{i}" for i in (1, 2, 3)))
        wanted = [row for each in done for row in getattr(each, f"{name}s")[:10]]
        assert [[float(cell) for cell in row if cell] for row in cells] == wanted
    assert column(tables["participants"], "participant", "study") == [("P-ONE", "")]


def test_a_part_of_the_outcome_that_the_first_interaction_lacked_is_exported(tmp_path):
    with open_session(tmp_path) as session:
        spec = session.plan(session.enrol(True).code)
        crossed = site(2, outcome={"loss": 5.0, "crossing_onset_s": 1.25})
        log(session, spec, [Started(spec), site(1), crossed])
    tables, read = export(tmp_path), read_tables(tmp_path / "data")
    assert column(tables["interactions"], "crossing_onset_s") == [("",), ("1.25",)]
    assert read["interactions"]["crossing_onset_s"] == [None, 1.25]
    explained = column(tables["codebook"], "file", "column")
    assert len(set(explained)) == len(explained) == len(read["codebook"]["file"])


@given(st.floats(0, 2**37))
def test_a_date_is_written_as_datetime_writes_it(seconds):
    expected = datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
    assert iso_time(seconds) == expected
