import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from rooflight.device.core.protocol.codec import decode, encode
from rooflight.device.core.protocol.records import (
    MAX_TEXT,
    NAME,
    Ended,
    Entry,
    Note,
    Paused,
    Started,
    Void,
    with_store,
)
from rooflight.device.core.protocol.redaction import fingerprint, redact, redact_text, same_record
from tests.support.logs import block_spec, entry

SPEC = block_spec()
ERASED = {fingerprint(code) for code in ("P01", "P-AB23", "A", "erased")}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("P01's friend (p01)", "[erased]'s friend ([erased])"),
        ("swap P01/P02, P01-again, not_P01", "swap [erased]/P02, [erased]-again, not_[erased]"),
        ("p-ab23\nP-AB23.", "[erased]\n[erased]."),
        ("P010, XP01, P-AB234, a [erased]", None),
    ],
)
def test_a_code_goes_wherever_it_stands_as_a_word(text, wanted):
    assert redact_text(text, ERASED) == (wanted or text)


@given(st.from_regex(NAME), st.text(max_size=30), st.sampled_from([Note, Paused, Void, Ended]))
def test_a_redacted_record_is_the_same_record_without_the_code(code, around, kind):
    def record(text):
        first = {Void: [1], Ended: [False]}.get(kind, [])
        return encode(entry(SPEC, 2, kind(*first, text)))

    erased, before = {fingerprint(code)}, record(text := f"{around} {code} {around}")
    after = redact(before, erased)
    assert after == record(redact_text(text, erased)) != before
    assert redact(after, erased) == after
    assert same_record(before, after)
    assert not same_record(before, record("something else"))


@pytest.mark.parametrize("event", [Started(replace(SPEC, store=None)), Note('"store":null}')])
def test_naming_a_records_folder_changes_nothing_else(event):
    before = replace(entry(SPEC, int(isinstance(event, Note)), event), store=None)
    after = with_store(encode(before), "pilot")
    assert after == encode(replace(before, store="pilot"))
    assert same_record(encode(before), after)
    assert not same_record(encode(replace(before, time=before.time + 1)), after)


def test_a_redacted_note_still_fits_its_record():
    note = encode(entry(SPEC, 1, Note("P01 " * (MAX_TEXT // 4))))
    assert "P01" not in decode(redact(note, ERASED), Entry).event.text
