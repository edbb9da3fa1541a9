"""Which column holds which field: the user's choice, or else what the names say."""

from collections.abc import Mapping, Sequence

from ..errors import ArenaError
from . import names
from .problems import AmbiguousColumns, listed, short
from .table import Table

OWN_GOLD = ("id", "question", "answer", "context")
"""The columns of every gold file that the arena writes."""
GOLD_FIELDS = (*OWN_GOLD, "aliases", "tags", "critical")
_FIELDS = (*GOLD_FIELDS, "gold", "sources", "contexts", "label", "time", "slice", "sheet")


class Columns:
    def __init__(self, table: Table, choices: Mapping[str, str]) -> None:
        self._table = table
        self.choices = {
            field: self._existing(field, name)
            for field, name in choices.items()
            if field != "sheet"
        }
        self.is_own_gold = set(OWN_GOLD) <= set(table.columns)

    def _existing(self, field: str, name: str) -> str | None:
        if field not in _FIELDS:
            raise ArenaError(
                "There is no field “{field}”. The fields are: {fields}.",
                field=short(field),
                fields=listed(_FIELDS),
            )
        if not name or name in self._table.columns:
            return name or None
        alike = names.among(self._table.columns, (names.folded(name),))
        if len(alike) != 1:
            raise ArenaError(
                "There is no column “{name}”. The file has: {columns}.",
                name=short(name),
                columns=listed(self._table.columns),
            )
        return alike[0]

    def named(self, wanted: names.Names) -> list[str]:
        """The columns of those names that the user has not given to some field."""
        taken = self.choices.values()
        return [name for name in names.among(self._table.columns, wanted) if name not in taken]

    def first(self, field: str, wanted: names.Names) -> str | None:
        """For a field where the likeliest name is good enough."""
        if field in self.choices:
            return self.choices[field]
        found = self.named(wanted)
        return field if field in found else next(iter(found), None)

    def only(self, field: str, *tiers: Sequence[str]) -> str | None:
        """For a field that must not be guessed: the one column of the first tier that has any."""
        if field in self.choices:
            return self.choices[field]
        found = next(filter(None, tiers), ())
        if any(self._table.values(other) != self._table.values(found[0]) for other in found[1:]):
            raise AmbiguousColumns(field, found)
        return next(iter(found), None)

    def question(self) -> str | None:
        exact = [name for name in self.named(names.QUESTION) if name == "question"]
        if exact and "question (2)" not in self._table.columns:
            return self.only("question", exact)
        return self.only("question", self.named(names.QUESTION), self.named(names.PROMPT))

    def reply(self) -> str | None:
        """The system's answer."""
        replies, either = self.named(names.REPLY), self.named(names.EITHER)
        # With gold accounted for, `answer` is as likely to be the reply as `response` is.
        rivals = replies + either if self.named(names.GOLD) or "gold" in self.choices else replies
        return self.only("answer", rivals, either)

    def gold(self) -> str | None:
        """The gold answer: the user's choice for `gold`, or for `answer` where that is safe."""
        if "gold" in self.choices:
            return self.choices["gold"]
        sure, maybe = self.named(names.GOLD), self.named(names.MAYBE_GOLD)
        if chosen := self.choices.get("answer"):
            if not names.among([chosen], names.GOLD) and (sure or self._is_reply(chosen, maybe)):
                raise AmbiguousColumns("gold", [*sure, *maybe, chosen])
            return chosen
        answers = self.named(names.ANSWER)
        if self.is_own_gold and "answer (2)" not in answers:
            return self.only("gold", ["answer", *sure])
        either = self.named(names.EITHER)
        return self.only("gold", sure, maybe and maybe + answers, either)

    @staticmethod
    def _is_reply(column: str, other_gold: Sequence[str]) -> bool:
        return bool(other_gold and names.among([column], names.REPLY + names.OUTPUT))


def taken(**columns: str | None) -> dict[str, str]:
    return {field: column for field, column in columns.items() if column is not None}
