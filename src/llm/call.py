"""One request seen through to a readable reply, or to the reason why there will be none."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ..records import Usage
from .batch import Batch
from .faults import Fault, Kind
from .patience import now
from .provider import Provider
from .race import Meter, Race
from .request import Request

T = TypeVar("T")

_TRIES = {
    Kind.BUSY: 6,
    Kind.BROKEN: 5,
    Kind.UNREACHABLE: 4,
    Kind.UNREADABLE: 3,
    Kind.CUT_OFF: 2,
    Kind.TIMEOUT: 2,
}
_MOST_FAILURES = 6
_MOST_REFUSALS = 50
_FATAL = (Kind.BAD_KEY, Kind.NO_CREDIT, Kind.NO_MODEL)
_ADAPTABLE = (Kind.REJECTED, Kind.BROKEN, Kind.UNFIT)
"""Not only 400: some servers answer 500, and a token cap can be what overflows the context."""


@dataclass(frozen=True, slots=True)
class Outcome(Generic[T]):
    """The parsed reply, or the cause of there being none."""

    value: T | None
    text: str
    """The reply as it came."""
    failure: str = ""
    usage: Usage | None = None
    """None when somebody else paid."""


class Call(Generic[T]):
    def __init__(
        self, provider: Provider, batch: Batch, request: Request, parse: Callable[[str], T]
    ) -> None:
        self.sent = asyncio.Event()
        """Set when the call first leaves the limiter's queue."""
        self._provider = provider
        self._batch = batch
        self._request = request
        self._parse = parse
        self._model = provider.model(request.model)
        self._dialect = self._model.dialect
        self._meter = Meter()
        self._failures: Counter[Kind] = Counter()
        self._refusals = 0
        self._urgent = False
        self._began = now()

    async def run(self) -> Outcome[T]:
        """Raises `JudgeStopped` when no other call would fare better."""
        model = self._request.model
        self._batch.started()
        try:
            while True:
                try:
                    value, text = await self._try()
                except Fault as fault:
                    if not await self._prepare_retry(fault):
                        return self._give_up(fault)
                else:
                    self._batch.succeeded(model)
                    # Only now, since an error may merely have quoted a word of the answer.
                    self._model.dialect = self._model.dialect.merged(self._dialect)
                    return Outcome(value, text, usage=self._meter.usage())
        finally:
            self._batch.ended(model, self)

    async def _try(self) -> tuple[T, str]:
        await self._provider.client()  # Loaded first, so that loading isn't timed as latency.
        slot = await self._provider.limiter.acquire(urgent=self._urgent)
        self.sent.set()
        self._urgent = True
        self._dialect = self._dialect.merged(self._model.dialect)
        body = self._dialect.body(self._request)
        race = Race(self._provider, self._batch, self._meter, body, self._parse)
        return await race.run(slot, extension=1 + self._failures[Kind.TIMEOUT])

    async def _prepare_retry(self, fault: Fault) -> bool:
        if fault.kind in _ADAPTABLE and (
            dialect := self._dialect.adapted(self._request, fault.detail)
        ):
            self._dialect = dialect
            return True
        self._count(fault)
        if not self._may_retry(fault):
            return False
        if fault.kind is Kind.CUT_OFF:
            self._request = replace(self._request, max_tokens=4 * self._request.max_tokens)
        pause = self._provider.patience.pause(fault, failures=self._failures.total())
        await asyncio.sleep(pause * random.uniform(1, 1.1))
        return True

    def _count(self, fault: Fault) -> None:
        model = self._request.model
        if fault.kind is not Kind.BUSY:
            self._failures[fault.kind] += 1
            self._batch.stumbled(model, self, fault)
            return
        self._refusals += 1
        # A refusal while other calls are being served is only the limit at work.
        if self._provider.limiter.idle:
            self._failures[fault.kind] += 1
            self._urgent = False  # Calls take turns at a shut door, so none uses up its tries.
            patience = self._provider.patience
            known = self._model.stopwatch.has_replies
            if self._batch.shut_out(model) > (
                patience.shut_out if known else patience.cold_shut_out
            ):
                raise self._provider.stop(fault, model)

    def _may_retry(self, fault: Fault) -> bool:
        if fault.kind is Kind.TIMEOUT and not self._model.stopwatch.has_replies:
            return False  # It has had the longest deadline already.
        return (
            self._failures[fault.kind] < _TRIES.get(fault.kind, 1)
            and self._failures.total() < _MOST_FAILURES
            and self._refusals < _MOST_REFUSALS
            and self._provider.patience.can_wait_out(fault)
        )

    def _give_up(self, fault: Fault) -> Outcome[T]:
        model = self._request.model
        hopeless = (
            fault.kind in _FATAL
            or (
                fault.kind is Kind.UNREACHABLE
                and not self._model.stopwatch.replied_since(self._began)
            )
            or not self._provider.patience.can_wait_out(fault)
        )
        if self._batch.lost(model, fault, began=self._began) or hopeless:
            raise self._provider.stop(fault, model)
        return Outcome(None, fault.raw, str(fault), self._meter.usage())
