"""How well a judge agrees with people, from labels that each stand for several answers."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import quantiles
from typing import TypeVar

from ..records import Verdict
from .scores import Interval

T = TypeVar("T", bound=Hashable)

_DRAWS = 2000
_JEFFREYS_PRIOR = 0.5

Confusion = Mapping[tuple[Verdict, Verdict], float]
"""Answers by the judge's verdict and people's label."""


@dataclass(frozen=True)
class Observation:
    id: str
    judge: Verdict
    human: Verdict
    weight: float
    """One over the chance that this answer was labelled."""


def confusion(observations: Iterable[Observation]) -> Confusion:
    cells: dict[tuple[Verdict, Verdict], float] = defaultdict(float)
    for seen in observations:
        cells[seen.judge, seen.human] += seen.weight
    return dict(cells)


def kappa(cells: Mapping[tuple[T, T], float]) -> float | None:
    """Cohen's kappa. None when both sides use one and the same class, or there is nothing."""
    first: dict[T, float] = defaultdict(float)
    second: dict[T, float] = defaultdict(float)
    for (a, b), count in cells.items():
        first[a] += count
        second[b] += count
    total = sum(cells.values())
    by_chance = sum(first[a] * second[b] for a in first for b in second if a != b)
    if not by_chance:
        return None
    return 1 - total * sum(count for (a, b), count in cells.items() if a != b) / by_chance


def decided(cells: Confusion) -> Confusion:
    return {pair: count for pair, count in cells.items() if pair[0] is not Verdict.TO_CHECK}


def judge_kappa(cells: Confusion) -> float | None:
    """Kappa where the judge decided. None unless people found both right and wrong answers."""
    cells = decided(cells)
    return kappa(cells) if len({human for _, human in cells}) > 1 else None


def rates(cells: Confusion) -> dict[str, float | None]:
    def share(part: float, whole: float) -> float | None:
        return part / whole if whole else None

    def labelled(label: Verdict) -> float:
        return sum(count for (_, human), count in cells.items() if human is label)

    total, sure = sum(cells.values()), sum(decided(cells).values())
    right, wrong = Verdict.CORRECT, Verdict.WRONG
    return {
        "kappa": judge_kappa(cells),
        "agreement": share(cells.get((right, right), 0) + cells.get((wrong, wrong), 0), sure),
        "false_pass": share(cells.get((right, wrong), 0), labelled(wrong)),
        "false_fail": share(cells.get((wrong, right), 0), labelled(right)),
        "abstention": share(max(total - sure, 0), total),
    }


def kappa_interval(observations: Collection[Observation], *, seed: int = 0) -> Interval | None:
    """The middle 95% of kappa as each group's share of right answers varies over its posterior.

    A plain bootstrap would give zero width whenever the labels happen to show no error.
    """
    estimate = judge_kappa(confusion(observations))
    if estimate is None:
        return None
    groups: dict[tuple[Verdict, float], Counter[Verdict]] = defaultdict(Counter)
    for seen in observations:
        if seen.judge is not Verdict.TO_CHECK:
            groups[seen.judge, seen.weight][seen.human] += 1
    rng = random.Random(seed)

    def one_draw() -> float:
        cells: dict[tuple[Verdict, Verdict], float] = defaultdict(float)
        for (judge, weight), labels in groups.items():
            right, wrong = (labels[v] + _JEFFREYS_PRIOR for v in (Verdict.CORRECT, Verdict.WRONG))
            share = rng.betavariate(right, wrong)
            cells[judge, Verdict.CORRECT] += weight * labels.total() * share
            cells[judge, Verdict.WRONG] += weight * labels.total() * (1 - share)
        return kappa(cells) or 0.0

    cuts = quantiles((one_draw() for _ in range(_DRAWS)), n=40)
    low, high = min(cuts[0], estimate), max(cuts[-1], estimate)
    # A judge that only ever gives one verdict has a kappa of zero in every draw.
    return (low, high) if high - low > 1e-9 else None
