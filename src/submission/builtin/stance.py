"""What an answer does as a whole: refuses, says yes or no, or says nothing of its own."""

import re

from .passage import Passage
from .words import Word, stems

_REFUSAL = re.compile(
    r"\b(?:i|we)(?: am|'m| was)? (?:do not|don't|cannot|can't|could not|couldn't|did not|didn't"
    r"|unable to|not able to) (?:\w+ )?"
    r"(?:know|have(?! personal)|find|answer|provide|say|tell|help|determine)"
    r"|\b(?:no|not enough|insufficient) (?:\w+ )?(?:information|data|mention|answer)\b"
    r"|\b(?:context|documents?|documentation|passages?|sources|text|knowledge base)"
    r" (?:provided )?(?:does not|doesn't|do not|don't) (?:\w+ )?"
    r"(?:contain|mention|say|specify|provide|include|cover|state)"
    r"|\bcan(?:not|'t) be (?:determined|answered)|\bplease (?:provide more|clarify)"
    r"|^(?:unknown|unanswerable|n/a|not (?:found|specified)|no idea)\W*$"
    r"|\bне (?:знаю|располагаю|наш[её]л|нашла|могу (?:\w+ )?(?:ответить|сказать|найти|помочь|дать)"
    r"|(?:удалось|смог|смогла) (?:найти|определить))|\bзатрудняюсь"
    r"|\b(?:нет|недостаточно|отсутству[ею]т|не найдено|не содерж[иа]т(?:ся)?) (?:\w+ )?"
    r"(?:информаци|данных|сведени|ответа)"
    r"|\b(?:информаци[ия]|данных|данные|сведени[йя]|ответа?)\b[^.\n]{0,60}?"
    r" (?:нет|отсутству[ею]т|не найден[аоы]?)(?:[.,]|$)"
    r"|^(?:неизвестно|не указано|не найдено)\W*$"
)
_OPENING = 400
_YES_OR_NO = re.compile(
    r"(?i)\W{0,9}(?:(?:(?:short )?answer|(?:краткий )?ответ)\W{1,5})?"
    r"(?:(yes|да|true|верно)|(no|нет|false|неверно))(?:$|[ _]{0,2}[,.!;:\n]| - )"
)
_CEREMONY = stems(
    """answer solution question response thought process let lets solve problem step see below
    ok okay sure ответ решение вопрос рассуждение давайте решим задачу шаг шагам итак ниже"""
)


def refuses(passage: Passage) -> bool:
    """A refusal comes at the start; later on, the same words are a caveat to an answer."""
    return bool(_REFUSAL.search(passage.text[:_OPENING].lower()))


def yes_or_no(passage: Passage) -> tuple[bool, str] | None:
    """Whether the text opens with yes (True) or no (False), and what follows."""
    match = _YES_OR_NO.match(passage.text)
    return (bool(match[1]), passage.text[match.end() :]) if match else None


def is_empty(answer: Passage, question: Passage) -> bool:
    """Punctuation, an opener or the question itself. «Можно» to «Можно ли?» is an answer."""
    words = (term for term in answer.terms if any(map(str.isalnum, term.text)))
    if all(isinstance(term, Word) and term.stem in _CEREMONY for term in words):
        return True
    return answer.text.casefold().strip("?. ") == question.text.casefold().strip("?. ")


def adds_nothing(answer: Passage, question: Passage) -> bool:
    """Whether every content word comes from the question."""
    return all(map(question.has, answer.content()))
