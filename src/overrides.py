"""People's verdicts: an append-only log, keyed by question, gold and answer."""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from . import files
from .records import Json, Verdict


@dataclass(frozen=True)
class Override:
    key: str
    id: str
    run: str
    verdict: Verdict | None
    """None clears the answer's human verdict."""
    author: str
    at: str
    action: str
    """Unique, so that a request sent again after a lost reply is saved once."""
    note: str = ""
    undoes: str | None = None
    """The action that this entry takes back, in place of stating a verdict."""
    migrated: bool = False
    """Given in another installation, and so before any verdict given here."""

    @classmethod
    def from_json(cls, row: Json) -> "Override":
        return replace(cls(**row), verdict=row["verdict"] and Verdict(row["verdict"]))


def is_disputed(history: Sequence[Override]) -> bool:
    """Whether the people who have spoken on an answer last said different things."""
    last_said = {entry.author: entry.verdict for entry in history}
    standing = set(last_said.values()) - {None}
    return bool(standing) and len(standing | {history[-1].verdict}) > 1


class OverrideStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._reader = files.LogReader(path)
        self._lock = threading.Lock()
        self._actions: set[str] = set()
        self._history: dict[str, tuple[Override, ...]] = {}
        self._standing: dict[str, Verdict] = {}

    def standing(self) -> dict[str, Verdict]:
        """The human verdict in force for each key that has one: the latest given."""
        with self._lock:
            self._catch_up()
            return dict(self._standing)

    def history(self, key: str) -> tuple[Override, ...]:
        """All that people said of an answer and did not take back, oldest first."""
        with self._lock:
            self._catch_up()
            return self._history.get(key, ())

    def add(self, entries: Sequence[Override]) -> int:
        """Save those that are not saved yet, and return how many that was."""
        with self._lock, files.lock(self._path):
            self._catch_up()
            fresh = [asdict(entry) for entry in entries if entry.action not in self._actions]
            files.append(self._path, fresh)
        return len(fresh)

    def _catch_up(self) -> None:
        entries, replaced = self._reader.read(Override.from_json)
        if replaced:
            self._actions, self._history, self._standing = set(), {}, {}
        for entry in entries:
            self._actions.add(entry.action)
            earlier = self._history.get(entry.key, ())
            if entry.undoes:
                history = tuple(other for other in earlier if other.action != entry.undoes)
            else:
                history = tuple(sorted((*earlier, entry), key=lambda other: not other.migrated))
            self._history[entry.key] = history
            if history and history[-1].verdict:
                self._standing[entry.key] = history[-1].verdict
            else:
                self._standing.pop(entry.key, None)
