"""Carry out a plan: the paid calls, through the judge's limiter, cache and spending cap."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ..errors import JudgeStopped
from ..records import GoldRow
from ..submission.errands import Errands
from .asking import Ask
from .plan import Plan, Vetted
from .sections import Section
from .vetting import Flaw, answerable_row, question_flaw, unanswerable_row

T = TypeVar("T")


@dataclass(frozen=True)
class Harvest:
    rows: list[GoldRow]
    dropped: Counter[Flaw]
    failures: list[str]
    """The cause of each call that gave nothing."""
    stop: JudgeStopped | None
    """Why the work ended early. The rows written until then are good."""
    calls: int
    cost_usd: float | None


async def write_questions(plan: Plan, *, on_step: Callable[[], None]) -> Harvest:
    try:
        return await _Writing(plan, on_step).run()
    finally:
        await plan.writer.aclose()


class _Writing:
    def __init__(self, plan: Plan, on_step: Callable[[], None]) -> None:
        self._plan = plan
        self._errands = Errands(plan.writer.asker, cap_usd=plan.writer.cap_usd, on_step=on_step)

    async def run(self) -> Harvest:
        plan, errands = self._plan, self._errands
        nothing: Vetted = ()
        answerable = await errands.for_each(plan.answerable, self._answerable, stopped=nothing)
        unanswerable = await errands.for_each(
            plan.unanswerable, self._unanswerable, stopped=nothing
        )
        rows, dropped = await asyncio.to_thread(plan.choose, answerable, unanswerable)
        stop = errands.stop and plan.writer.worded(errands.stop)
        return Harvest(rows, dropped, errands.failures, stop, errands.calls, errands.cost_usd)

    async def _answerable(self, section: Section) -> Vetted:
        proposals = await self._ask(self._plan.ask_questions(section))
        return [answerable_row(proposal, section) for proposal in proposals or ()]

    async def _unanswerable(self, section: Section) -> Vetted:
        if not (proposal := await self._ask(self._plan.ask_unanswerable(section))):
            return []
        if flaw := question_flaw(proposal.question, section):
            return [flaw]
        check = await asyncio.to_thread(self._plan.ask_answered, proposal.question, section)
        if (answered := await self._ask(check)) is None:
            return []
        return [
            Flaw.ANSWERED_AFTER_ALL if answered else unanswerable_row(proposal.question, section)
        ]

    async def _ask(self, ask: Ask[T]) -> T | None:
        return (await self._errands.ask(ask.request, ask.parse)).value
