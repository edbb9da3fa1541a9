"""A log of what a live system was asked, and what it answered."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import compress
from typing import Any

from ..errors import ArenaError
from . import names, values
from .answers import check_present, lifted, reply_text, without_failures
from .columns import Columns, taken
from .days import read_days
from .problems import Problems, listed
from .reading import read_table, without_collection
from .table import Table
from .upload import Upload


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    answer: str
    passages: tuple[str, ...]
    day: date | None
    slice: str


@dataclass(frozen=True)
class Log:
    exchanges: list[Exchange]
    columns: dict[str, str]
    available: tuple[str, ...]
    """Every column of the file, for a person to choose from."""
    skipped: int
    """Rows with no question, and rows that record a failed request."""


@without_collection()
def read_traffic(upload: Upload) -> Log:
    whole = read_table(upload)
    columns = Columns(whole, upload.columns)
    question, reply = columns.question(), columns.reply()
    if question is None or reply is None:
        raise ArenaError(
            "A log needs a “question” and an “answer” column. The file has: {columns}.",
            columns=listed(whole.columns),
        )
    problems = Problems()
    table = without_failures(whole, reply, columns.named(names.ERROR))
    table = lifted(_with_questions(table, question, problems), reply)
    columns = Columns(table, upload.columns)
    passages = columns.first("contexts", names.PASSAGES + names.CONTEXT[:1] + ("контекст",))
    time, slice_ = columns.first("time", names.TIME), columns.first("slice", names.SLICE)
    separator = r"\|" if passages and names.folded(passages) in names.BAR_JOINED else ""
    check_present(table, reply, problems)
    exchanges = map(
        Exchange,
        table.read(question, values.question, problems),
        table.read(reply, reply_text, problems),
        table.read(passages, partial(values.texts, separators=separator), problems),
        read_days(table.lines, table.read(time, values.scalar, problems), problems),
        table.read(slice_, _slice, problems),
    )
    problems.raise_if_any()
    if not table.rows:
        raise ArenaError("The file has no rows of data.")
    fields = taken(question=question, answer=reply, contexts=passages, time=time, slice=slice_)
    return Log(list(exchanges), fields, table.columns, len(whole.rows) - len(table.rows))


def _with_questions(table: Table, column: str, problems: Problems) -> Table:
    asked = [bool(text.strip()) for text in table.read(column, values.question, problems)]
    rows, lines = list(compress(table.rows, asked)), list(compress(table.lines, asked))
    return replace(table, rows=rows, lines=lines)


def _slice(value: Any) -> str:
    """A row is in one slice, so several tags make one name."""
    return " ".join(", ".join(sorted(values.texts(value))).split())
