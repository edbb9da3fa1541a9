"""Everything that the rules can conclude, with its verdict and its sentence in both languages."""

from dataclasses import dataclass
from enum import Enum

from ...records import FailureKind, Opinion, Verdict

NAME = "builtin"
_LONGEST_QUOTE = 80


@dataclass(frozen=True, slots=True)
class _Wording:
    english: str
    russian: str
    verdict: Verdict = Verdict.TO_CHECK
    kind: FailureKind | None = None


def _wrong(kind: FailureKind, english: str, russian: str) -> _Wording:
    return _Wording(english, russian, Verdict.WRONG, kind)


class Reason(Enum):
    FOUND = _Wording("The answer states “{fact}”.", "В ответе есть «{fact}».", Verdict.CORRECT)
    BOTH_DECLINE = _Wording(
        "Like the gold, the answer says that this is not known.",
        "Как и эталон, ответ говорит, что таких сведений нет.",
        Verdict.CORRECT,
    )
    EMPTY = _wrong(
        FailureKind.OMISSION,
        "The answer adds nothing to the question, and “{fact}” is missing.",
        "Ответ ничего не добавляет к вопросу, в нём нет «{fact}».",
    )
    REFUSED = _wrong(
        FailureKind.REFUSAL,
        "The answer declines instead of stating “{fact}”.",
        "Отказ от ответа вместо «{fact}».",
    )
    CONTRADICTED = _wrong(
        FailureKind.CONTRADICTION,
        "The answer says “{other}” where the gold says “{fact}”.",
        "В ответе «{other}», а в эталоне «{fact}».",
    )
    DENIED = _wrong(
        FailureKind.CONTRADICTION, "The answer denies “{fact}”.", "Ответ отрицает «{fact}»."
    )
    MISSING = _Wording(
        "“{fact}” was not found, but may be there in other words.",
        "Не найдено «{fact}», но это может быть сказано другими словами.",
    )
    MAYBE_NEGATED = _Wording(
        "“{fact}” is there, but a negation may change its meaning.",
        "«{fact}» есть в ответе, но отрицание может менять смысл.",
    )
    HEDGED = _Wording(
        "“{fact}” is there, but with a reservation.", "«{fact}» есть в ответе, но с оговоркой."
    )
    ONE_OF_MANY = _Wording(
        "“{fact}” is only one of several options given.",
        "«{fact}» — лишь один из названных вариантов.",
    )
    ALTERED = _Wording(
        "“{fact}” is there, but the words around it may name something else.",
        "«{fact}» есть в ответе, но соседние слова могут означать другое.",
    )
    RIVALLED = _Wording(
        "“{fact}” is there, but so is another value or name.",
        "«{fact}» есть в ответе, но есть и другое значение или имя.",
    )
    ECHOED = _Wording(
        "“{fact}” is there, but it is in the question too.",
        "«{fact}» есть в ответе, но есть и в самом вопросе.",
    )


@dataclass(frozen=True, slots=True)
class Finding:
    reason: Reason
    fact: str
    other: str = ""

    @property
    def verdict(self) -> Verdict:
        return self.reason.value.verdict

    def opinion(self, *, russian: bool) -> Opinion:
        wording = self.reason.value
        template = wording.russian if russian else wording.english
        sentence = template.format(fact=_quote(self.fact), other=_quote(self.other))
        return Opinion(NAME, wording.verdict, sentence, wording.kind)


def _quote(text: str) -> str:
    line = " ".join(text.split()).rstrip(".")
    return line if len(line) <= _LONGEST_QUOTE else f"{line[: _LONGEST_QUOTE - 1]}…"
