"""How much the provider takes, inferred from what it did with recent calls. No clock, no I/O.

Three bounds are kept, since a provider may have any of them:

- a silent queue shows in how many calls are really served side by side;
- a limit on calls in flight shows as refusals at the highest load that was ever accepted;
- a limit on calls a second shows as refusals well below that load.

A refusal sets the bound that explains it to what was just accepted. Each bound then rises ever
faster while it draws no refusal, which is how a limit that has moved up is found.
"""

import math
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass
from itertools import accumulate

OPENING = 32
"""Calls in flight before anything is known."""
_FEWEST = 8
_QUEUE_DEPTH = 3
"""Calls in flight for each one known to be served; the evidence sees about half of them."""
_MEMORY_SECONDS = 2.0
_RATE_SPAN = 1.0


@dataclass(eq=False, slots=True)
class Slot:
    """The right to one call in flight, and afterwards its record."""

    sent: float
    load: int
    """Other calls in flight when it was sent."""
    ended: float = math.inf
    refused: bool = False


@dataclass(slots=True)
class _Bound:
    """What the provider was accepting when it last refused a call."""

    accepted: float = math.inf
    since: float = 0.0
    gains: int = 0
    """Replies since then that suggest that it takes more."""


class Capacity:
    def __init__(self) -> None:
        self._slots: deque[Slot] = deque()
        self._latency = 0.0
        self._fastest = math.inf
        self._replied: list[float] = []
        self._served = deque([OPENING / _QUEUE_DEPTH], maxlen=OPENING)
        self._load = _Bound()
        self._resting: list[tuple[float, int]] = []
        self._rate = _Bound()

    def window(self, now: float) -> int:
        """How many calls may be in flight."""
        bound = self._load.accepted + 1 + self._load.gains
        # A refused place rests. Those beyond the bound are gone already, and don't count twice.
        self._resting = [(until, load) for until, load in self._resting if until > now]
        allowed = bound - sum(load < bound for _, load in self._resting)
        return int(max(1, min(allowed, max(_FEWEST, _QUEUE_DEPTH * max(self._served)))))

    def gap(self) -> float:
        """Seconds between one call and the next."""
        accepted = max(self._rate.accepted, 1)
        seconds = min(self._rate.gains / accepted, 20)
        return _RATE_SPAN / (accepted * (1 + 0.02 * 3**seconds))

    def sent(self, slot: Slot) -> None:
        self._slots.append(slot)
        while self._slots[0].ended < slot.sent - self._memory():
            self._slots.popleft()

    def replied(self, slot: Slot, *, overtook: int) -> None:
        latency = slot.ended - slot.sent
        self._latency += (latency - self._latency) * 0.1 if self._latency else latency
        # A call sent alone met no queue, so it shows afresh how long service takes.
        self._fastest = min(self._fastest, latency) if slot.load else latency
        self._replied.append(slot.ended)
        del self._replied[: bisect_left(self._replied, slot.ended - self._fastest)]
        # Both the calls that it overtook and those that ended just before it ran beside it.
        self._served.append(max(overtook + 1, len(self._replied)))
        if not self._load.accepted:
            self._load = _Bound()  # The provider took nothing at all, which is no limit to keep.
        self._load.gains += slot.sent > self._load.since and slot.load >= self._load.accepted
        self._rate.gains += slot.sent > self._rate.since

    def refused(self, slot: Slot, *, wait: float) -> None:
        now = slot.ended
        accepted = [other for other in self._slots if not other.refused]
        peak = _peak_load(accepted, since=now - self._memory())
        if slot.load >= 0.8 * peak:
            self._load = _Bound(peak, now)
            self._resting.append((now + max(wait, self._latency), slot.load))
        else:
            self._rate = _Bound(sum(other.sent > slot.sent - _RATE_SPAN for other in accepted), now)

    def _memory(self) -> float:
        return max(_MEMORY_SECONDS, 2 * self._latency)


def _peak_load(slots: list[Slot], *, since: float) -> int:
    recent = [slot for slot in slots if slot.ended > since]
    changes = sorted([(s.sent, 1) for s in recent] + [(s.ended, -1) for s in recent])
    return max(accumulate(change for _, change in changes), default=0)
