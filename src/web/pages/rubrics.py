"""The page on which a rubric is edited, tried against people's labels, and adopted."""

from collections.abc import Callable

from ...errors import Conflict
from ...operations import rubric_lab
from ...operations.human_labels import labelled
from ...records import Json
from ..actions import Visitor, action
from ..visits import Access, Visit


def _task_name(name: str) -> str:
    return f"rubric {name}"


def _source(visit: Visit, name: str) -> str:
    store = visit.arena.rubrics
    return store.get(name).source if name in store.names() else ""


@action(Access.DETAILS)
def rubric_state(visit: Visitor, *, name: str) -> Json:
    store, items = visit.arena.rubrics, labelled(visit.arena, name)
    locked = sum(item.locked for item in items)
    return {
        "names": store.names(),
        "source": _source(visit, name),
        "template": store.get("relevance").source,
        "labels": {"tuning": len(items) - locked, "locked": locked},
        "task": visit.jobs.tasks.get(_task_name(name)),
        "trials": visit.jobs.results.get(_task_name(name), []),
        "history": store.history(name),
    }


@action(Access.DETAILS)
def preview_rubric(visit: Visitor, *, name: str, source: str, adopt: bool) -> Json:
    trial = rubric_lab.plan(visit.arena, name, source, locked=adopt)
    return {"labels": len(trial.items), "calls": trial.calls_needed(visit.arena)}


@action(Access.DETAILS)
def run_rubric(visit: Visitor, *, name: str, source: str, adopt: bool, seen: str) -> None:
    arena, current = visit.arena, _source(visit, name)
    if adopt and current not in (seen, source):
        raise Conflict("Somebody has adopted another wording meanwhile. Reload to see it.")
    trial = rubric_lab.plan(arena, name, source, locked=adopt)

    async def work(advance: Callable[[], None]) -> Json | None:
        if adopt:
            await rubric_lab.adopt(arena, trial, author=visit.user.name, on_graded=advance)
            return None
        result = await rubric_lab.try_out(arena, trial, on_graded=advance)
        return result | {"source": source, "in_use": source == current}

    visit.jobs.track(_task_name(name), work, total=len(trial.items), keep_result=True)
