"""What is asked of the model that writes questions, and the reading of its replies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..llm.replies import own_objects, storable
from ..llm.request import TEXT, Request, Unreadable, closed_object
from ..prompts import fenced, instructions
from .sections import Section

T = TypeVar("T")


@dataclass(frozen=True)
class Proposal:
    """A question as the model wrote it, not yet checked."""

    question: str
    answer: str = ""
    quote: str = ""


@dataclass(frozen=True)
class Ask(Generic[T]):
    request: Request
    parse: Callable[[str], T]


def questions(section: Section, count: int, *, model: str) -> Ask[list[Proposal]]:
    item = closed_object(question=TEXT, answer=TEXT, quote=TEXT)
    # Without `maxItems` a small model repeats itself until the call times out.
    schema = closed_object(questions={"type": "array", "items": item, "maxItems": count})
    task = f"Write up to {count} questions, each with a quote from the section, not its headings."
    user = f"{_shown(section)}\n\n{task} Reply with the JSON object only."
    request = Request(model=model, system=instructions("questions"), user=user, schema=schema)
    return Ask(request, _read_questions)


def unanswerable(section: Section, *, model: str) -> Ask[Proposal]:
    user = f"{_shown(section)}\n\nWrite the question. Reply with the JSON object only."
    schema = closed_object(question=TEXT)
    request = Request(model=model, system=instructions("unanswerable"), user=user, schema=schema)
    return Ask(request, lambda reply: Proposal(_text(_field(reply, "question"))))


def answered(question: str, sections: Sequence[Section], *, model: str) -> Ask[bool]:
    parts = [("question", question), *(("passage", f"{s.title}\n{s.text}") for s in sections)]
    user = f"{fenced(parts)}\n\nReply with the JSON object only."
    schema = closed_object(answered={"type": "boolean"})
    request = Request(model=model, system=instructions("answered"), user=user, schema=schema)
    return Ask(request, _read_answered)


def _shown(section: Section) -> str:
    return fenced(
        [("document", section.document), ("headings", section.title), ("section", section.text)]
    )


def _field(reply: str, name: str) -> object:
    return own_objects(reply, having=name)[-1][name]


def _read_questions(reply: str) -> list[Proposal]:
    items = _field(reply, "questions")
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Unreadable("The reply's questions are not a list of objects")
    return [
        Proposal(*(_text(i.get(key)) for key in ("question", "answer", "quote"))) for i in items
    ]


def _read_answered(reply: str) -> bool:
    if isinstance(value := _field(reply, "answered"), bool):
        return value
    raise Unreadable("The reply's “answered” is neither true nor false")


def _text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return storable(str(value))
