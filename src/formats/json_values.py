"""JSON as other programs write it, made into values that can be stored again."""

import json
import math
from typing import Any

from .limits import MAX_DEPTH

_STORED_INTEGERS = range(-(2**63), 2**64)
_EXACT_BELOW = 2.0**63


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) <= 20 and int(digits) in _STORED_INTEGERS else digits


def _fraction(digits: str) -> float | str:
    return float(digits) if math.isfinite(float(digits)) else digits


DECODER = json.JSONDecoder(
    parse_int=_integer,
    parse_float=_fraction,
    # pandas writes NaN for a missing value.
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)
"""Numbers too large to be stored exactly keep their digits as text."""


def storable(value: Any, depth: int = 1) -> Any:
    """The value with U+FFFD for each lone surrogate. RecursionError if it is nested too deep."""
    if isinstance(value, str):
        return _whole_characters(value)
    if not isinstance(value, list | dict):
        return value
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    return {storable(name): storable(item, depth + 1) for name, item in value.items()}


def _whole_characters(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def is_plain(container: Any, depth: int = 1) -> bool:
    """Whether orjson's result is within the depth limit, and no huge integer became a float."""
    for item in container.values() if type(container) is dict else container:
        kind = type(item)
        if kind is str:
            continue
        if kind is list or kind is dict:
            if depth >= MAX_DEPTH or not is_plain(item, depth + 1):
                return False
        elif kind is float and abs(item) >= _EXACT_BELOW:
            return False
    return True
