"""The wording sent to models, and the fence that keeps other people's text apart from it."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from ..files import digest


@cache
def instructions(name: str) -> str:
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


def fenced(parts: Sequence[tuple[str, str]]) -> str:
    """Each (name, text), unaltered, in tags that no text can close.

    The tags carry a hash of all the texts, which none of them can contain.
    """
    mark = digest(parts)[:12]
    return "\n\n".join(f"<{name}-{mark}>\n{text}\n</{name}-{mark}>" for name, text in parts)
