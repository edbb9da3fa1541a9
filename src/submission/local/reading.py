"""The model as the rest of the judge sees it, so that only its own files import its runtime."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reading:
    """The chances that a premise entails a hypothesis, and that it contradicts it."""

    entailed: float
    contradicted: float


class TooLong(Exception):
    """The two texts don't fit in the model together. It never reads a part of them instead."""


Reader = Callable[[str, str], Reading]
