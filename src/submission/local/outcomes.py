"""Everything that the model can conclude, with its verdict and its sentence in both languages."""

from dataclasses import dataclass
from enum import Enum

from ...records import FailureKind, Verdict
from ..builtin.reasons import Reason, Wording, wrong


class Conclusion(Enum):
    STATED = Wording(
        "The answer conveys “{fact}”.", "Ответ передаёт смысл «{fact}».", Verdict.CORRECT
    )
    ABSENT = wrong(
        FailureKind.OMISSION, "The answer does not say “{fact}”.", "В ответе не сказано «{fact}»."
    )
    CONTRADICTED = wrong(
        FailureKind.CONTRADICTION,
        "The answer is at odds with “{fact}”.",
        "Ответ расходится с «{fact}».",
    )
    UNCLEAR = Wording(
        "It is not clear whether the answer says “{fact}”.", "Неясно, сказано ли в ответе «{fact}»."
    )
    INEXACT = Wording(
        "The answer lacks the exact value “{fact}”.", "В ответе нет точного значения «{fact}»."
    )
    NAMESAKE = Wording(
        "The answer says “{other}”, which may not be “{fact}”.",
        "В ответе «{other}», и это может быть не «{fact}».",
    )
    TOO_LONG = Wording(
        "“{fact}” was not confirmed, and there is too much text for the model to read it all.",
        "«{fact}» не подтверждено, а текста слишком много, чтобы модель прочла его весь.",
    )


@dataclass(frozen=True, slots=True)
class Outcome:
    reason: Conclusion | Reason
    fact: str
    other: str = ""
    odds: float = 0
    """Log-odds that people would accept the answer. They never decide a verdict."""

    @property
    def wording(self) -> Wording:
        wording: Wording = self.reason.value
        return wording

    @property
    def verdict(self) -> Verdict:
        return self.wording.verdict
