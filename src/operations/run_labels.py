"""Renaming, annotating, hiding and restoring a run. None of it touches a figure."""

from ..arena import Arena
from ..runs import Run
from . import boards
from .submissions import run_name
from .verdicts import checked_note


def relabel(
    arena: Arena,
    run: Run,
    *,
    name: str | None = None,
    note: str | None = None,
    hidden: bool | None = None,
    group: str | None = None,
    system: str | None = None,
) -> Run:
    changes = {
        "name": None if name is None else run_name(name),
        "note": None if note is None else checked_note(note),
        "hidden": hidden,
        "group": group and run_name(group),
        "system": system and run_name(system),
    }
    run = arena.runs.update(run, **{key: new for key, new in changes.items() if new is not None})
    boards.write_csv(arena)
    return run
