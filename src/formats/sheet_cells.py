"""Text as an XLSX cell stores it, and a cell's value as the person saw it."""

import re
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal

from .json_values import storable

_CELL_UNITS = 32_767
# ECMA-376 writes a character that XML cannot carry as _xHHHH_, and shields look-alikes likewise.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_EXCEL_DIGITS = Context(prec=15, rounding=ROUND_HALF_UP)
_LITERALS = re.compile(r'"[^"]*"|\\.')


def stored_pieces(text: str) -> list[str]:
    """The text, escaped, in as many pieces as the limit of a cell demands."""
    escaped = _UNSAFE.sub(lambda unsafe: f"_x{ord(unsafe[0]):04X}_", text)
    if len(escaped.encode("utf-16-le")) <= 2 * _CELL_UNITS:
        return [escaped]
    middle = len(text) // 2
    return stored_pieces(text[:middle]) + stored_pieces(text[middle:])


def shown(value: object, number_format: str) -> str:
    if isinstance(value, str):
        return str(storable(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, time) and not value.second:
        return value.isoformat("minutes")
    return "" if value is None else str(value)


def _number(value: float, number_format: str) -> str:
    """A sheet keeps a typed 15% as 0.15, and shows 7 as 007: there the format is the meaning."""
    number = Decimal(value) if isinstance(value, int) else _EXCEL_DIGITS.create_decimal(value)
    if "%" in _LITERALS.sub("", number_format):
        return f"{(number * 100).normalize():f}%"
    digits = str(value) if isinstance(value, int) else f"{number.normalize():f}"
    return digits.zfill(len(number_format)) if set(number_format) == {"0"} else digits
