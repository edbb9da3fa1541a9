"""Runs graded in the background of a server, whether or not anyone is watching."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress

from .arena import Arena
from .errors import ArenaError
from .operations import grading
from .runs import Claim

log = logging.getLogger(__name__)

_WATCH_SECONDS = 3


class Jobs:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._tasks: set[asyncio.Task[object]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Grade while the block lasts. What is unfinished at its end resumes at the next start."""
        self._loop = asyncio.get_running_loop()
        self._spawn(self._watch())
        try:
            yield
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self._arena.judges.aclose()

    def start(self, *claims: Claim) -> None:
        self.spawn(grading.grade_all(self._arena, claims))

    def spawn(self, work: Coroutine[object, object, object]) -> None:
        """Do the work in the background. May be called from any thread."""
        assert self._loop, "Jobs.running() has not been entered"
        self._loop.call_soon_threadsafe(self._spawn, work)

    def _spawn(self, work: Coroutine[object, object, object]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("a background job broke", exc_info=task.exception())

    async def _watch(self) -> None:
        """Resume runs whose process died, and follow gold that is edited on disk."""
        while True:
            # The pages report a damaged file, and the next round tries again.
            with suppress(ArenaError, OSError):
                if orphans := await asyncio.to_thread(grading.claim_orphans, self._arena):
                    log.info("resuming %d interrupted runs", len(orphans))
                    self.start(*orphans)
                await asyncio.to_thread(self._arena.gold.state)
            await asyncio.sleep(_WATCH_SECONDS)
