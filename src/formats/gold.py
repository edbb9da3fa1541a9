"""A gold set from a user's file."""

from collections.abc import Iterable
from typing import Any

from ..errors import ArenaError, Message
from ..records import GoldRow, Json
from . import names, values
from .cells import as_list, from_cell
from .columns import GOLD_FIELDS, Columns, taken
from .ids import derived_id, read_ids
from .problems import Problems, listed, short
from .reading import read_table, without_collection
from .table import Table
from .upload import Parsed, Upload

_OPTIONAL = {"aliases": names.ALIASES, "tags": names.TAGS, "critical": names.CRITICAL}
_LISTS_OF_ANSWERS = ("groundtruths", "answers", "goldanswers", "goldenanswers")


@without_collection()
def read_gold(upload: Upload) -> Parsed[GoldRow]:
    table = read_table(upload)
    columns = Columns(table, upload.columns)
    fields, of_the_run = _fields(table, columns)
    problems = Problems()
    answer = fields["answer"]
    accepted = _spelled if names.folded(answer) in _LISTS_OF_ANSWERS else _accepted
    cells = zip(
        read_ids(table, fields.get("id"), problems),
        table.read(fields["question"], values.question, problems),
        table.read(answer, accepted, problems),
        table.read(fields.get("context"), _context, problems),
        table.read(fields.get("aliases"), _aliases, problems),
        table.read(fields.get("tags"), _tags, problems),
        table.read(fields.get("critical"), values.flag, problems),
        _extras(table, {*fields.values(), *of_the_run}),
        strict=True,
    )
    rows = [
        GoldRow(id_ or derived_id(asked), asked, best[0], context, best[1:] + aliases, *rest)
        for id_, asked, best, context, aliases, *rest in cells
    ]
    _check(zip(table.lines, rows, strict=True), problems)
    problems.raise_if_any()
    return Parsed(rows, fields)


def _fields(table: Table, columns: Columns) -> tuple[dict[str, str], list[str]]:
    """The column of each field, and the columns that are a system's work rather than gold."""
    question, answer = columns.question(), columns.gold()
    if question is None:
        raise ArenaError(
            "Gold needs a column of questions, and the file has only: {columns}.",
            columns=listed(table.columns),
        )
    if answer is None:
        raise ArenaError(
            "Gold needs a column of correct answers, and the file has only: {columns}.",
            columns=listed(table.columns),
        )
    own = columns.is_own_gold and answer == "answer"
    replies = [name for name in columns.named(names.REPLY + names.EITHER) if name != answer]
    # Beside a system's answers the links are its own: as gold they would give it a perfect LinksOK.
    context = names.CONTEXT if replies else names.CONTEXT + names.SOURCES
    optional = {
        # In the arena's own files any other name is the user's field, and must come back as it was.
        field: columns.choices.get(field, field if field in table.columns else None)
        if own
        else columns.first(field, wanted)
        for field, wanted in {"context": context, **_OPTIONAL}.items()
    }
    id_ = columns.first("id", names.ID + names.ROW_NUMBER)
    of_the_run = replies + columns.named(names.PASSAGES) if replies and answer != "answer" else []
    return taken(id=id_, question=question, answer=answer, **optional), of_the_run


def _accepted(value: Any) -> tuple[str, ...]:
    """The gold answer, then any others of a list."""
    if type(value) is str:
        return (value,)
    listed_answers = value if isinstance(value, list) else [value]
    answers = (values.text(item, names.GOLD + names.EITHER) for item in listed_answers)
    return tuple(filter(str.strip, answers)) or ("",)


def _spelled(value: Any) -> tuple[str, ...]:
    spelled = as_list(value) if isinstance(value, str) else None
    return _accepted(value if spelled is None else spelled)


def _aliases(value: Any) -> tuple[str, ...]:
    return values.texts(value, r"[\n|;]")


def _tags(value: Any) -> tuple[str, ...]:
    return values.texts(value, r"[\n|;,]")


def _context(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, list):
        return "\n\n".join(map(_context, value))
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_context(item)}" for name, item in value.items())
    return values.scalar(value)


def _extras(table: Table, used: set[str]) -> list[Json]:
    kept = {name: _free_name(name, table) for name in table.columns if name not in used}
    if not kept:
        return [{} for _ in table.rows]
    if table.textual:
        return [
            {kept[n]: from_cell(cell) for n, cell in row.items() if n in kept and cell.strip()}
            for row in table.rows
        ]
    return [{kept[n]: value for n, value in row.items() if n in kept} for row in table.rows]


def _free_name(name: str, table: Table) -> str:
    """A name for an unused column that will not pass for a field when the gold is read again."""
    if name not in GOLD_FIELDS and name != "answer (2)" and names.folded(name) not in names.GOLD:
        return name
    while name in table.columns:
        name = f"original_{name}"
    return name


def _check(rows: Iterable[tuple[int, GoldRow]], problems: Problems) -> None:
    seen: dict[str, int] = {}
    for line, row in rows:
        if not row.answer.strip():
            problems.add(line, Message("Line {line}: the gold answer is blank.", line=line))
        if not row.question.strip():
            problems.add(line, Message("Line {line}: the question is blank.", line=line))
        elif row.id in seen:
            problems.add(line, _repeated(line, row, seen[row.id]))
        seen.setdefault(row.id, line)


def _repeated(line: int, row: GoldRow, earlier: int) -> Message:
    if row.id == derived_id(row.question):
        return Message(
            "Line {line}: the same question is already on line {earlier}.",
            line=line,
            earlier=earlier,
        )
    return Message(
        "Line {line}: id “{id}” is already on line {earlier}.",
        line=line,
        id=short(row.id),
        earlier=earlier,
    )
