"""The kinds of judge, behind the one interface that the pool works with."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ..envs import BUILTIN_JUDGE
from ..llm.batch import Batch
from ..llm.call import Outcome
from ..llm.request import Request
from ..records import Answer, Case, GoldRow, Opinion, Verdict
from .asker import Asker
from .correctness import Ruling, read_ruling, request_for

SAMPLE = Case(
    GoldRow("sample", "How many days are there in a week?", "7", aliases=("seven",)),
    Answer("sample", "A week has 7 days."),
)


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def fingerprint(self) -> str:
        """Changes with all that shapes its verdicts. Raises `ArenaError` if it cannot work."""

    def known(self, case: Case) -> Opinion | None:
        """Its opinion, where that takes no waiting."""

    def missing_call(self, case: Case) -> str | None:
        """The key of the paid call that this case still needs, if any."""

    async def ask(self, case: Case, batch: Batch) -> Opinion: ...

    async def check(self) -> Opinion:
        """Its opinion of `SAMPLE`, past any cache."""


@dataclass(frozen=True)
class ServerlessJudge:
    """Works on this machine, in a thread so that the loop stays free."""

    name: str
    judge: Callable[[Case], Opinion]
    fingerprint: Callable[[], str]

    def known(self, case: Case) -> None:
        return None

    def missing_call(self, case: Case) -> None:
        return None

    async def ask(self, case: Case, batch: Batch) -> Opinion:
        async with batch.turn(self.name):
            return await asyncio.to_thread(self.judge, case)

    async def check(self) -> Opinion:
        return await self.ask(SAMPLE, Batch())


@dataclass(frozen=True)
class LlmJudge:
    name: str
    asker: Asker
    secondary: bool
    attempt: str

    def fingerprint(self) -> str:
        self.asker.provider.require_access(self.name)
        return self.asker.key(self._request(SAMPLE))

    def known(self, case: Case) -> Opinion | None:
        outcome = self.asker.cached(self.asker.key(self._request(case)), _parser(case))
        return self._opinion(outcome) if outcome else None

    def missing_call(self, case: Case) -> str | None:
        key = self.asker.key(self._request(case))
        return None if self.asker.cached(key, _parser(case)) else key

    async def ask(self, case: Case, batch: Batch) -> Opinion:
        return self._opinion(await self.asker.ask(self._request(case), _parser(case), batch))

    async def check(self) -> Opinion:
        return self._opinion(await self.asker.ask_afresh(self._request(SAMPLE), _parser(SAMPLE)))

    def _request(self, case: Case) -> Request:
        return request_for(case, self.name, secondary=self.secondary, attempt=self.attempt)

    def _opinion(self, outcome: Outcome[Ruling]) -> Opinion:
        ruling, usage = outcome.value, outcome.usage
        if ruling is None:
            return Opinion(
                self.name,
                Verdict.TO_CHECK,
                outcome.failure,
                failed=True,
                raw_reply=outcome.text,
                usage=usage,
            )
        return Opinion(
            self.name, ruling.verdict, ruling.reason, ruling.kind, cached=not usage, usage=usage
        )


def _parser(case: Case) -> Callable[[str], Ruling]:
    return partial(read_ruling, answer=case.answer.text)


def _builtin() -> Judge:
    from .builtin import judge_by_rules, rules_fingerprint  # Late: LLM runs need no stemmers.

    return ServerlessJudge(BUILTIN_JUDGE, judge_by_rules, rules_fingerprint)


_SERVERLESS: dict[str, Callable[[], Judge]] = {BUILTIN_JUDGE: _builtin}


def judge_named(model: str, asker: Asker, *, secondary: bool, attempt: str = "") -> Judge:
    if model in _SERVERLESS:
        return _SERVERLESS[model]()
    return LlmJudge(model, asker, secondary, attempt)
