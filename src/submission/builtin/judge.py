"""The verdict of the rules on one answer."""

from ...records import Case, Opinion, Verdict


def judge_by_rules(case: Case) -> Opinion:
    text = f" {case.answer.text.casefold().rstrip('.')} "
    if any(f" {gold.casefold()} " in text for gold in (case.gold.answer, *case.gold.aliases)):
        return Opinion("builtin", Verdict.CORRECT, "The answer repeats the gold.")
    return Opinion("builtin", Verdict.TO_CHECK, "The answer is worded differently from the gold.")
