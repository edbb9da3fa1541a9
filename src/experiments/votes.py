"""People's blind votes in duels: an append-only log, keyed by question, gold and both answers."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from .. import files
from ..records import Json


class Choice(StrEnum):
    """What a judge or a person says of two answers, by the places in which they were shown."""

    FIRST = "first"
    SECOND = "second"
    TIE = "tie"
    BOTH_FAIL = "both_fail"


@dataclass(frozen=True)
class Vote:
    key: str
    id: str
    runs: list[str]
    """Whose answer stood first, and whose second."""
    choice: Choice | None
    """None takes the author's vote back."""
    author: str
    at: str
    action: str
    """Unique, so that a request sent again after a lost reply is saved once."""

    @classmethod
    def from_json(cls, row: Json) -> "Vote":
        parsed: Json = {"choice": row["choice"] and Choice(row["choice"])}
        return cls(**(row | parsed))


class VoteStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def standing(self) -> dict[str, dict[str, Choice]]:
        """For each key, each author's latest choice."""
        latest = {(vote.key, vote.author): vote.choice for vote in self._all()}
        standing: dict[str, dict[str, Choice]] = defaultdict(dict)
        for (key, author), choice in latest.items():
            if choice:
                standing[key][author] = choice
        return dict(standing)

    def add(self, vote: Vote) -> None:
        with files.lock(self._path):
            if all(other.action != vote.action for other in self._all()):
                files.append(self._path, [asdict(vote)])

    def _all(self) -> list[Vote]:
        return files.read_log(self._path, Vote.from_json)
