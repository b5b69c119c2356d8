"""Takes erased participants' codes out of other people's notes, knowing only their fingerprints."""

import hashlib
import re
from collections.abc import Collection

import msgspec

from rooflight.device.core.protocol.records import MAX_TEXT, with_store

MARK = "[erased]"
_MAX_CODE = 40
_WORDS = re.compile(rf"{re.escape(MARK)}|[A-Za-z0-9][A-Za-z0-9_-]*")
_PARTS = re.compile(r"[A-Za-z0-9]+|[_-]")
# Bytes are edited in place, so that a record keeps its format, and a malformed one is reached too.
_FREE_TEXT = re.compile(rb'("(?:text|reason)"\s*:\s*)("(?:[^"\\]|\\.)+")')


def fingerprint(participant: str) -> str:
    """Recognises an erased participant without keeping their code."""
    return hashlib.sha256(participant.encode()).hexdigest()[:24]


def redact_text(text: str, fingerprints: Collection[str]) -> str:
    """A code is found as a word, or as parts of one between - and _, as in "P01-again"."""

    def redact_word(word: re.Match[str]) -> str:
        if word[0] == MARK:
            return MARK
        parts, kept, start = _PARTS.findall(word[0]), [], 0
        while start < len(parts):
            length = _code_length(parts[start : start + _MAX_CODE], fingerprints)
            kept.append(MARK if length else parts[start])
            start += length or 1
        return "".join(kept)

    return _WORDS.sub(redact_word, text)[: max(MAX_TEXT, len(text))] if fingerprints else text


def _code_length(parts: list[str], fingerprints: Collection[str]) -> int:
    """How many of the first parts spell an erased code, in any usual case."""
    longest, word = 0, ""
    for count, part in enumerate(parts, 1):
        word += part
        if len(word) > _MAX_CODE or not word[0].isalnum():
            break
        # The code "A" is not the word "a".
        plain = word.isalpha() and len(word) < 3
        spellings = {word} if plain else {word, word.upper(), word.lower(), word.title()}
        if any(fingerprint(spelling) in fingerprints for spelling in spellings):
            longest = count
    return longest


def redact(payload: bytes, fingerprints: Collection[str]) -> bytes:
    """A record with its notes and reasons redacted. Every other byte stays as it was."""

    def redact_field(field: re.Match[bytes]) -> bytes:
        try:
            text = msgspec.json.decode(field[2], type=str)
        except (msgspec.DecodeError, UnicodeDecodeError):
            text = field[2][1:-1].decode(errors="replace")
        redacted = redact_text(text, fingerprints)
        return field[0] if redacted == text else field[1] + msgspec.json.encode(redacted)

    return _FREE_TEXT.sub(redact_field, payload) if fingerprints else payload


def same_record(one: bytes, other: bytes) -> bool:
    """Whether they differ only as a card's copy and a store's may.

    Each may know other erasures, and the card may since have named the block's data folder.
    """
    if one == other or (one := with_store(one, None)) == (other := with_store(other, None)):
        return True
    redacted = MARK.encode() in one or MARK.encode() in other
    return redacted and _FREE_TEXT.sub(rb'\1""', one) == _FREE_TEXT.sub(rb'\1""', other)
