"""What a user may ask of `generate` and `collect`. Light, since every command's start reads it."""

import math
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..errors import ArenaError
from ..formats import MAX_QUESTIONS


@dataclass(frozen=True, kw_only=True)
class Order:
    """The questions wanted from a set of documents."""

    count: int = 100
    unanswerable: float = 0.0
    """The share of them that the documents must not answer."""
    model: str = ""
    xai: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.count <= MAX_QUESTIONS:
            raise ArenaError("Ask for 1 to {most} questions.", most=MAX_QUESTIONS)
        if not 0 <= self.unanswerable <= 0.5:
            raise ArenaError("The share of unanswerable questions must be from 0 to 0.5 (50%).")

    @property
    def unanswerable_count(self) -> int:
        return min(math.ceil(round(self.count * self.unanswerable, 6)), self.count - 1)

    @property
    def answerable_count(self) -> int:
        return self.count - self.unanswerable_count


@dataclass(frozen=True, kw_only=True)
class Target:
    """A live RAG system, and how to ask it."""

    url: str
    model: str
    collections: tuple[str, ...] = ()
    stream: bool = True
    concurrency: int = 4
    timeout: float = 180
    retries: int = 2

    def __post_init__(self) -> None:
        if not _is_address(self.url):
            # The address is not quoted: it may hold a password.
            raise ArenaError("The RAG's address must start with http:// or https://.")
        if not (self.concurrency > 0 and 0 < self.timeout < math.inf and self.retries >= 0):
            raise ArenaError("--concurrency and --timeout must be above 0, --retries 0 or more.")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        named = parts.scheme in ("http", "https") and bool(parts.hostname)
        return named and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
