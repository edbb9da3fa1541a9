"""How large a file may be, and the refusals that name each limit."""

import re

from ..errors import ArenaError

MEGABYTE = 1 << 20
MAX_UPLOAD_BYTES = 200 * MEGABYTE
MAX_QUESTIONS = 100_000
MAX_DEPTH = 64
MAX_VALUES = 5_000_000
"""A value takes two bytes in a file and some fifty in memory, so size alone bounds nothing."""


def too_large() -> ArenaError:
    return ArenaError(
        "The file is larger than the limit of {limit} MB.", limit=MAX_UPLOAD_BYTES // MEGABYTE
    )


def too_large_unpacked() -> ArenaError:
    return ArenaError(
        "Unpacked, the spreadsheet is larger than the limit of {limit} MB.",
        limit=MAX_UPLOAD_BYTES // MEGABYTE,
    )


def too_many_rows() -> ArenaError:
    return ArenaError(
        "The file has more rows than the limit of {limit} questions.", limit=f"{MAX_QUESTIONS:,}"
    )


def too_many_values(limit: int) -> ArenaError:
    return ArenaError(
        "The file has more cells or values than the limit of {limit}.", limit=f"{limit:,}"
    )


def too_deep(line: int) -> ArenaError:
    return ArenaError(
        "Line {line}: the JSON is nested deeper than the limit of {limit} levels.",
        line=line,
        limit=MAX_DEPTH,
    )


def check_values(text: str, *, separators: str, quoted: str) -> None:
    """Refuse text with too many `separators` outside `quoted` strings, before it is parsed."""
    if sum(map(text.count, separators)) <= MAX_VALUES:
        return
    marks = re.escape(separators)
    value = rf'(?:[^"{marks}]++|{quoted}|")*+[{marks}]'
    if re.match(f"(?:{value}){{{MAX_VALUES}}}+", text):
        raise too_many_values(MAX_VALUES)
