"""Which gold question each row of answers or labels is about."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from ..errors import ArenaError, Message
from ..records import GoldRow
from . import names, values
from .columns import Columns, taken
from .ids import derived_id, question_key, read_ids, whole
from .problems import Problems, listed, short
from .table import Table

T = TypeVar("T")


class Matcher:
    """Goes by id, and by the question's text where a row has none."""

    def __init__(self, table: Table, columns: Columns, gold: Sequence[GoldRow]) -> None:
        self._table = table
        self._gold = {row.id: row.question for row in gold}
        self._by_question: dict[str, list[str]] = {}
        self._question_column = columns.first("question", names.QUESTION + names.PROMPT)
        self._id_column = self._choose_id(columns)
        if self._id_column is None and self._question_column is None:
            raise ArenaError(
                "The file has neither ids nor questions, so its rows cannot be matched to the "
                "gold. Its columns are: {columns}.",
                columns=listed(table.columns),
            )
        self.columns = taken(id=self._id_column, question=self._question_column)

    def _choose_id(self, columns: Columns) -> str | None:
        ids, numbers = columns.named(names.ID), columns.named(names.ROW_NUMBER)
        fitting = [list(filter(self._has_known_id, tier)) for tier in (ids, numbers)]
        # Ids that are all foreign are another tool's own, and then the questions decide.
        foreign = [] if self._question_column else (ids + numbers)[:1]
        return columns.only("id", *fitting, foreign)

    def _has_known_id(self, column: str) -> bool:
        return any(id_ in self._gold for id_ in self._given_ids(column, Problems()))

    def _given_ids(self, column: str | None, problems: Problems) -> list[str]:
        ids = read_ids(self._table, column, problems)
        return [i if i in self._gold or whole(i) not in self._gold else whole(i) for i in ids]

    def ids(self, problems: Problems) -> list[str]:
        """An id for each row, whether the gold has it or not; empty after a problem."""
        given = self._given_ids(self._id_column, problems)
        # A question of an odd shape does no harm where there is an id.
        questions = self._table.read(self._question_column, values.question, Problems())
        return [
            self._checked(line, id_, asked, problems) if id_ else self._found(line, asked, problems)
            for line, id_, asked in zip(self._table.lines, given, questions, strict=True)
        ]

    def _asking(self, question: str) -> list[str]:
        if not self._by_question:
            for id_, text in self._gold.items():
                self._by_question.setdefault(question_key(text), []).append(id_)
        return self._by_question.get(question_key(question), [])

    def _checked(self, line: int, id_: str, question: str, problems: Problems) -> str:
        """A renumbered file would be graded against the wrong gold, and nobody would notice."""
        if question and self._gold.get(id_, question) != question:
            owners = self._asking(question)
            if owners and id_ not in owners:
                message = Message(
                    "Line {line}: the id is “{id}”, but the question is that of “{other}”. "
                    "Mend the id, or leave ids out to match by question.",
                    line=line,
                    id=short(id_),
                    other=short(owners[0]),
                )
                problems.add(line, message)
        return id_

    def _found(self, line: int, question: str, problems: Problems) -> str:
        if not question.strip():
            problems.add(line, Message("Line {line}: there is no id and no question.", line=line))
            return ""
        owners = self._asking(question)
        if len(owners) > 1:
            owners = [id_ for id_ in owners if self._gold[id_] == question] or owners
        if len(owners) > 1:
            message = Message(
                "Line {line}: the gold asks this question more than once, so the row needs an "
                "id: {ids}.",
                line=line,
                ids=listed(owners),
            )
            problems.add(line, message)
            return ""
        return owners[0] if owners else derived_id(question)

    def require_known(self, ids: Sequence[str]) -> None:
        if not ids or any(id_ in self._gold for id_ in ids):
            return
        if self._id_column is None:
            raise ArenaError(
                "No id or question in the file is in the gold. Was it made for another set?"
            )
        raise ArenaError(
            "No id in the file is in the gold. The file has ids such as {given}; "
            "the gold has ids such as {known}.",
            given=listed(ids[:3]),
            known=listed(list(self._gold)[:3]),
        )


def one_for_each_id(rows: Iterable[tuple[int, str, T]], problems: Problems) -> dict[str, T]:
    """Exact repeats collapse. Rows that differ are a problem: neither may win in silence."""
    first: dict[str, tuple[int, T]] = {}
    for line, id_, value in rows:
        earlier, kept = first.setdefault(id_, (line, value))
        if id_ and kept is not value and kept != value:
            message = Message(
                "Line {line}: id “{id}” is already on line {earlier}, with different content.",
                line=line,
                id=short(id_),
                earlier=earlier,
            )
            problems.add(line, message)
    return {id_: value for id_, (_, value) in first.items()}
