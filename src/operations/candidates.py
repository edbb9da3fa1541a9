"""People's decisions on generated questions. Only an accepted one reaches the gold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .. import files
from ..arena import Arena
from ..errors import ArenaError, Conflict, NotFound
from ..formats import Upload, read_gold
from ..formats.ids import derived_id
from ..generation.candidates import Candidate, CandidateStore, State
from ..gold import Gold
from ..gold_versioning import revision
from ..records import GoldRow


def add(arena: Arena, rows: Sequence[GoldRow]) -> int:
    """Keep those that neither the list nor the gold has, and say how many that is."""
    store = CandidateStore(arena.folder)
    with store.lock():
        gold = _gold(arena)
        known = {*store.all(), *gold.by_id, *(derived_id(row.question) for row in gold.rows)}
        new = [row for row in rows if row.id not in known]
        store.add(new)
    return len(new)


def listed(arena: Arena) -> list[Candidate]:
    gold = _gold(arena)
    return [_as_it_stands(found, gold) for found in CandidateStore(arena.folder).all().values()]


def accept(arena: Arena, id_: str, changes: Mapping[str, object], *, author: str) -> None:
    """Add the question to the draft, or start the gold with it."""
    store = CandidateStore(arena.folder)
    with store.lock():
        candidate = _find(arena, id_)
        row = _edited(candidate.row, changes)
        if candidate.state is State.ACCEPTED and row == candidate.row:
            return
        _require_waiting(candidate)
        # The gold first: after a crash between the two, the question counts as accepted.
        if arena.gold.state():
            arena.gold.edit(id_, row, seen="", author=author)
        else:
            arena.gold.replace(Gold([row]), how="import", seen="", author=author)
        store.decide(row, State.ACCEPTED, author=author)


def reject(arena: Arena, id_: str, *, author: str) -> None:
    store = CandidateStore(arena.folder)
    with store.lock():
        candidate = _find(arena, id_)
        if candidate.state is not State.REJECTED:
            _require_waiting(candidate)
            store.decide(candidate.row, State.REJECTED, author=author)


def reopen(arena: Arena, id_: str, *, author: str) -> None:
    """Take a decision back. An accepted question leaves the gold, unless it was edited there."""
    store = CandidateStore(arena.folder)
    with store.lock():
        candidate = _find(arena, id_)
        if id_ in _gold(arena).by_id:
            arena.gold.edit(id_, None, seen=revision(candidate.row), author=author)
        store.decide(candidate.row, State.WAITING, author=author)


def _gold(arena: Arena) -> Gold:
    state = arena.gold.state()
    return state.active if state else Gold(())


def _as_it_stands(candidate: Candidate, gold: Gold) -> Candidate:
    if candidate.row.id in gold.by_id and candidate.state is not State.ACCEPTED:
        return replace(candidate, state=State.ACCEPTED, author="")
    return candidate


def _find(arena: Arena, id_: str) -> Candidate:
    if candidate := CandidateStore(arena.folder).all().get(id_):
        return _as_it_stands(candidate, _gold(arena))
    raise NotFound("There is no generated question {id}.", id=id_)


def _require_waiting(candidate: Candidate) -> None:
    if candidate.state is State.WAITING:
        return
    if not candidate.author:
        raise Conflict("Question {id} has been changed meanwhile.", id=candidate.row.id)
    raise Conflict(
        "{author} has decided on this question meanwhile. Take that decision back first.",
        author=candidate.author,
    )


def _edited(row: GoldRow, changes: Mapping[str, object]) -> GoldRow:
    fields = {**row.to_json(), **changes, "id": row.id}
    if not all(str(fields[name]).strip() for name in ("question", "answer")):
        raise ArenaError("A question and its gold answer cannot be empty.")
    # Through the reader of gold files, so that the row is exactly what the next read will give.
    return read_gold(Upload("row.jsonl", files.json_line(fields))).rows[0]
