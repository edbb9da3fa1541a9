"""The tab that writes questions from documents, for people to accept or reject."""

from collections import Counter

from pydantic import BaseModel

from ...errors import Conflict
from ...generation import documents
from ...generation.candidates import State
from ...generation.orders import Order
from ...generation.plan import Plan
from ...operations import candidates, generating
from ...records import Json
from ..actions import Visitor, action
from ..cards import gold_card
from ..visits import Access, Visit
from .gold import PAGE_SIZE, Fields

_TASK = "generate"


class DocumentsFile(BaseModel):
    token: str
    count: int = Order.count
    unanswerable: float = Order.unanswerable
    model: str = ""

    def plan(self, visit: Visit) -> Plan:
        order = Order(count=self.count, unanswerable=self.unanswerable, model=self.model.strip())
        found = documents.from_upload(visit.uploads.get(self.token, {}))
        return generating.plan(visit.arena, found, order)


@action(Access.DETAILS)
def check_documents(visit: Visitor, *, file: DocumentsFile) -> Json:
    return generating.preview(file.plan(visit))


@action(Access.DETAILS)
def start_generating(visit: Visitor, *, file: DocumentsFile) -> None:
    plan = file.plan(visit)
    if (task := visit.jobs.tasks.get(_TASK)) and not task.failure:
        raise Conflict("Questions are being written already. Wait until that ends.")
    visit.jobs.track(
        _TASK,
        lambda advance: generating.propose(visit.arena, plan, on_step=advance),
        total=plan.steps,
    )


@action(Access.DETAILS)
def gold_candidates(visit: Visitor, *, state: State = State.WAITING, first: int = 0) -> Json:
    # The task first: once it is gone, its questions are in the list.
    task, found = visit.jobs.tasks.get(_TASK), candidates.listed(visit.arena)
    chosen, counts = [c for c in found if c.state is state], Counter(c.state for c in found)
    first = max(min(first, (len(chosen) - 1) // PAGE_SIZE * PAGE_SIZE), 0)
    rows = [
        {"gold": gold_card(c.row), "quote": c.row.extra.get("quote", ""), "author": c.author}
        for c in chosen[first : first + PAGE_SIZE]
    ]
    page = {"rows": rows, "first": first, "matches": len(chosen), "page_size": PAGE_SIZE}
    return page | {"state": state, "counts": {s.value: counts[s] for s in State}, "task": task}


@action(Access.DETAILS)
def accept_candidate(visit: Visitor, *, fields: Fields) -> None:
    changes = fields.model_dump(exclude_unset=True)
    candidates.accept(visit.arena, fields.id, changes, author=visit.user.name)


@action(Access.DETAILS)
def reject_candidate(visit: Visitor, *, item: str) -> None:
    candidates.reject(visit.arena, item, author=visit.user.name)


@action(Access.DETAILS)
def reopen_candidate(visit: Visitor, *, item: str) -> None:
    candidates.reopen(visit.arena, item, author=visit.user.name)
