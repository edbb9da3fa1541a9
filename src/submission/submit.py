"""Grade answers: the async worker pool, the second judge and ToCheck."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from ..envs import Settings
from ..errors import JudgeStopped
from ..files import digest
from ..llm.batch import Batch
from ..llm.budget import Budget
from ..llm.patience import Patience, now
from ..records import Case, FailureKind, Grade, JudgeSetup, Opinion, Verdict
from .asker import Asker
from .judges import Judge, judge_named
from .links import links_ok

T = TypeVar("T")

_LONGEST_TURN_SECONDS = 0.01


class JudgePool:
    """One for a process, used on one event loop. All runs share its limit and its cache."""

    def __init__(self, settings: Settings, *, patience: Patience | None = None) -> None:
        self.asker = Asker(settings, patience or Patience())
        self._cap_usd = settings.max_run_cost_usd

    def setup(self, models: Sequence[str]) -> JudgeSetup:
        """One model, or two, of which the second is asked with reasoning off."""
        fingerprints = [judge.fingerprint() for judge in self._judges(models)]
        return JudgeSetup(digest(fingerprints), tuple(models))

    def calls_needed(self, cases: Iterable[Case], setup: JudgeSetup, *, attempt: str = "") -> int:
        """Distinct calls that the cache cannot spare. May be called from any thread."""
        self.asker.cache.refresh()
        judges = self._judges(setup.models, attempt)
        keys = {
            judge.missing_call(case) for case in cases if not _is_blank(case) for judge in judges
        }
        return len(keys - {None})

    async def grade(
        self,
        cases: Sequence[Case],
        setup: JudgeSetup,
        *,
        on_grade: Callable[[Grade], None],
        spent_usd: float = 0.0,
        attempt: str = "",
    ) -> None:
        """Call `on_grade` once for each case, as it finishes, or raise `JudgeStopped`.

        `spent_usd` counts towards the spending cap. A new `attempt` gets new replies.
        """
        await asyncio.to_thread(self.asker.cache.refresh)
        budget = Budget(self._cap_usd, spent_usd=spent_usd)
        judges = self._judges(setup.models, attempt)
        grading = _Grading(judges, budget, on_grade, landing=self.asker.provider.patience.landing)
        rest = await grading.grade_known(cases)
        # More workers than slots, as a worker whose call waits for a retry holds no slot.
        await grading.grade_rest(rest, workers=2 * self.asker.provider.limiter.ceiling + 64)

    async def check(self, model: str, *, secondary: bool = False) -> Opinion:
        """One real call about an answer that is plainly correct."""
        judge = judge_named(model, self.asker, secondary=secondary)
        judge.fingerprint()
        return await judge.check()

    async def aclose(self) -> None:
        await self.asker.provider.aclose()

    def _judges(self, models: Sequence[str], attempt: str = "") -> list[Judge]:
        return [
            judge_named(model, self.asker, secondary=place > 0, attempt=attempt)
            for place, model in enumerate(models)
        ]


class _Grading:
    def __init__(
        self,
        judges: Sequence[Judge],
        budget: Budget,
        on_grade: Callable[[Grade], None],
        *,
        landing: float,
    ) -> None:
        self._landing = landing
        self._judges = judges
        self._budget = budget
        self._on_grade = on_grade
        self._batch = Batch()
        self._time_limit = asyncio.timeout(None)
        self._pause_at = 0.0

    async def grade_known(self, cases: Sequence[Case]) -> list[Case]:
        """Grade what takes no waiting, and return the rest."""
        rest = []
        for case in cases:
            opinions = [o for judge in self._judges if (o := _known(judge, case))]
            if len(opinions) == len(self._judges):
                self._on_grade(_joint_grade(case, opinions))
            else:
                rest.append(case)
            await self._share_the_loop()
        return rest

    async def grade_rest(self, cases: Sequence[Case], *, workers: int) -> None:
        queue = iter(cases)
        try:
            async with self._time_limit:
                await _together([self._work(queue) for _ in cases[:workers]])
        except TimeoutError:
            if not self._batch.stop:
                raise
        if self._batch.stop:
            raise self._batch.stop

    async def _work(self, queue: Iterator[Case]) -> None:
        for case in queue:
            # By the case, not the call: the cap must not fall between the two judges.
            await self._budget.reserve()
            asked = await _together([self._ask(judge, case) for judge in self._judges])
            opinions = [opinion for opinion in asked if opinion]
            self._budget.settle([opinion.usage for opinion in opinions if opinion.usage])
            if len(opinions) < len(asked):
                return
            self._on_grade(_joint_grade(case, opinions))

    async def _ask(self, judge: Judge, case: Case) -> Opinion | None:
        """None once the run is stopping. Calls in flight then get a moment to land."""
        try:
            return await judge.ask(case, self._batch)
        except JudgeStopped as stop:
            if not self._batch.stop:
                self._batch.close(stop)
                self._time_limit.reschedule(now() + self._landing)
            return None

    async def _share_the_loop(self) -> None:
        if now() > self._pause_at:
            await asyncio.sleep(0.001)  # Not 0: a page's request needs many turns of the loop.
            self._pause_at = now() + _LONGEST_TURN_SECONDS


def _is_blank(case: Case) -> bool:
    return not case.answer.text.strip()


def _known(judge: Judge, case: Case) -> Opinion | None:
    if _is_blank(case):
        return Opinion(judge.name, Verdict.WRONG, "The answer is empty.", FailureKind.OMISSION)
    return judge.known(case)


def _joint_grade(case: Case, opinions: Sequence[Opinion]) -> Grade:
    verdicts = {opinion.verdict for opinion in opinions}
    verdict = verdicts.pop() if len(verdicts) == 1 else Verdict.TO_CHECK
    links = links_ok(case.gold.context, case.answer.sources)
    return Grade(case.gold.id, verdict, tuple(opinions), links)


async def _together(jobs: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
    """Run side by side. The first error cancels the rest and is raised as itself."""
    if len(jobs) == 1:
        return [await jobs[0]]
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as errors:
        first = errors.exceptions[0]
        raise first from first.__cause__
    return [task.result() for task in tasks]
