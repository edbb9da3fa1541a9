"""What is wrong with a file, gathered so that the user can mend it all at once."""

from bisect import insort
from collections.abc import Iterable
from itertools import islice

from ..errors import ArenaError, Message
from .limits import MAX_QUESTIONS, too_many_rows

_SHOWN = 20
_QUOTED_CHARACTERS = 60


class AmbiguousColumns(ArenaError):
    """Several columns could hold `field`. The cure is `Upload.columns[field]`."""

    def __init__(self, field: str, candidates: Iterable[str]) -> None:
        self.field = field
        self.candidates = tuple(candidates)
        super().__init__(
            "It is not clear what to read as “{field}”. Choose one of: {candidates}.",
            field=field,
            candidates=listed(self.candidates),
        )


class Problems:
    """Keeps the problems of the earliest lines and counts the rest."""

    def __init__(self) -> None:
        self.count = 0
        self._first: list[tuple[int, Message]] = []

    def add(self, line: int, message: Message) -> None:
        self.count += 1
        insort(self._first, (line, message), key=lambda problem: problem[0])
        del self._first[_SHOWN:]

    def add_lost_row(self, line: int, message: Message) -> None:
        """A row that could not be read at all. It still counts toward the limit of rows."""
        self.add(line, message)
        if self.count > MAX_QUESTIONS:
            raise too_many_rows()

    def raise_if_any(self) -> None:
        if not self.count:
            return
        messages = [message for _, message in self._first]
        if rest := self.count - len(messages):
            messages.append(Message("More problems, not shown: {count}.", count=rest))
        raise ArenaError(
            "The file was not accepted. Problems found: {count}.",
            count=self.count,
            problems=messages,
        )


def short(text: str) -> str:
    """A piece of the user's file, fit to stand in a one-line message."""
    shown = "".join(c if c.isprintable() else " " for c in text[:_QUOTED_CHARACTERS])
    return f"{shown}…" if len(text) > _QUOTED_CHARACTERS else shown


def listed(names: Iterable[str]) -> str:
    first = list(islice(names, _SHOWN + 1))
    return ", ".join(map(short, first[:_SHOWN])) + (", …" if first[_SHOWN:] else "")
