"""Carry out a plan: the paid calls, through the judge's limiter, cache and spending cap."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..errors import JudgeStopped
from ..llm.batch import Batch
from ..llm.budget import Budget
from ..records import GoldRow, Usage
from ..submission.submit import _together as together
from .asking import Ask
from .plan import Plan, Vetted
from .sections import Section
from .vetting import Flaw, answerable_row, question_flaw, unanswerable_row

T = TypeVar("T")

_Step = Callable[[Section], Awaitable[Vetted]]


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
        self._on_step = on_step
        self._batch = Batch()
        self._budget = Budget(plan.writer.cap_usd)
        self._usages: list[Usage] = []
        self._failures: list[str] = []

    async def run(self) -> Harvest:
        plan = self._plan
        answerable = await self._for_each(plan.answerable, self._answerable)
        unanswerable = await self._for_each(plan.unanswerable, self._unanswerable)
        rows, dropped = await asyncio.to_thread(plan.choose, answerable, unanswerable)
        stop = self._batch.stop and plan.writer.worded(self._batch.stop)
        calls = sum(usage.calls for usage in self._usages)
        prices = [usage.cost_usd for usage in self._usages if usage.cost_usd is not None]
        cost = sum(prices) if prices or not calls else None
        return Harvest(rows, dropped, self._failures, stop, calls, cost)

    async def _for_each(self, sections: list[Section], step: _Step) -> list[Vetted]:
        """The results in the sections' order, so that the order of replies changes nothing."""
        results: list[Vetted] = [()] * len(sections)

        async def work(queue: Iterator[tuple[int, Section]]) -> None:
            for place, section in queue:
                try:
                    results[place] = await step(section)
                    self._on_step()
                except JudgeStopped as stop:
                    self._batch.close(self._batch.stop or stop)
                await asyncio.sleep(0)  # Cached replies never wait, and would hold the loop.

        queue, workers = enumerate(sections), 2 * self._plan.writer.asker.provider.limiter.ceiling
        await together([work(queue) for _ in sections[:workers]])
        return results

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
        asker, usages = self._plan.writer.asker, []
        # Before the cap and the batch: a reply that is paid for is used even after a stop.
        if known := asker.cached(asker.key(ask.request), ask.parse):
            return known.value
        await self._budget.reserve()
        try:
            outcome = await asker.ask(ask.request, ask.parse, self._batch)
            usages = [outcome.usage] if outcome.usage else []
        finally:
            self._budget.settle(usages)
        self._usages += usages
        if outcome.failure:
            self._failures.append(outcome.failure)
        return outcome.value
