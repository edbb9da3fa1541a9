"""A value of any shape as the text, list or flag that its field needs."""

import re
from typing import Any

from . import names
from .cells import as_list
from .table import Unreadable

_YES = ("1", "1.0", "1,0", "true", "yes", "y", "да", "д", "истина", "+", "✓", "✔", "✅")
DASHES = ("-", "−", "–", "—")
_NO = ("0", "0.0", "0,0", "false", "no", "n", "нет", "н", "ложь", "✗", "✘", "❌", *DASHES)
_BODY = ("text", "content", "pagecontent", "value", "message", "messages", "choices")


def scalar(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return str(value)
    if value is None:
        return ""
    raise Unreadable


def text(value: Any, keys: names.Names = (), role: str = "") -> str:
    """Text that may be wrapped: in an object under one of `keys`, or as a chat's turn by `role`."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        inner = names.among(value, keys + _BODY)
        if not inner:
            raise Unreadable
        return text(value[inner[0]], keys, role)
    if isinstance(value, list):
        return "\n".join(text(item, keys, role) for item in _last_turn(value, role))
    return scalar(value)


def _last_turn(parts: list[Any], role: str) -> list[Any]:
    turns = [part for part in parts if isinstance(part, dict) and "role" in part]
    return [turn for turn in turns if turn["role"] == role][-1:] if turns else parts


def question(value: Any) -> str:
    return value if type(value) is str else text(value, names.QUESTION + names.PROMPT, "user")


def items(value: Any, separators: str = "") -> list[Any]:
    """A list, or text that spells one, or text cut at the pattern `separators`."""
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        return [] if value is None else [value]
    if (spelled := as_list(value)) is not None:
        return spelled
    pieces = re.split(separators, value) if separators else [value]
    return [piece.strip() for piece in pieces if piece.strip()]


def texts(value: Any, separators: str = "") -> tuple[str, ...]:
    found = value if type(value) is list else items(value, separators)
    return tuple([item if type(item) is str else text(item) for item in found if item is not None])


def yes_or_no(word: str) -> bool | None:
    word = word.strip().casefold()
    return True if word in _YES else False if word in _NO else None


def flag(value: Any) -> bool:
    word = scalar(value)
    meaning = yes_or_no(word)
    if meaning is None and word.strip():
        raise Unreadable
    return bool(meaning)
