"""Find the JSON object in a model's reply, and refuse to guess."""

import json
import re
from collections.abc import Iterator

from ..records import Json
from .request import Unreadable

_THOUGHT_START = re.compile(r"\s*<(think|thinking|reasoning)>")
_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>")
_OBJECT_START = re.compile(r'\{\s*"')
_LAYOUT = re.compile(r"""[\s"'\\]+""")


def own_objects(reply: str, *, having: str, untrusted: str = "") -> list[Json]:
    """The reply's objects with the key `having`, bar those that it copied from `untrusted`.

    There is at least one: a reply with none, or with a broken one, is `Unreadable`.
    """
    found = [(value, text) for value, text in _objects(_after_thought(reply)) if having in value]
    if not found:
        raise Unreadable(f"The reply holds no JSON object with “{having}”")
    if having in untrusted.lower():
        quoted = _bare(untrusted)
        found = [(value, text) for value, text in found if _bare(text) not in quoted]
    if not found:
        raise Unreadable("The reply only repeats a part of the graded text")
    return [value for value, _ in found]


def _after_thought(reply: str) -> str:
    if reply.lstrip().startswith(("{", "```")):
        return reply
    # The opening tag may be part of the server's chat template, and so absent from the reply.
    *thoughts, rest = _THOUGHT_END.split(reply)
    if not thoughts and _THOUGHT_START.match(reply):
        raise Unreadable("The reply ends in the middle of the model's reasoning")
    return rest


def _objects(reply: str) -> Iterator[tuple[Json, str]]:
    end = 0
    while start := _OBJECT_START.search(reply, end):
        try:
            value, end = _DECODER.raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            # What lies inside a broken object may be a quotation, so none of it can be trusted.
            raise Unreadable("The reply's JSON is broken or cut off") from None
        yield value, reply[start.start() : end]


def _unambiguous(pairs: list[tuple[str, object]]) -> Json:
    value = dict(pairs)
    if any(value[name] != item for name, item in pairs):
        raise ValueError("one key with two values")
    return value


def _bare(text: str) -> str:
    return _LAYOUT.sub("", text).lower()


# Not strict: models put raw line breaks inside strings.
_DECODER = json.JSONDecoder(object_pairs_hook=_unambiguous, strict=False)


def storable(value: object) -> str:
    """A reply's text field, or "". Half of an escaped emoji is valid JSON, but is not UTF-8."""
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""
