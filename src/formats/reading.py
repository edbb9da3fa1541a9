"""From an upload to a table, whatever its format and whatever it is called."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ArenaError
from .delimited import delimited_table
from .json_rows import clean_json_lines, json_table, looks_like_json
from .limits import MAX_UPLOAD_BYTES, too_large
from .table import Table
from .upload import Upload

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# Not cp1252: with it as a rival, the Russian answers in a mostly English file come out garbled.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251")
# Any bytes are valid cp1251, so two misreadings are told by their result: Russian in UTF-8, and a
# Western accent inside a word. Letters that look Latin are left out: people do mistype those.
_GARBLED = re.compile(
    r"(?:[РС][^\x00-\x7fА-я]){3}|(?<![\w\\])[A-Za-z]++[бвгджзийлмнтфцчшщъыьэюя][a-z]*+\b"
)
_FENCED = re.compile(r"\s*+```\w*+(\r?\n.*\n)```\s*+", re.DOTALL)


@contextmanager
def without_collection() -> Iterator[None]:
    """Rows hold no cycles, and the collector's passes over them take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_table(upload: Upload) -> Table:
    """The file's rows with their lines. There is at least one."""
    if len(upload.content) > MAX_UPLOAD_BYTES:
        raise too_large()
    table = clean_json_lines(upload.content) or _any_table(upload)
    if not table.rows:
        raise ArenaError("The file has no rows of data.")
    return table


def _any_table(upload: Upload) -> Table:
    if upload.content.startswith(_ZIP):
        from .workbook import workbook_table

        return workbook_table(upload.content, upload.columns)
    if upload.content.startswith(_OLD_OFFICE):
        raise ArenaError(
            "This is an old Office file, or one with a password. Save it as XLSX or CSV."
        )
    text = read_text(upload.content)
    if copied_from_a_chat := _FENCED.fullmatch(text):
        text = copied_from_a_chat[1]
    if looks_like_json(text):
        return json_table(text)
    return delimited_table(text, upload.columns.values())


def read_text(content: bytes) -> str:
    import chardet

    found = chardet.detect(
        content,
        max_bytes=MAX_UPLOAD_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding="cp1251",
    )
    try:
        text = content.decode(str(found["encoding"]))
    except (LookupError, UnicodeError) as error:
        raise ArenaError("The file is not readable text. Save it in UTF-8, or as XLSX.") from error
    if "1251" in str(found["encoding"]) and (garbled := _GARBLED.search(text)):
        raise ArenaError(
            "Line {line} reads as “{text}”, so the file's encoding is unknown or mixed. "
            "Save it in UTF-8, or as XLSX.",
            line=text.count("\n", 0, garbled.start()) + 1,
            text=garbled[0],
        )
    return text
