"""Read a RAG's chat reply, streamed or whole, with the sources that came along with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import orjson

from ..formats import read_sources
from ..llm.faults import Fault, Kind, from_error
from ..records import Json, Source

_DONE = b"[DONE]"
_THOUGHT = re.compile(r"\s*<(think|thinking|reasoning)>.*?(?:</\1>\s*|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    text: str
    sources: tuple[Source, ...]
    passages: tuple[str, ...]


def read_reply(body: bytes) -> Reply:
    """Raises `Fault` for anything short of a whole answer."""
    frames, ended = _frames(body.removeprefix(b"\xef\xbb\xbf"))
    choices = [_object(choice) for frame in frames for choice in _list(frame.get("choices"))[:1]]
    if error := next(filter(None, (part.get("error") for part in (*frames, *choices))), None):
        raise replace_cause(from_error(200, error, {}, ""), "The RAG reported an error")
    endings = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    if not choices:
        raise Fault(Kind.BROKEN, "The reply is not a chat completion")
    if "error" in endings or not (ended or endings):
        raise Fault(Kind.BROKEN, "The reply broke off before its end")
    messages = [_object(choice.get("delta") or choice.get("message")) for choice in choices]
    text = "".join(_content(message) for message in messages)
    # Users are not shown the reasoning, and a fact that is only there must not earn a Correct.
    if thought := _THOUGHT.match(text):
        text = text[thought.end() :]
    if not text.strip():
        raise Fault(Kind.BROKEN, "The reply holds no text")
    return _with_citations(text, [item for part in (*frames, *messages) for item in _cited(part)])


def replace_cause(fault: Fault, cause: str) -> Fault:
    """The engine's classification, without its wording, which is about the judge."""
    return Fault(fault.kind, cause, detail=fault.detail, retry_after=fault.retry_after)


def _frames(body: bytes) -> tuple[list[Json], bool]:
    """The reply's JSON objects, and whether it is known to be complete."""
    try:
        return [_object(orjson.loads(body))], True
    except orjson.JSONDecodeError:
        pass
    # Split as bytes: as text, U+2028 inside an answer would end a line.
    lines = [line[5:].strip() for line in body.splitlines() if line.startswith(b"data:")]
    try:
        frames = [_object(orjson.loads(line)) for line in lines if line not in (_DONE, b"")]
    except orjson.JSONDecodeError:
        raise Fault(Kind.BROKEN, "A part of the reply is not JSON") from None
    return frames, _DONE in lines


def _content(message: Json) -> str:
    content = message.get("content") or message.get("refusal")
    parts = [_object(part).get("text") for part in content] if type(content) is list else [content]
    return "".join(part for part in parts if isinstance(part, str))


def _cited(part: Json) -> Iterator[object]:
    for name in ("sources", "citations", "annotations"):
        yield from _list(part.get(name))
    event = _object(part.get("event"))
    if event.get("type") in ("citation", "source"):
        yield event.get("data")


def _with_citations(text: str, items: Sequence[object]) -> Reply:
    found: list[Source] = []
    passages: list[object] = []
    for item in items:
        if isinstance(item, dict) and isinstance(item.get("document"), list):
            found += _open_webui_sources(item)
            passages += item["document"]
        else:
            found += read_sources([item])
            passages += [_object(item).get(name) for name in ("content", "text", "snippet")]
    texts = (passage for passage in passages if isinstance(passage, str) and passage.strip())
    return Reply(text, tuple(dict.fromkeys(found)), tuple(dict.fromkeys(texts)))


def _open_webui_sources(item: Json) -> Iterator[Source]:
    """Each passage's metadata names its file; the item's own `source` may be a collection."""
    whole = _object(item.get("source"))
    for _, entry in zip_longest(item["document"] or [""], _list(item.get("metadata"))):
        metadata = _object(entry)
        names = [metadata.get(key) for key in ("url", "source", "name")]
        names += [whole.get(key) for key in ("url", "name")]
        named = read_sources([name for name in names if isinstance(name, str)])
        page = metadata.get("page")
        for source in ([s for s in named if s.url or s.file] or named)[:1]:
            # Open WebUI counts pages from 0, and adds 1 wherever it shows them.
            yield replace(source, page=str(page + 1)) if type(page) is int else source


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
