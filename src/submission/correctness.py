"""The question put to an LLM judge about one answer, and the reading of its reply."""

from dataclasses import dataclass

from ..llm.replies import own_objects
from ..llm.request import Request, Unreadable
from ..prompts import fenced, instructions
from ..records import Case, FailureKind, Json, Verdict

_KINDS = {kind.value: kind for kind in FailureKind}
_VERDICTS = {"0": Verdict.WRONG, "0.0": Verdict.WRONG, "1": Verdict.CORRECT, "1.0": Verdict.CORRECT}
_SCHEMA: Json = {
    "type": "object",
    # Models write the keys in this order, so the score follows from the reason.
    "properties": {
        "reason": {"type": "string"},
        "kind": {"type": "string", "enum": ["none", *_KINDS]},
        "score": {"type": "integer", "enum": [0, 1]},
    },
    "required": ["reason", "kind", "score"],
    "additionalProperties": False,
}


@dataclass(frozen=True, slots=True)
class Ruling:
    verdict: Verdict
    reason: str
    kind: FailureKind | None


def request_for(case: Case, model: str, *, secondary: bool, attempt: str = "") -> Request:
    parts = [
        ("question", case.gold.question),
        ("gold", case.gold.answer),
        *(("alias", alias) for alias in case.gold.aliases),
        ("answer", case.answer.text),
    ]
    return Request(
        model=model,
        system=instructions("correctness"),
        user=f"{fenced(parts)}\n\nGrade the text above. Reply with the JSON object only.",
        schema=_SCHEMA,
        reasoning_off=secondary,
        attempt=attempt,
    )


def read_ruling(reply: str, *, answer: str) -> Ruling:
    objects = own_objects(reply, having="score", untrusted=answer)
    verdicts = {_VERDICTS.get(str(found["score"])) for found in objects}
    if len(verdicts) > 1:
        raise Unreadable("The reply holds scores that conflict")
    if (verdict := verdicts.pop()) is None:
        raise Unreadable("The reply's score is neither 0 nor 1")
    reason = objects[-1].get("reason")
    kind = str(objects[-1].get("kind")).lower().replace(" ", "_").replace("-", "_")
    return Ruling(
        verdict,
        # Half of an escaped emoji is valid JSON, but cannot be stored as UTF-8.
        reason.strip().encode(errors="replace").decode() if isinstance(reason, str) else "",
        _KINDS.get(kind) if verdict is Verdict.WRONG else None,
    )
